# The faulty disk must plug into the library's own SQLite, and a DLL may have its copy sealed inside.
saves_library = [owstream_dep, host_dep]
if windows
  saves_library = [owstream_static_dep, test_dep, declare_dependency(sources: files('../support/host.cpp'))]
endif
saves_tests = executable(
  'saves_tests',
  '../features/entities/entities_test.cpp',
  '../features/entities/entity_assets_test.cpp',
  '../features/entities/entity_cells_test.cpp',
  '../features/entities/entity_data_test.cpp',
  '../features/entities/entity_model_test.cpp',
  '../features/entities/entity_patches_test.cpp',
  '../features/live/live_threads_test.cpp',
  'beside_test.cpp',
  'budget_test.cpp',
  'crash_test.cpp',
  'faulty_disk.cpp',
  'files_test.cpp',
  'game.cpp',
  'kill_test.cpp',
  'marks_test.cpp',
  'migration_test.cpp',
  'model_test.cpp',
  'patched_game.cpp',
  'patches_test.cpp',
  'regrid_test.cpp',
  'snapshots_test.cpp',
  'story.cpp',
  'writes_test.cpp',
  cpp_args: '-DOWSTREAM_OLD_STORY="@0@"'.format(meson.current_source_dir() / 'story.save'),
  dependencies: [saves_library, sqlite_dep],
)
test('saves', saves_tests, args: '--test-suite-exclude=crashes,threads', timeout: 600)
test('crashes', saves_tests, args: '--test-suite=crashes', timeout: 600)
test('saves-threads', saves_tests, args: '--test-suite=threads', suite: 'threads', timeout: 600)
if have_postgres
  of_files = '--source-file-exclude=*/beside_test.cpp,*/crash_test.cpp,*/files_test.cpp,*/migration_test.cpp'
  test('saves-postgres', python, args: [with_postgres, saves_tests, of_files], env: pytest_env, suite: 'long', timeout: 600)
endif
