minimal_example = executable('minimal', 'minimal/minimal.c', dependencies: owstream_dep)
subdir('living-world')
if get_option('engines')
  subdir('sandbox')
endif
