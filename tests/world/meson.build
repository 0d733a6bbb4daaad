# One program for the tests of several folders, since it builds faster than one for each.
world_tests = executable(
  'world_tests',
  '../capi/arguments_test.cpp',
  '../features/assets/assets_test.cpp',
  '../features/detail/detail_test.cpp',
  '../features/origin/origin_test.cpp',
  '../interest/model_test.cpp',
  '../interest/windows_test.cpp',
  '../predict/prediction_test.cpp',
  '../residency/budget_test.cpp',
  '../residency/ordering_test.cpp',
  'failures_test.cpp',
  dependencies: [owstream_dep, host_dep],
)
test('world', world_tests, timeout: 600)
test('allocation', executable('allocation_test', 'allocation_test.cpp', dependencies: [owstream_dep, test_dep]), timeout: 300)
