library_sources += files(
  'assets.cpp',
  'barrier.cpp',
  'chunk.cpp',
  'entities.cpp',
  'observer.cpp',
  'origin.cpp',
  'pack_writer.cpp',
  'prediction.cpp',
  'saves.cpp',
  'scan.cpp',
  'schema.cpp',
  'world.cpp',
)
