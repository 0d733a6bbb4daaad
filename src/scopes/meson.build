library_sources += files(
  'copies.cpp',
  'generator_scope.cpp',
  'generators.cpp',
  'locked_scope.cpp',
  'passes.cpp',
  'pristine_cache.cpp',
)
