library_sources += files('copies.cpp', 'locked_scope.cpp', 'passes.cpp')
