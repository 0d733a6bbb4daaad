library_sources += files('bricks.cpp', 'claimants.cpp', 'merger.cpp', 'observers.cpp', 'ranking.cpp', 'reach.cpp', 'window.cpp')
