living_world_example = executable('living-world', 'land.cpp', 'main.cpp', 'picture.cpp', 'plants.cpp', dependencies: owstream_dep)
