minimal_example = executable('minimal', 'minimal/minimal.c', dependencies: owstream_dep)
flight_example = executable('flight', 'flight/flight.c', dependencies: owstream_dep)
server_example = executable('server', 'server/server.c', dependencies: owstream_dep)
if have_tools
  subdir('draw-map')
endif
subdir('living-world')
if get_option('engines')
  subdir('sandbox')
endif
