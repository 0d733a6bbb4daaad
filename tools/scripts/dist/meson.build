# The static library of the archives, which holds its third-party libraries.
custom_target(
  'bundled-library',
  input: owstream_static,
  output: 'libowstream.a',
  command: [
    find_program('static_library.py'), '--triplet', meson.get_external_property('triplet'), '--output', '@OUTPUT@',
    '@INPUT@', bundled_libraries,
  ],
  depend_files: bundled_libraries,
  install: true,
  install_dir: get_option('libdir'),
)
