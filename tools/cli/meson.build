# Linked statically, so that the installed command runs wherever it is put.
owstream_cli = executable(
  'owstream',
  'cat.cpp',
  'console.cpp',
  'dump.cpp',
  'generate.cpp',
  'info.cpp',
  'main.cpp',
  'pack.cpp',
  'path.cpp',
  'replay.cpp',
  'replay_setup.cpp',
  'shared_options.cpp',
  'tune.cpp',
  'verdict.cpp',
  'verify.cpp',
  'system.cpp', # Last, so that in a unity build the macros of windows.h reach no other file.
  link_with: owstream_static,
  dependencies: [owstream_import_dep, owstream_replay_dep, dependency('CLI11', include_type: 'system')],
  install: true,
)
