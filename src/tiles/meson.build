library_sources += files('chunk.cpp', 'editing.cpp', 'editor.cpp', 'grid.cpp', 'reading.cpp')
