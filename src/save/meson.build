library_sources += files(
  'backend.cpp',
  'contents.cpp',
  'entity_bases.cpp',
  'journal.cpp',
  'numbering.cpp',
  'provenance.cpp',
  'regrid.cpp',
  'renumbering.cpp',
  'rollback.cpp',
  'saved_bricks.cpp',
  'saved_records.cpp',
  'sealed_frame.cpp',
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
