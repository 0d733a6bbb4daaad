library_sources += files('hilbert.cpp', 'key.cpp', 'spans.cpp')
