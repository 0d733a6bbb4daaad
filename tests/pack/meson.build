packs_test = executable(
  'packs_test',
  '../format/codec_test.cpp',
  '../grid/hilbert_test.cpp',
  '../interest/merger_test.cpp',
  '../predict/motion_test.cpp',
  '../residency/brick_heap_test.cpp',
  'catalog_test.cpp',
  'costs_test.cpp',
  'damage_test.cpp',
  'entity_cells_test.cpp',
  'model_test.cpp',
  'writer_test.cpp',
  dependencies: [test_dep, owstream_private_dep],
)
test('packs', packs_test, args: '--test-suite-exclude=threads', timeout: 300)
test('packs-threads', packs_test, args: '--test-suite=threads', suite: 'threads', timeout: 300)
