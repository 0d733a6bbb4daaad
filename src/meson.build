library_sources = []
library_deps = [
  dependency('threads'),
  dependency('boost', version: '>=1.74', modules: ['filesystem'], include_type: 'system'),
  dependency('libzstd'),
  dependency('libxxhash'),
]

subdir('base')
subdir('grid')
subdir('core')
subdir('format')
subdir('platform')
subdir('store')
subdir('runtime')
subdir('entities')
subdir('tiles')
subdir('capi')

private_include = include_directories('.')
export_list = meson.current_source_dir() / 'capi' / 'exports.map'

# Not both_libraries, which Meson 1.0 cannot build in unity mode when the sources fill their last unit exactly.
owstream_static = static_library(
  'owstream', library_sources,
  include_directories: [public_include, private_include],
  dependencies: library_deps,
  cpp_args: ['-DOWS_BUILDING', '-DOWS_VERSION_TEXT="@0@"'.format(meson.project_version())],
  gnu_symbol_visibility: 'inlineshidden',
  pic: true,
  install: install_library,
)
owstream_shared = shared_library(
  'owstream',
  link_whole: owstream_static,
  dependencies: library_deps,
  link_args: cpp.get_supported_link_arguments('-Wl,--version-script=' + export_list),
  link_depends: export_list,
  version: meson.project_version(),
  install: install_library,
)

owstream_dep = declare_dependency(link_with: owstream_shared, include_directories: public_include)
meson.override_dependency('owstream', owstream_dep)

# For unit tests of the parts behind the C API.
owstream_private_dep = declare_dependency(
  link_with: owstream_static,
  include_directories: [public_include, private_include],
  dependencies: library_deps,
)

if install_library
  import('pkgconfig').generate(
    owstream_shared,
    description: 'Headless world streaming',
    # A C program that links the static library needs the C++ runtime too.
    libraries_private: library_deps + (
      cpp.get_define('_LIBCPP_VERSION', prefix: '#include <version>') == '' ? ['-lstdc++', '-lm'] : ['-lc++']
    ),
  )
endif
