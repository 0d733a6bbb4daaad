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
  'shared_options.cpp',
  'verdict.cpp',
  'verify.cpp',
  link_with: owstream_libs.get_static_lib(),
  dependencies: [owstream_import_dep, owstream_replay_dep, dependency('CLI11', include_type: 'system')],
  install: true,
)
