# owstream uses the headers alone.
project('date', 'cpp', version: '3.0.1', license: 'MIT')

date_dep = declare_dependency(include_directories: include_directories('include', is_system: true))
