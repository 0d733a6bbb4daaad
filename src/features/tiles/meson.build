library_sources += files('chunk.cpp', 'editing.cpp', 'editor.cpp', 'grid.cpp', 'id_copy.cpp', 'reading.cpp')
