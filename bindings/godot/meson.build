# The add-on is assembled in addons/owstream under this folder's build folder.
if not have_saves
  error('The Godot add-on needs saves. Install SQLite, and do not disable them.')
endif

godot_install_dir = get_option('datadir') / 'owstream' / 'godot' / 'addons' / 'owstream'
godot_cpu = host_machine.cpu_family() == 'aarch64' ? 'arm64' : host_machine.cpu_family()
godot_exports = meson.current_source_dir() / 'native' / 'exports.map'

godot_extension = shared_module(
  'owstream_godot.@0@.@1@'.format(host_machine.system(), godot_cpu),
  files(
    'native/appearances.cpp', 'native/binding.cpp', 'native/engine.cpp', 'native/entry.cpp', 'native/file_reader.cpp',
    'native/pack_writer.cpp', 'native/values.cpp', 'native/variant.cpp', 'native/world.cpp',
    'native/world_entities.cpp', 'native/world_inspection.cpp', 'native/world_layers.cpp',
    'native/world_observers.cpp', 'native/world_saves.cpp',
  ),
  cpp_args: ['-isystem', get_option('godot_interface')],
  dependencies: owstream_static_dep,
  # Godot loads no other library on its behalf, so on Windows the compiler's runtime is linked in.
  link_args: windows ? ['-static'] : cpp.get_supported_link_arguments('-Wl,--version-script=' + godot_exports),
  link_depends: godot_exports,
  gnu_symbol_visibility: 'inlineshidden',
  # Each file keeps its methods' short names to itself.
  override_options: ['unity=off'],
  name_prefix: 'lib',
  install: true,
  install_dir: godot_install_dir / 'bin',
)

godot_addon = custom_target(
  'godot_addon',
  input: godot_extension,
  output: 'addons',
  command: [find_program('assemble.py'), '@INPUT@', '@OUTPUT@'],
  build_always_stale: true,
  build_by_default: true,
)

install_subdir('addons/owstream', install_dir: godot_install_dir, strip_directory: true)
install_data(meson.project_source_root() / 'LICENSE', install_dir: godot_install_dir)
