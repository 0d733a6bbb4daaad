bench_footprint = executable('owstream-footprint', 'footprint.c', dependencies: owstream_dep)

executable(
  'owstream-bench',
  'bare_loop.cpp',
  'bench.cpp',
  'main.cpp',
  'opening.cpp',
  'regions.cpp',
  'saving.cpp',
  'stores.cpp',
  'throughput.cpp',
  'updates.cpp',
  'visibility.cpp',
  'worlds.cpp',
  '../../examples/living-world/land.cpp',
  '../../examples/living-world/plants.cpp',
  include_directories: include_directories('../../examples'),
  dependencies: [
    owstream_dep,
    owstream_import_dep,
    dependency('libxxhash'),
    dependency('libzstd'),
    dependency('lmdb'),
    dependency('sqlite3'),
    dependency('threads'),
  ],
  link_depends: bench_footprint,
)
