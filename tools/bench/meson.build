# With this, LD_LIBRARY_PATH comes before the path that is linked in, so the same programs can measure another build.
bench_link_args = cpp.get_supported_link_arguments('-Wl,--enable-new-dtags')

bench_footprint = executable('owstream-footprint', 'footprint.c', dependencies: owstream_dep, link_args: bench_link_args)

executable(
  'owstream-bench',
  'bare_loop.cpp',
  'bench.cpp',
  'bursts.cpp',
  'crowd.cpp',
  'frames.cpp',
  'main.cpp',
  'opening.cpp',
  'regions.cpp',
  'saving.cpp',
  'short_budget.cpp',
  'stores.cpp',
  'throughput.cpp',
  'tile_map.cpp',
  'tiles.cpp',
  'updates.cpp',
  'visibility.cpp',
  'worlds.cpp',
  '../../examples/living-world/land.cpp',
  '../../examples/living-world/plants.cpp',
  include_directories: include_directories('../../examples'),
  dependencies: [
    owstream_dep,
    owstream_import_dep,
    dependency('blosc'),
    dependency('dl'),
    dependency('libxxhash'),
    dependency('libzstd'),
    dependency('lmdb'),
    dependency('sqlite3'),
    dependency('threads'),
  ],
  link_args: bench_link_args,
  link_depends: bench_footprint,
)
