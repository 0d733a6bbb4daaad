minimal_example = executable('minimal', 'minimal/minimal.c', dependencies: owstream_dep)
flight_example = executable('flight', 'flight/flight.c', dependencies: owstream_dep)
gathering_example = executable('gathering', 'gathering/gathering.c', dependencies: owstream_dep)
subdir('server')
if have_tools
  subdir('draw-map')
endif
subdir('living-world')
if get_option('engines')
  subdir('sandbox')
endif
