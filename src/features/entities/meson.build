library_sources += files(
  'by_id.cpp',
  'edits.cpp',
  'map.cpp',
  'queries.cpp',
  'replacing.cpp',
  'residency.cpp',
  'stale_cells.cpp',
  'unsaved_entities.cpp',
)
