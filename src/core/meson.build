library_sources += files(
  'bricks.cpp',
  'chunks.cpp',
  'flow.cpp',
  'interest.cpp',
  'locating.cpp',
  'merge.cpp',
  'room.cpp',
  'scheduler.cpp',
  'streamer.cpp',
  'window.cpp',
)
