scopes_tests = executable(
  'scopes_tests',
  '../generators/generators_test.cpp',
  '../regions/regions_test.cpp',
  'stress_test.cpp',
  dependencies: [owstream_dep, test_dep],
)
test('scopes', scopes_tests, args: '--test-suite-exclude=long', suite: 'threads', timeout: 600)
test('endless', scopes_tests, args: '--test-suite=long', suite: 'long', timeout: 600)
