test(
  'install', python,
  args: pytest_args + [files('test_install.py')],
  env: pytest_env,
  depends: python_package,
  suite: 'install',
  timeout: 300,
)
