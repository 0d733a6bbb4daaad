c_walk = executable('c-walk', 'walk.c', dependencies: owstream_dep)

test(
  'python', python,
  args: pytest_args + [meson.current_source_dir()],
  env: binding_env + {'OWSTREAM_C_WALK': c_walk.full_path()},
  depends: [c_walk, python_package] + (is_variable('owstream_cli') ? [owstream_cli] : []),
  priority: 1,
  timeout: 300,
)
