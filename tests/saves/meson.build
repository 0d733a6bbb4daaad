saves_tests = executable(
  'saves_tests',
  'budget_test.cpp',
  'crash_test.cpp',
  'entities_test.cpp',
  'entity_assets_test.cpp',
  'entity_cells_test.cpp',
  'entity_model_test.cpp',
  'faulty_disk.cpp',
  'files_test.cpp',
  'game.cpp',
  'kill_test.cpp',
  'marks_test.cpp',
  'model_test.cpp',
  'patches_test.cpp',
  'snapshots_test.cpp',
  'story.cpp',
  'writes_test.cpp',
  dependencies: [owstream_dep, host_dep, sqlite_dep],
)
test('saves', saves_tests, args: '--test-suite-exclude=crashes', timeout: 600)
test('crashes', saves_tests, args: '--test-suite=crashes', timeout: 600)
