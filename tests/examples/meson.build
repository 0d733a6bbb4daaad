examples_env = {'OWSTREAM_MINIMAL': minimal_example.full_path(), 'OWSTREAM_LIVING_WORLD': living_world_example.full_path()}
examples_built = [minimal_example, living_world_example, python_package]
if have_tools
  examples_env += {
    'OWSTREAM_DRAW_MAP': draw_map_example.full_path(),
    'OWSTREAM_FLIGHT': flight_example.full_path(),
    'OWSTREAM_GATHERING': gathering_example.full_path(),
  }
  examples_built += [draw_map_example, flight_example, gathering_example, owstream_cli]
endif
test(
  'examples', python,
  args: pytest_args + [meson.current_source_dir()],
  env: binding_env + examples_env,
  depends: examples_built,
  timeout: 120,
)
