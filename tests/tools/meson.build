test(
  'cli', python,
  args: pytest_args + [meson.current_source_dir()],
  env: binding_env,
  depends: have_python ? [owstream_cli, python_package] : [owstream_cli],
  timeout: 600,
)
