# The sanitizers leave out the suite 'long': here, the tests on real files and the replays of real paths.
lateness = meson.current_source_dir() / 'test_lateness.py'
foreach name, marks : {'cli': 'not real', 'real-files': 'real'}
  test(
    name, python,
    args: pytest_args + [meson.current_source_dir(), '--ignore', lateness, '-m', marks],
    env: binding_env,
    depends: have_python ? [owstream_cli, python_package] : [owstream_cli],
    suite: name == 'cli' ? [] : ['long'],
    priority: 2,
    timeout: 600,
  )
endforeach
test('lateness', python, args: pytest_args + ['-s', lateness], env: binding_env, depends: owstream_cli, suite: 'long', timeout: 600)
