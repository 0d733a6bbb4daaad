library_sources += files('executor.cpp', 'flow.cpp', 'job_queue.cpp')
system_sources += files('pool.cpp')
