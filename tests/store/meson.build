test(
  'packs',
  executable(
    'packs_test',
    '../format/codec_test.cpp',
    '../grid/hilbert_test.cpp',
    'catalog_test.cpp',
    'damage_test.cpp',
    'model_test.cpp',
    'writer_test.cpp',
    dependencies: [test_dep, owstream_private_dep],
  ),
  timeout: 300,
)
