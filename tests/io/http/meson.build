# `tools/dev s3` runs the test of a store. The million cells take long to generate, so the sanitizers leave them out.
million = meson.current_source_dir() / 'test_million.py'
http_env = binding_env + {'PYTHONPATH': pytest_env['PYTHONPATH'] + ':' + meson.project_source_root() / 'tests' / 'tools'}
test(
  'http', python,
  args: pytest_args + [meson.current_source_dir(), '--ignore', million, '--ignore', meson.current_source_dir() / 'test_s3.py'],
  env: http_env,
  depends: [owstream_cli, python_package],
  priority: 1,
  timeout: 600,
)
test(
  'http-million', python,
  args: pytest_args + ['-s', million],
  env: http_env,
  depends: [owstream_cli, python_package],
  suite: 'long',
  timeout: 600,
)
