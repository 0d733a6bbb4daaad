# The sanitizers leave out the suite 'long', and could not start under these tests' cap on memory.
test(
  'limits', python,
  args: pytest_args + [meson.current_source_dir()],
  env: pytest_env,
  depends: [owstream_cli, python_package],
  suite: 'long',
  timeout: 300,
)
