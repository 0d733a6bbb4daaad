subdir('common')
subdir('import')
subdir('replay')
subdir('cli')
