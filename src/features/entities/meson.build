library_sources += files('edits.cpp', 'map.cpp', 'queries.cpp', 'residency.cpp', 'saving.cpp')
