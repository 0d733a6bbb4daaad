library_sources += files('forecaster.cpp', 'motion.cpp', 'route.cpp', 'sweep.cpp')
