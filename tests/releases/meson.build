# Each client sees only the headers of its own release.
foreach release : ['1.0.0']
  client = executable(
    'client-' + release,
    release / 'client.c', release / 'read.c', release / 'tour.c', release / 'write.c',
    include_directories: include_directories(release / 'include'),
    link_with: owstream_shared,
  )
  test(
    'release-' + release, python,
    args: pytest_args + [meson.current_source_dir()],
    env: binding_env + {'OWSTREAM_RELEASE': release, 'OWSTREAM_CLIENT': client.full_path()},
    depends: [client, python_package, owstream_cli],
    timeout: 120,
  )
endforeach
