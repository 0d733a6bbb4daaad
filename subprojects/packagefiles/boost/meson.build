# Boost's headers, and the one compiled part that owstream uses. With C++20 that does not need Boost.Atomic.
project('boost', 'cpp', version: '1.81.0', license: 'BSL-1.0', default_options: ['cpp_std=c++20'])

names = [
  'codecvt_error_category', 'directory', 'exception', 'operations', 'path', 'path_traits', 'portability', 'unique_path',
  'utf8_codecvt_facet',
]
public_args = ['-DBOOST_ALL_NO_LIB', '-DBOOST_FILESYSTEM_STATIC_LINK=1']
private_args = []
system_deps = []
if host_machine.system() == 'windows'
  names += 'windows_file_codecvt'
  private_args += '-DBOOST_FILESYSTEM_HAS_BCRYPT'
  system_deps += meson.get_compiler('cpp').find_library('bcrypt')
endif

sources = []
foreach name : names
  sources += 'libs/filesystem/src' / name + '.cpp'
endforeach
headers = include_directories('.', is_system: true)

# Installed, because a program that links the static owstream needs it too.
filesystem = static_library(
  'boost_filesystem', sources,
  include_directories: [headers, include_directories('libs/filesystem/src')],
  cpp_args: public_args + private_args,
  dependencies: system_deps,
  gnu_symbol_visibility: 'inlineshidden',
  implicit_include_directories: false,
  override_options: ['unity=off'],
  pic: true,
  install: true,
)
boost_dep = declare_dependency(link_with: filesystem, include_directories: headers, compile_args: public_args)
