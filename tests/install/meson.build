test(
  'install', python,
  args: pytest_args + [meson.current_source_dir()],
  env: pytest_env,
  depends: python_package,
  suite: 'install',
  priority: 1,
  timeout: 1200,
)
