# The package for CMake's find_package. Writing it needs no CMake.
fs = import('fs')
cmake_dir = get_option('libdir') / 'cmake' / 'owstream'

# Folders are given from the package's own, so that the prefix can be moved.
to_prefix = '${_owstream_here}'
foreach part : cmake_dir.split('/')
  to_prefix = to_prefix / '..'
endforeach
if fs.is_absolute(cmake_dir)
  to_prefix = get_option('prefix')
endif

on_windows = host_machine.system() == 'windows'
import_library = cpp.get_argument_syntax() == 'msvc' ? 'owstream.lib' : 'owstream.dll.a'
package = {
  'VERSION': meson.project_version(),
  'POINTER_BYTES': cpp.sizeof('void *'),
  'INCLUDE': to_prefix / get_option('includedir'),
  'LIBDIR': to_prefix / get_option('libdir'),
  'SHARED': to_prefix / get_option(on_windows ? 'bindir' : 'libdir') / fs.name(owstream_shared.full_path()),
  'IMPLIB': on_windows ? to_prefix / get_option('libdir') / import_library : '',
  'STATIC': to_prefix / get_option('libdir') / fs.name(owstream_static.full_path()),
  'THIRD_PARTY': is_bundled ? '' : ' '.join(third_party_names),
  'SYSTEM': ' '.join(cpp_runtime + (on_windows ? ['bcrypt', 'crypt32', 'mswsock', 'ws2_32'] : ['-pthread'])),
}
foreach name : ['owstream-config.cmake', 'owstream-config-version.cmake']
  configure_file(input: name + '.in', output: name, configuration: package, format: 'cmake@', install_dir: cmake_dir)
endforeach
