if have_tools and have_saves
  test(
    'docs', python,
    args: pytest_args + [meson.current_source_dir()],
    env: binding_env,
    depends: [python_package, owstream_cli],
    timeout: 120,
  )
endif
