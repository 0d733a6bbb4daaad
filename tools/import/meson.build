owstream_import_dep = declare_dependency(
  link_with: static_library(
    'owstream_import',
    'byte_stream.cpp',
    'chunk_folder.cpp',
    'generators.cpp',
    'heights.cpp',
    'heights_layout.cpp',
    'importer.cpp',
    'pack_writer.cpp',
    'png.cpp',
    'raw.cpp',
    'terrain.cpp',
    'voxels.cpp',
    dependencies: [owstream_tools_dep, json_dep, dependency('libpng', include_type: 'system'), dependency('zlib')],
  ),
  dependencies: owstream_tools_dep,
)
