library_sources += files(
  'arrivals.cpp',
  'locating.cpp',
  'order.cpp',
  'residency.cpp',
  'room.cpp',
  'scheduler.cpp',
  'transitions.cpp',
)
