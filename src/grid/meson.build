library_sources += files('key.cpp')
library_sources += files('hilbert.cpp')
