foreach schema : ['entities', 'manifest']
  library_sources += custom_target(
    schema + '_generated.h',
    input: schema + '.fbs',
    output: schema + '_generated.h',
    command: [find_program('flatc', native: true), '--cpp', '-o', '@OUTDIR@', '@INPUT@'],
  )
endforeach

library_sources += files(
  'checksum.cpp',
  'codec.cpp',
  'entity_body.cpp',
  'entity_cell.cpp',
  'filter.cpp',
  'header.cpp',
  'index.cpp',
  'manifest_decode.cpp',
  'manifest_encode.cpp',
  'packet.cpp',
  'packet_bodies.cpp',
  'trial.cpp',
)
