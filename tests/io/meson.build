test(
  'files',
  executable(
    'files_test',
    'paths_test.cpp',
    'slices_test.cpp',
    'versions_test.cpp',
    cpp_args: have_saves ? ['-DOWS_TEST_SAVES'] : [],
    dependencies: [owstream_dep, host_dep],
  ),
  timeout: 300,
)
