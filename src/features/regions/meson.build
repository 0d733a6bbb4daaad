library_sources += files('lock_table.cpp', 'parallel_for.cpp', 'region_grid.cpp', 'regions.cpp')
