library_sources += files('crew.cpp', 'lock_table.cpp', 'region_grid.cpp', 'regions.cpp')
