# The tools' libraries see the public headers alone, and leave it to each program how it links owstream.
tools_headers_dep = declare_dependency(
  include_directories: [public_include, include_directories('..')],
  compile_args: '-DOWS_STATIC',
  dependencies: dependency('fmt', include_type: 'system'),
)
json_dep = dependency('nlohmann_json', include_type: 'system')
xml_dep = dependency('pugixml', include_type: 'system')
# Headers alone: Spirit, and the encodings of RapidJSON.
text_deps = [date_dep, dependency('boost', include_type: 'system'), dependency('RapidJSON', include_type: 'system')]

owstream_tools_dep = declare_dependency(
  link_with: static_library(
    'owstream_tools', 'credentials.cpp', 'file.cpp', 'save_task.cpp', 'source_text.cpp', 'strict_json.cpp',
    'text.cpp', 'units.cpp', 'world.cpp', 'xml.cpp',
    'table/dates.cpp', 'table/decimal_survey.cpp', 'table/json_table.cpp', 'table/json_text.cpp', 'table/layout.cpp',
    'table/lines.cpp', 'table/names.cpp', 'table/scan.cpp', 'table/table_text.cpp', 'table/values.cpp',
    dependencies: [tools_headers_dep, json_dep, xml_dep, text_deps],
    cpp_args: get_option('fuzz') ? ['-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION'] : [],
  ),
  dependencies: tools_headers_dep,
)
