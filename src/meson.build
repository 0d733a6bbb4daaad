library_sources = []
# Those that include windows.h, directly or not. They come last, so that in a unity build its macros, such as `near` and
# `far`, reach no other file.
system_sources = []
library_deps = [
  dependency('threads'),
  dependency('boost', version: '>=1.74', modules: ['filesystem'], include_type: 'system', default_options: wrap_options),
  dependency('libzstd', default_options: wrap_options),
  dependency('libxxhash', default_options: wrap_options),
]
if windows
  foreach name : ['bcrypt', 'mswsock', 'ws2_32']
    library_deps += cpp.find_library(name)
  endforeach
endif
# The same as files, for CMake's users of the static library.
third_party_names = ['boost_filesystem', 'zstd', 'xxhash']
# Only its headers are used, and not every package of it has a pkg-config file.
flatbuffers_headers = dependency(
  'flatbuffers',
  required: not cpp.has_header('flatbuffers/flatbuffers.h'),
  include_type: 'system',
  default_options: wrap_options,
).partial_dependency(includes: true, compile_args: true)

foreach folder : [
  'base', 'grid', 'format', 'platform', 'interest', 'predict', 'residency', 'exec', 'io', 'pack', 'save', 'content',
  'world', 'features', 'capi',
]
  subdir(folder)
endforeach

private_include = include_directories('.')

# Each linker has its own way to export the C API alone.
if windows
  exports = custom_target(
    'owstream.def',
    output: 'owstream.def',
    command: [
      find_program('../tools/scripts/windows_exports.py'),
      meson.project_source_root() / 'include' / 'owstream', '@OUTPUT@', '@DEPFILE@',
    ],
    depfile: 'owstream.def.d',
  )
  # Plain owstream.dll is the name that C# and LuaJIT look for.
  shared_options = {'vs_module_defs': exports, 'link_depends': exports, 'name_prefix': ''}
elif host_machine.system() == 'darwin'
  shared_options = {'link_args': '-Wl,-exported_symbol,_ows_*', 'version': meson.project_version()}
else
  exports = meson.current_source_dir() / 'capi' / 'exports.map'
  shared_options = {
    'link_args': cpp.get_supported_link_arguments('-Wl,--version-script=' + exports),
    'link_depends': exports,
    'version': meson.project_version(),
  }
endif

# The files of static third-party libraries, which the installed static library then holds. `tools/dev dist` sets this.
bundled_libraries = meson.get_external_property('bundled_libraries', [])
is_bundled = bundled_libraries.length() > 0

# Not both_libraries, which Meson 1.0 cannot build in unity mode when the sources fill their last unit exactly.
owstream_static = static_library(
  'owstream', library_sources, system_sources,
  include_directories: [public_include, private_include],
  dependencies: [library_deps, flatbuffers_headers],
  cpp_args: ['-DOWS_BUILDING', '-DOWS_VERSION_TEXT="@0@"'.format(meson.project_version())],
  gnu_symbol_visibility: 'inlineshidden',
  pic: true,
  install: install_library and not is_bundled,
)
owstream_shared = shared_library(
  'owstream',
  link_whole: owstream_static,
  dependencies: library_deps,
  install: install_library,
  kwargs: shared_options,
)

owstream_dep = declare_dependency(link_with: owstream_shared, include_directories: public_include)
owstream_static_dep = declare_dependency(
  link_with: owstream_static,
  include_directories: public_include,
  compile_args: '-DOWS_STATIC',
)
# The first is also what a parent project gets if it asks for neither kind.
foreach static : get_option('default_library') == 'static' ? [true, false] : [false, true]
  meson.override_dependency('owstream', static ? owstream_static_dep : owstream_dep, static: static)
endforeach

# For unit tests of the parts behind the C API.
owstream_private_dep = declare_dependency(
  link_with: owstream_static,
  compile_args: '-DOWS_STATIC',
  include_directories: [public_include, private_include],
  dependencies: [library_deps, flatbuffers_headers],
)

# A C program that links the static library needs this too.
cpp_runtime = []
if cpp.get_argument_syntax() != 'msvc'
  cpp_runtime = cpp.get_define('_LIBCPP_VERSION', prefix: '#include <version>') == '' ? ['-lstdc++', '-lm'] : ['-lc++']
endif

if install_library and is_bundled
  import('pkgconfig').generate(
    name: 'owstream',
    description: 'Headless world streaming',
    libraries: ['-L${libdir}', '-lowstream'],
    libraries_private: cpp_runtime + (windows ? ['-lbcrypt', '-lcrypt32', '-lmswsock', '-lws2_32'] : ['-pthread']),
  )
elif install_library
  import('pkgconfig').generate(
    owstream_shared,
    description: 'Headless world streaming',
    libraries_private: library_deps + cpp_runtime,
  )
endif
