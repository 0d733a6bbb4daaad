test(
  'examples', python,
  args: pytest_args + [meson.current_source_dir()],
  env: binding_env + {'OWSTREAM_MINIMAL': minimal_example.full_path(), 'OWSTREAM_LIVING_WORLD': living_world_example.full_path()},
  depends: [minimal_example, living_world_example, python_package],
  timeout: 120,
)
