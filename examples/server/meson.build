asio_deps = [dependency('threads'), dependency('boost', version: '>=1.74', include_type: 'system', default_options: wrap_options)]
if windows
  asio_deps += [cpp.find_library('mswsock'), cpp.find_library('ws2_32')]
endif
wire_dep = declare_dependency(link_with: static_library('wire', 'wire.cpp', dependencies: asio_deps), dependencies: asio_deps)
server_example = executable(
  'server',
  'herd.cpp', 'land.cpp', 'players.cpp', 'server.cpp',
  dependencies: [owstream_dep, wire_dep],
)
client_example = executable('client', 'client.cpp', dependencies: [owstream_dep, wire_dep])
