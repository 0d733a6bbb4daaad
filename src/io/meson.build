library_sources += files(
  'disk_file_system.cpp',
  'file_pool.cpp',
  'file_system.cpp',
  'host_files.cpp',
  'world_files.cpp',
)

curl_dep = dependency('libcurl', version: '>=7.71', required: get_option('http'), default_options: wrap_options)
have_http = curl_dep.found()
if have_http
  is_system_curl = curl_dep.type_name() == 'pkgconfig' and curl_dep.get_variable(pkgconfig: 'prefix') == '/usr'
  if is_system_curl and host_machine.system() == 'linux' and cpp.has_function('dlopen')
    system_sources += files('http/libcurl_loaded.cpp')
  else
    # The system's goes by its name alone. As a package, `pkg-config --static owstream` would list the dozen libraries
    # that it was built with, whose development files few machines have.
    library_deps += is_system_curl ? cpp.find_library('curl') : curl_dep
    third_party_names += 'curl'
    system_sources += files('http/libcurl_linked.cpp')
  endif
  system_sources += files(
    'http/cache.cpp',
    'http/connections.cpp',
    'http/errand.cpp',
    'http/exchange.cpp',
    'http/local_copy.cpp',
    'http/redirects.cpp',
    'http/remote.cpp',
    'http/response.cpp',
    'http/served_pack.cpp',
    'http/suspects.cpp',
    'http/transfers.cpp',
    'http/url.cpp',
    'http/version.cpp',
  )
else
  library_sources += files('remote_unbuilt.cpp')
endif
