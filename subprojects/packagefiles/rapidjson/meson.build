# owstream uses the headers alone.
project('rapidjson', 'cpp', version: '1.1.0', license: 'MIT')

rapidjson_dep = declare_dependency(include_directories: include_directories('include', is_system: true))
