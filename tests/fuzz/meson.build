# `tools/dev fuzz` builds these with clang, and with the flags that instrument all the code.
fuzz_dep = declare_dependency(
  link_with: static_library(
    'fuzz_harness', 'harness.cpp', 'tour.cpp',
    include_directories: include_directories('..'),
    dependencies: owstream_static_dep,
    cpp_args: '-DOWS_SAMPLE_WORLD="@0@"'.format(meson.current_build_dir() / 'seeds' / 'world.ows'),
  ),
  include_directories: include_directories('..'),
  link_args: '-fsanitize=fuzzer',
)

fuzzers = []
foreach name, needs : {
  'pack': [owstream_private_dep],
  'chunk': [owstream_private_dep],
  'packets': [owstream_private_dep],
  'save': [owstream_private_dep],
  'recording': [owstream_replay_dep, owstream_static_dep],
  'paths': [owstream_replay_dep, owstream_static_dep],
  'importers': [owstream_import_dep, owstream_static_dep, dependency('zlib')],
  'terrain': [owstream_import_dep, owstream_static_dep],
  'scenes': [owstream_import_dep, owstream_static_dep],
  'project': [owstream_import_dep, owstream_static_dep],
}
  fuzzers += executable('fuzz-' + name, name + '.cpp', dependencies: [fuzz_dep, needs])
endforeach
alias_target('fuzzers', fuzzers)
