library_sources += files('profiler.cpp')
system_sources += files(
  'file_lock_posix.cpp',
  'file_lock_windows.cpp',
  'file_paths.cpp',
  'file_posix.cpp',
  'file_windows.cpp',
  'page_heap.cpp',
  'socket.cpp',
)
