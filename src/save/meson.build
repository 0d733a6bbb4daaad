library_sources += files(
  'address.cpp',
  'backend.cpp',
  'changes.cpp',
  'contents.cpp',
  'entity_bases.cpp',
  'entity_rules.cpp',
  'journal.cpp',
  'name_entries.cpp',
  'numbering.cpp',
  'provenance.cpp',
  'regrid.cpp',
  'renumbering.cpp',
  'rollback.cpp',
  'row_codec.cpp',
  'saved_bricks.cpp',
  'saved_records.cpp',
  'sealed_frame.cpp',
  'store.cpp',
  'tasks.cpp',
  'transfer.cpp',
)

sqlite_dep = dependency('sqlite3', version: '>=3.31', required: get_option('saves'), default_options: wrap_options)
have_saves = sqlite_dep.found()
if have_saves
  library_deps += sqlite_dep
  third_party_names += 'sqlite3'
  library_sources += files(
    'sqlite/connections.cpp',
    'sqlite/copier.cpp',
    'sqlite/entries.cpp',
    'sqlite/format1.cpp',
    'sqlite/index.cpp',
    'sqlite/opening.cpp',
    'sqlite/save_files.cpp',
    'sqlite/save_lock.cpp',
    'sqlite/sqlite.cpp',
    'sqlite/sqlite_store.cpp',
    'sqlite/table_reader.cpp',
    'sqlite/table_writer.cpp',
    'sqlite/tables.cpp',
    'sqlite/witness.cpp',
  )
else
  library_sources += files('save_unbuilt.cpp')
endif

# Pipelines came with libpq 14. A snapshot of a database is a file, so it needs the other store too.
libpq_dep = dependency(
  'libpq',
  version: '>=14',
  required: get_option('postgres').require(have_saves, error_message: 'Saves in PostgreSQL need -Dsaves too'),
  include_type: 'system',
)
have_postgres = libpq_dep.found()
if have_postgres
  # As a package, it would bring all that its own static library needs into the flags for ours.
  library_deps += [
    cpp.find_library('pq', dirs: libpq_dep.get_variable('libdir')),
    declare_dependency(include_directories: include_directories(libpq_dep.get_variable('includedir'), is_system: true)),
  ]
  third_party_names += 'pq'
  library_sources += files(
    'postgres/chunk_rows.cpp',
    'postgres/connection.cpp',
    'postgres/database_reader.cpp',
    'postgres/database_snapshot.cpp',
    'postgres/database_store.cpp',
    'postgres/entity_rows.cpp',
    'postgres/footprint.cpp',
    'postgres/frame_writer.cpp',
    'postgres/lease_keeper.cpp',
    'postgres/membership.cpp',
    'postgres/opening.cpp',
    'postgres/row_keys.cpp',
    'postgres/tables.cpp',
  )
else
  library_sources += files('postgres/unbuilt.cpp')
endif
