sandbox_example = executable(
  'sandbox', 'art.cpp', 'game.cpp', 'main.cpp', 'make_world.cpp', 'physics.cpp', 'script.cpp', 'sprites.cpp', 'view.cpp',
  dependencies: [
    owstream_dep,
    dependency('box2d', version: ['>=2.4', '<3'], include_type: 'system'),
    dependency('sdl2', include_type: 'system'),
  ],
  # In owstream's descriptions, a field that is left out is zero, which means the default.
  cpp_args: cpp.get_supported_arguments('-Wno-missing-field-initializers'),
)
