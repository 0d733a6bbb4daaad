library_sources += files(
  'delivery.cpp',
  'explain.cpp',
  'host_files.cpp',
  'job_queue.cpp',
  'loader.cpp',
  'loader_results.cpp',
  'locator.cpp',
  'open_slices.cpp',
  'parts.cpp',
  'workers.cpp',
  'world.cpp',
)
