library_sources += files('box_forest.cpp', 'hilbert.cpp', 'key.cpp', 'projection.cpp', 'spans.cpp', 'volume.cpp')
