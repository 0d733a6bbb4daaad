draw_map_example = executable(
  'draw-map', 'draw_map.cpp',
  dependencies: [owstream_dep, json_dep, dependency('libpng', include_type: 'system')],
)
