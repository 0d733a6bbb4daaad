library_sources += files('barrier.cpp', 'chunk.cpp', 'observer.cpp', 'pack_writer.cpp', 'scan.cpp', 'schema.cpp', 'world.cpp')
