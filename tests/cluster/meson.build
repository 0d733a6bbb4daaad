# It stands in for some of libpq's functions, for the library too.
cluster_sim = executable(
  'cluster_sim',
  '../save/game.cpp',
  'cluster.cpp',
  'faulty_network.cpp',
  'ledger.cpp',
  'server.cpp',
  'sim_test.cpp',
  dependencies: [owstream_dep, host_dep, libpq_dep, cpp.find_library('dl', required: false)],
  export_dynamic: true,
)
test('cluster-sim', python, args: [with_postgres, cluster_sim], env: pytest_env, timeout: 600)

cluster_threads = executable('cluster_threads', 'threads_test.cpp', dependencies: [owstream_dep, test_dep])
test('cluster-threads', python, args: [with_postgres, cluster_threads], env: pytest_env, suite: 'threads', timeout: 600)

if have_python and have_tools
  test(
    'cluster', python,
    args: pytest_args + [meson.current_source_dir()],
    env: binding_env + {'OWSTREAM_EXAMPLE_SERVER': server_example.full_path()},
    depends: [python_package, owstream_cli, server_example, client_example],
    priority: 1,
    timeout: 600,
  )
endif
