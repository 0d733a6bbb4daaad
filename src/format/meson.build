manifest_header = custom_target(
  'manifest_generated.h',
  input: 'manifest.fbs',
  output: 'manifest_generated.h',
  command: [find_program('flatc', native: true), '--cpp', '-o', '@OUTDIR@', '@INPUT@'],
)

library_sources += manifest_header
library_sources += files(
  'checksum.cpp',
  'codec.cpp',
  'filter.cpp',
  'header.cpp',
  'index.cpp',
  'manifest_decode.cpp',
  'manifest_encode.cpp',
  'trial.cpp',
)
