# One unit in every build, since all its files have the same headers.
sim_tests = executable(
  'sim_tests',
  '../save/faulty_disk.cpp',
  'by_id.cpp',
  'checks.cpp',
  'client.cpp',
  'content.cpp',
  'devices.cpp',
  'edits.cpp',
  'entities.cpp',
  'game.cpp',
  'inspection.cpp',
  'land.cpp',
  'ledger.cpp',
  'live.cpp',
  'memory.cpp',
  'model.cpp',
  'model_readings.cpp',
  'observer.cpp',
  'observers.cpp',
  'onlookers.cpp',
  'plan.cpp',
  'pools.cpp',
  'reads.cpp',
  'recording.cpp',
  'saving.cpp',
  'scopes.cpp',
  'serving.cpp',
  'sessions.cpp',
  'sim_test.cpp',
  'slow_machine.cpp',
  'soak_test.cpp',
  'swaps.cpp',
  'switches.cpp',
  'trace.cpp',
  'upkeep.cpp',
  'uploads.cpp',
  'windows.cpp',
  dependencies: [owstream_dep, test_dep, sqlite_dep],
  override_options: ['unity=on', 'unity_size=48'],
)
sim_env = get_option('b_sanitize') == 'none' ? {} : {'OWSTREAM_SIM_COUNT': '40'}
test('sim', sim_tests, args: '--test-suite-exclude=soak', env: sim_env, timeout: 600)
# A sanitizer has a heap of its own, which is not counted.
if get_option('b_sanitize') == 'none'
  test('soak', sim_tests, args: '--test-suite=soak', timeout: 600)
endif
