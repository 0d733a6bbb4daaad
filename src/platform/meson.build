system_sources += files('file_lock.cpp', 'file_paths.cpp', 'file_posix.cpp', 'file_windows.cpp', 'page_heap.cpp')
