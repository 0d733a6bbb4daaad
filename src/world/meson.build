library_sources += files(
  'chunk_access.cpp',
  'chunks.cpp',
  'driver.cpp',
  'edits.cpp',
  'event_queue.cpp',
  'explain.cpp',
  'filler.cpp',
  'log.cpp',
  'phases.cpp',
  'saver.cpp',
  'streamer.cpp',
  'world.cpp',
)
