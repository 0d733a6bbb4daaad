threads_test = executable('threads_test', 'threads_test.cpp', 'zones_test.cpp', dependencies: [owstream_dep, host_dep])
test('exec', threads_test, suite: 'threads', timeout: 600)
