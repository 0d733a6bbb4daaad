library_sources += files('bricks.cpp', 'merger.cpp', 'observers.cpp', 'ranking.cpp', 'window.cpp')
