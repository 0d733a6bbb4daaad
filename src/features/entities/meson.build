library_sources += files(
  'appearances.cpp',
  'by_id_editor.cpp',
  'cell_needs.cpp',
  'cells.cpp',
  'editor.cpp',
  'entities.cpp',
  'map.cpp',
  'queries.cpp',
  'records.cpp',
  'replicas.cpp',
  'stale_cells.cpp',
  'unsaved_entities.cpp',
)
