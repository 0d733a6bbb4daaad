project(
  'owstream', 'c', 'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=c99', 'cpp_std=c++20', 'buildtype=release', 'warning_level=3', 'b_ndebug=if-release'],
)

cpp = meson.get_compiler('cpp')
# A fused multiply-add rounds differently, and windows and generated worlds must agree on every platform.
add_project_arguments(cpp.get_supported_arguments('-ffp-contract=off', '-Wshadow'), language: 'cpp')

public_include = include_directories('include')
install_subdir('include/owstream', install_dir: get_option('includedir'))

subdir('src')
if get_option('tools')
  subdir('tools')
endif
if get_option('tests')
  subdir('tests')
endif
