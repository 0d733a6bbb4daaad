minimal_example = executable('minimal', 'minimal/minimal.c', dependencies: owstream_dep)
if have_tools
  subdir('draw-map')
endif
subdir('living-world')
if get_option('engines')
  subdir('sandbox')
endif
