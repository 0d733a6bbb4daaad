# One program for the tests of several folders, since it builds faster than one for each.
world_tests = executable(
  'world_tests',
  '../capi/arguments_test.cpp',
  '../exec/devices_test.cpp',
  '../features/assets/assets_test.cpp',
  '../features/assets/optional_assets_test.cpp',
  '../features/shows/detail_test.cpp',
  '../features/origin/origin_test.cpp',
  '../interest/model_test.cpp',
  '../interest/windows_test.cpp',
  '../predict/harmless_test.cpp',
  '../predict/prediction_test.cpp',
  '../residency/budget_test.cpp',
  '../residency/lingering_test.cpp',
  '../residency/ordering_test.cpp',
  'failures_test.cpp',
  'total_limit_test.cpp',
  'visits_test.cpp',
  'listing_test.cpp',
  'statistics_test.cpp',
  'watching_test.cpp',
  include_directories: private_include,
  dependencies: [owstream_dep, host_dep],
)
test('world', world_tests, timeout: 600)
test('allocation', executable('allocation_test', 'allocation_test.cpp', dependencies: [owstream_dep, test_dep]), timeout: 300)

# It reads Linux's count of resident memory, which a sanitizer or an emulator would add to.
if host_machine.system() == 'linux' and not meson.is_cross_build() and get_option('b_sanitize') == 'none'
  process_memory_test = executable('process_memory_test', 'process_memory_test.cpp', dependencies: [owstream_dep, test_dep])
  test('process-memory', process_memory_test, suite: 'long', timeout: 600)
endif

# It plays on the command's simulated hard disk, and reads Linux's count of the bytes read.
if have_saves and is_variable('owstream_replay_dep') and host_machine.system() == 'linux' and not meson.is_cross_build()
  open_world_test = executable(
    'open_world_test',
    'open_world/game.cpp',
    'open_world/land.cpp',
    'open_world/open_world_test.cpp',
    '../features/recording/games.cpp',
    '../features/recording/replayed_games_test.cpp',
    dependencies: [owstream_dep, owstream_replay_dep, test_dep],
  )
  test('open-world', open_world_test, suite: 'long', timeout: 600)
endif
