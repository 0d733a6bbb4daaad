import_sources += files(
  'ascii_grid.cpp',
  'byte_stream.cpp',
  'formats.cpp',
  'generated.cpp',
  'georeference.cpp',
  'height_level.cpp',
  'heights.cpp',
  'heights_layout.cpp',
  'importers.cpp',
  'mosaic.cpp',
  'pixels.cpp',
  'png.cpp',
  'raw.cpp',
  'raw_readings.cpp',
  'seam.cpp',
  'tile_arrangement.cpp',
  'tile_folder.cpp',
  'tile_listing.cpp',
  'tile_places.cpp',
)
import_deps += [dependency('libpng', include_type: 'system'), dependency('minizip', include_type: 'system')]

tiff_dep = dependency('libtiff-4', version: '>=4.1', include_type: 'system', required: false)
if tiff_dep.found()
  import_sources += files('geotiff_tags.cpp', 'tiff.cpp', 'tiff_file.cpp')
  import_deps += tiff_dep
else
  import_sources += files('tiff_missing.cpp')
endif
summary({'TIFF heightmaps': tiff_dep.found()}, bool_yn: true)
