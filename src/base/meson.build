library_sources += files('block_pool.cpp')
