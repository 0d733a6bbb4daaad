# The long replays of real paths reach no code that the others do not, so the sanitizers leave that suite out.
lateness = meson.current_source_dir() / 'test_lateness.py'
test(
  'cli', python,
  args: pytest_args + [meson.current_source_dir(), '--ignore', lateness],
  env: binding_env,
  depends: have_python ? [owstream_cli, python_package] : [owstream_cli],
  timeout: 600,
)
test('lateness', python, args: pytest_args + ['-s', lateness], env: binding_env, depends: owstream_cli, suite: 'long', timeout: 600)
