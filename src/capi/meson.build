library_sources += files('barrier.cpp')
library_sources += files('pack_writer.cpp')
