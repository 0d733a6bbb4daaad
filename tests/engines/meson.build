# Mono and LuaJIT would have to be started under a sanitizer's runtime.
if have_python and have_saves and get_option('b_sanitize') == 'none'
  engine_targets = [python_package]
  engine_tests = ['csharp', 'lua', 'parity']
  engine_env = pytest_env + {'PYTHONPATH': pytest_env['PYTHONPATH'] + ':' + meson.current_source_dir() / '..' / 'io' / 'http'}
  if not have_http
    engine_env += {'OWSTREAM_WITHOUT_HTTP': '1'}
  endif
  if get_option('engines')
    engine_targets += [sandbox_example, owstream_cli]
    engine_tests += ['sandbox', 'love']
    engine_env += {'OWSTREAM_SANDBOX': sandbox_example.full_path()}
  endif
  alias_target('engines', engine_targets)

  foreach name : engine_tests
    test(
      name, python,
      args: pytest_args + [meson.current_source_dir() / 'test_@0@.py'.format(name)],
      env: engine_env,
      depends: engine_targets,
      suite: 'engines',
      # The sandbox plays in real time, and its test counts late frames.
      is_parallel: name != 'sandbox',
      timeout: 600,
    )
  endforeach
endif
