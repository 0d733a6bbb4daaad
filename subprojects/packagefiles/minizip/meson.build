# The reading half of minizip, which comes in zlib's archive. zlib itself is the system's, or that of its own wrap.
project('minizip', 'c', version: '1.3.1', license: 'Zlib')

contrib = 'zlib-1.3.1/contrib'
zlib_dep = dependency('zlib')
unzip = static_library(
  'minizip', contrib / 'minizip/ioapi.c', contrib / 'minizip/unzip.c',
  dependencies: zlib_dep,
  override_options: ['c_std=gnu99', 'unity=off'],
)
minizip_dep = declare_dependency(
  link_with: unzip,
  include_directories: include_directories(contrib, is_system: true),
  dependencies: zlib_dep,
)
