project(
  'owstream', 'c', 'cpp',
  version: '1.0.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=c99', 'cpp_std=c++20', 'buildtype=release', 'warning_level=3', 'b_ndebug=if-release'],
)

cpp = meson.get_compiler('cpp')
# A fused multiply-add rounds differently, and windows and generated worlds must agree on every platform.
add_project_arguments(cpp.get_supported_arguments('-ffp-contract=off', '-fno-math-errno', '-Wshadow'), language: 'cpp')
if get_option('unity') != 'off'
  # GCC takes an included source file for a header, where a member of a file-local type would be a fault.
  add_project_arguments(cpp.get_supported_arguments('-Wno-subobject-linkage'), language: 'cpp')
  # A unity file includes its sources by absolute path. In __FILE__, that would keep checkouts from sharing a cache.
  relative_paths = cpp.get_supported_arguments('-ffile-prefix-map=@0@/='.format(meson.project_build_root()))
  add_project_arguments(relative_paths, language: ['c', 'cpp'])
endif

windows = host_machine.system() == 'windows'
if windows
  # Windows 10, with no `min` or `max` macro, and without the old Winsock, which Asio refuses to follow.
  add_project_arguments('-D_WIN32_WINNT=0x0A00', '-DNOMINMAX=1', '-DWIN32_LEAN_AND_MEAN=', language: 'cpp')
  if cpp.get_argument_syntax() == 'msvc'
    add_project_arguments('/utf-8', '/bigobj', '/permissive-', '/Zc:__cplusplus', language: 'cpp')
  else
    add_project_arguments(cpp.get_supported_arguments('-Wa,-mbig-obj'), language: 'cpp')
  endif
endif

install_library = not get_option('wheel')
public_include = include_directories('include')
if install_library
  install_subdir('include/owstream', install_dir: get_option('includedir'))
endif

# For a dependency that this machine lacks, and that is built from its wrap in subprojects/.
wrap_options = ['default_library=static', 'warning_level=0', 'werror=false']

subdir('src')
if install_library
  subdir('cmake')
  if is_bundled
    subdir('tools/scripts/dist')
  endif
endif

# Each optional part is left out if something that it needs is missing, or if this is a subproject, unless its option
# is 'enabled'.
wanted = {}
foreach part : ['tools', 'python', 'tests']
  wanted += {part: get_option(part).disable_auto_if(meson.is_subproject())}
endforeach

# Only its header is used. Debian has no pkg-config file for it, and its CMake package links the time zones too.
date_dep = declare_dependency()
if not cpp.has_header('date/date.h')
  date_dep = dependency('date', required: wanted['tools'], include_type: 'system', default_options: wrap_options)
endif
have_tools = date_dep.found()
foreach name : ['CLI11', 'fmt', 'nlohmann_json', 'pugixml', 'RapidJSON', 'zlib', 'minizip', 'libpng']
  have_tools = have_tools and dependency(name, required: wanted['tools'], default_options: wrap_options).found()
endforeach
if have_tools
  subdir('tools')
  meson.override_find_program('owstream', owstream_cli)
endif
if get_option('bench')
  subdir('tools/bench')
endif
if get_option('fuzz')
  subdir('tests/fuzz')
endif

if get_option('godot_interface') != ''
  subdir('bindings/godot')
endif

pymod = import('python')
have_python = pymod.find_installation(modules: ['cffi', 'pycparser'], required: wanted['python']).found()
if have_python
  subdir('bindings/python/owstream')
endif

have_tests = (
  cpp.has_header('doctest/doctest.h', required: wanted['tests'])
  and pymod.find_installation(modules: ['pytest', 'numpy', 'pycparser'], required: wanted['tests']).found()
)
if have_tests
  subdir('examples')
  subdir('tests')
endif

summary(
  {
    'Saves': have_saves, 'Saves in PostgreSQL': have_postgres, 'URLs': have_http, 'owstream command': have_tools,
    'Python package': have_python, 'Tests and examples': have_tests,
  },
  bool_yn: true,
)
