test_main = static_library('test_main', 'support/main.cpp', dependencies: dependency('doctest'))
test_dep = declare_dependency(
  link_with: test_main,
  include_directories: include_directories('.'),
  dependencies: [dependency('doctest'), dependency('threads')],
)
rapidcheck_dep = cpp.find_library('rapidcheck')
