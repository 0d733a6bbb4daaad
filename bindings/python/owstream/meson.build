python_sources = [
  '__init__.py', '_arrays.py', '_assets.py', '_catalog.py', '_chunks.py', '_clock.py', '_connection.py',
  '_declarations.pyi', '_entities.py', '_entity.py', '_errors.py', '_events.py', '_ffi.py', '_files.py', '_frames.py',
  '_handle.py', '_hooks.py', '_observers.py', '_origin.py', '_pack.py', '_portals.py', '_reading.py', '_replay.py',
  '_requests.py', '_saves.py', '_values.py', '_visibility.py', '_visits.py', '_world.py', 'py.typed',
  '_pack_tiles.py', '_tile.py', '_tiles.py', '_generators.py', '_regions.py', '_scope.py', '_http.py', 'saves.py',
  '_layers.py', '_live.py', '_pools.py', '_updates.py', '_windows.py', '_inspecting.py', '_watchers.py',
  '_clients.py', '_leases.py',
]
python = pymod.find_installation()
library_suffix = {'windows': '.dll', 'darwin': '.dylib'}.get(host_machine.system(), '.so')
package_dir = python.get_install_dir(pure: false, subdir: 'owstream')

# With the sources copied beside the outputs, the build folder holds a package that can be imported.
python_package = custom_target(
  'python-package',
  output: ['_declarations.py', 'libowstream' + library_suffix],
  input: python_sources,
  command: [
    python, '-B', files('../../generator/python_package.py'), '--depfile', '@DEPFILE@', '--declarations', '@OUTPUT0@',
    '--library', owstream_shared, '@OUTPUT1@', '@INPUT@',
  ],
  depfile: 'package.d',
  depend_files: files('../../generator/c_api.py'),
  build_by_default: true,
  install: get_option('wheel'),
  install_dir: package_dir,
)
if get_option('wheel')
  python.install_sources(python_sources, pure: false, subdir: 'owstream')
endif
