test(
  'abi', python,
  args: pytest_args + [meson.current_source_dir()],
  env: pytest_env,
  depends: owstream_shared,
  suite: 'structure',
  timeout: 300,
)
