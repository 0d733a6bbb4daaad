library_sources += files(
  'arrivals.cpp',
  'locating.cpp',
  'order.cpp',
  'pool_costs.cpp',
  'residency.cpp',
  'room.cpp',
  'scheduler.cpp',
  'transitions.cpp',
)
