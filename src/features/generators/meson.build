library_sources += files('generator_scope.cpp', 'generators.cpp', 'pristine_cache.cpp')
