runtime_tests = executable(
  'runtime_tests',
  'arguments_test.cpp',
  'assets_test.cpp',
  'budget_test.cpp',
  'detail_test.cpp',
  'failures_test.cpp',
  'model_test.cpp',
  'ordering_test.cpp',
  'origin_test.cpp',
  'prediction_test.cpp',
  'windows_test.cpp',
  dependencies: [owstream_dep, host_dep],
)
test('runtime', runtime_tests, timeout: 600)
threads_test = executable('threads_test', 'threads_test.cpp', dependencies: [owstream_dep, host_dep])
test('runtime-threads', threads_test, suite: 'threads', timeout: 600)
test('allocation', executable('allocation_test', 'allocation_test.cpp', dependencies: [owstream_dep, test_dep]), timeout: 300)
