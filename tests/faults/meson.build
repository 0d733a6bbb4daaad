# It replaces functions of the C library, which takes Linux's dynamic linker. `tools/dev faults` runs every N.
if host_machine.system() == 'linux' and not meson.is_cross_build()
  faults = executable(
    'faults',
    'edits.cpp',
    'host.cpp',
    'injector.cpp',
    'live_story.cpp',
    'main.cpp',
    'plain_story.cpp',
    'play.cpp',
    'server_story.cpp',
    'tool_stories.cpp',
    'update_story.cpp',
    'web_story.cpp',
    cpp_args: have_http ? ['-DOWS_HAS_HTTP'] : [],
    include_directories: include_directories('..'),
    dependencies: [owstream_dep, sqlite_dep, dependency('threads'), cpp.find_library('dl', required: false)],
    export_dynamic: true,
  )
  test('faults', faults, args: ['--sample', '8'], suite: 'threads', timeout: 600)
endif
