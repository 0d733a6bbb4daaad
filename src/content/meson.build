library_sources += files(
  'devices.cpp',
  'fetcher.cpp',
  'job_maker.cpp',
  'load_job.cpp',
  'loader.cpp',
  'locator.cpp',
  'origins.cpp',
  'outdated.cpp',
  'pack_io.cpp',
  'records.cpp',
  'slots.cpp',
  'whole_reader.cpp',
)
