library_sources += files('barrier.cpp')
