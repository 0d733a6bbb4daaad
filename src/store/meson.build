library_sources += files(
  'batch_encoder.cpp',
  'catalog.cpp',
  'disk_file_system.cpp',
  'entry_sorter.cpp',
  'file_system.cpp',
  'index_builder.cpp',
  'index_cache.cpp',
  'pack.cpp',
  'pack_draft.cpp',
  'pack_head.cpp',
  'pack_output.cpp',
  'pack_writer.cpp',
  'parallel.cpp',
  'record_reader.cpp',
  'remote_unbuilt.cpp',
  'scanner.cpp',
  'schema.cpp',
  'slicing.cpp',
  'spool.cpp',
  'verify.cpp',
)

sqlite_dep = dependency('sqlite3', version: '>=3.31', required: get_option('saves'), default_options: wrap_options)
have_saves = sqlite_dep.found()
if have_saves
  library_deps += sqlite_dep
  third_party_names += 'sqlite3'
  library_sources += files(
    'save_access.cpp',
    'save_file.cpp',
    'save_read.cpp',
    'save_tables.cpp',
    'save_write.cpp',
    'sqlite.cpp',
  )
else
  library_sources += files('save_unbuilt.cpp')
endif
