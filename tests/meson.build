test_main = static_library('test_main', 'support/main.cpp')
test_dep = declare_dependency(
  link_with: test_main,
  include_directories: include_directories('.'),
  dependencies: dependency('threads'),
)
host_dep = declare_dependency(
  link_with: static_library('test_host', 'support/host.cpp', 'support/journey.cpp', dependencies: [owstream_dep, test_dep]),
  dependencies: test_dep,
)

# For suites run by pytest: test(name, python, args: pytest_args + [folder], env: pytest_env).
# This machine's Python cannot load what is built for another, so a cross build leaves them out.
python = meson.is_cross_build() ? disabler() : pymod.find_installation()
pytest_args = ['-m', 'pytest', '-q', '-ra', '-p', 'no:cacheprovider']
pytest_env = {
  'PYTHONDONTWRITEBYTECODE': '1',
  'PYTHONPATH': (host_machine.system() == 'windows' ? ';' : ':').join(
    meson.current_source_dir() / 'support',
    meson.project_source_root() / 'bindings' / 'generator',
    meson.project_source_root() / 'tools' / 'scripts',
    meson.project_build_root() / 'bindings' / 'python',
  ),
  'OWSTREAM_BUILD': meson.project_build_root(),
  'OWSTREAM_LIBRARY': owstream_shared.full_path(),
  'CC': ' '.join(meson.get_compiler('c').cmd_array()),
  'CXX': ' '.join(cpp.cmd_array()),
}
if is_variable('owstream_cli')
  pytest_env += {'OWSTREAM_CLI': owstream_cli.full_path()}
endif

# Python is not built with AddressSanitizer, whose runtime must come first, and it does not free everything at exit.
binding_env = pytest_env
if get_option('b_sanitize').contains('address')
  preload = []
  foreach name : ['libasan.so', 'libstdc++.so']
    preload += run_command(cpp.cmd_array(), '-print-file-name=' + name, check: true).stdout().strip()
  endforeach
  binding_env += {'LD_PRELOAD': ' '.join(preload), 'LSAN_OPTIONS': 'detect_leaks=0', 'PYTHONMALLOC': 'malloc'}
endif

# test(name, python, args: [with_postgres, program]) gives the program a database of its own.
with_postgres = files('../tools/scripts/postgres.py')

subdir('world')
subdir('exec')
subdir('abi')
subdir('layout')
subdir('scripts')
subdir('platforms')
subdir('io')
subdir('pack')
if have_saves
  subdir('save')
  subdir('features/scopes')
  subdir('faults')
  # It reads Linux's count of the heap and list of descriptors, and has one thread.
  if host_machine.system() == 'linux' and not meson.is_cross_build() and get_option('b_sanitize') != 'thread'
    subdir('sim')
  endif
endif
if have_python
  subdir('docs')
  subdir('examples')
  subdir('install')
  subdir('python')
endif
if is_variable('owstream_cli')
  subdir('tools')
  if have_python and host_machine.system() == 'linux'
    subdir('limits')
  endif
  if have_python and have_http
    subdir('io/http')
  endif
  if have_python and have_saves
    subdir('releases')
  endif
endif
if have_postgres and host_machine.system() == 'linux'
  subdir('cluster')
endif
subdir('engines')
