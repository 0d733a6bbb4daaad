import_sources = files(
  'base64.cpp',
  'chunk_cells.cpp',
  'chunk_folder.cpp',
  'chunk_names.cpp',
  'entities.cpp',
  'entity_copy.cpp',
  'entity_sorter.cpp',
  'folder.cpp',
  'folder_listing.cpp',
  'generators.cpp',
  'importer.cpp',
  'ldtk/definitions.cpp',
  'ldtk/ldtk.cpp',
  'ldtk/level.cpp',
  'manifest.cpp',
  'maps/files.cpp',
  'maps/map_world.cpp',
  'maps/map_world_write.cpp',
  'maps/node.cpp',
  'maps/node_json.cpp',
  'maps/spool.cpp',
  'names/doubts.cpp',
  'names/file_names.cpp',
  'names/named_cell.cpp',
  'names/pattern.cpp',
  'names/usual.cpp',
  'owman/art.cpp',
  'owman/folder.cpp',
  'owman/owman.cpp',
  'owman/values.cpp',
  'pack_file.cpp',
  'pack_writer.cpp',
  'tiled/document.cpp',
  'tiled/grid.cpp',
  'tiled/map.cpp',
  'tiled/objects.cpp',
  'tiled/tile_data.cpp',
  'tiled/tiled.cpp',
  'tiled/tilesets.cpp',
  'tiled/tmx.cpp',
  'tiled/world_file.cpp',
  'voxels.cpp',
  'world_copy.cpp',
)
import_deps = [owstream_tools_dep, json_dep, xml_dep, dependency('libzstd'), dependency('zlib')]
# Only headers, for base64.
import_deps += dependency('boost', version: '>=1.74', include_type: 'system')
subdir('project')
subdir('scenes')
subdir('terrain')

owstream_import_dep = declare_dependency(
  link_with: static_library('owstream_import', import_sources, dependencies: import_deps),
  dependencies: owstream_tools_dep,
)
