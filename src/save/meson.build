library_sources += files('backend.cpp', 'journal.cpp', 'provenance.cpp', 'saved_index.cpp', 'sealed_frame.cpp')

sqlite_dep = dependency('sqlite3', version: '>=3.31', required: get_option('saves'), default_options: wrap_options)
have_saves = sqlite_dep.found()
if have_saves
  library_deps += sqlite_dep
  third_party_names += 'sqlite3'
  library_sources += files(
    'sqlite/save_access.cpp',
    'sqlite/save_file.cpp',
    'sqlite/save_read.cpp',
    'sqlite/save_tables.cpp',
    'sqlite/save_write.cpp',
    'sqlite/sqlite.cpp',
  )
else
  library_sources += files('save_unbuilt.cpp')
endif
