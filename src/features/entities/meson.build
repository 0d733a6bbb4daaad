library_sources += custom_target(
  'entities_generated.h',
  input: 'entities.fbs',
  output: 'entities_generated.h',
  command: [find_program('flatc', native: true), '--cpp', '-o', '@OUTDIR@', '@INPUT@'],
)
library_sources += files('cell_codec.cpp', 'edits.cpp', 'map.cpp', 'queries.cpp', 'residency.cpp', 'saving.cpp')
