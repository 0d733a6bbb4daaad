library_sources += files(
  'cell_listing.cpp',
  'chunk_access.cpp',
  'chunks.cpp',
  'driver.cpp',
  'edits.cpp',
  'event_queue.cpp',
  'explain.cpp',
  'filler.cpp',
  'saver.cpp',
  'streamer.cpp',
  'world.cpp',
)
