test('scripts', python, args: pytest_args + [meson.current_source_dir()], env: pytest_env, suite: 'structure', timeout: 120)
