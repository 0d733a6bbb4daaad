library_sources += files('key.cpp')
