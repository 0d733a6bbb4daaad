fs = import('fs')
# In the order in which they run.
report_scripts = []
foreach name : ['text', 'run', 'choices', 'camera', 'heat', 'map', 'tip', 'plots', 'summary', 'lists', 'main']
  report_scripts += 'R"page(' + fs.read('page' / name + '.js') + ')page"'
endforeach
report_page = configure_file(
  input: 'page/report_page.hpp.in',
  output: 'report_page.hpp',
  configuration: {
    'MARKUP': fs.read('page/report.html'),
    'STYLE': fs.read('page/report.css'),
    'SCRIPTS': ',\n'.join(report_scripts),
  },
)

owstream_replay_dep = declare_dependency(
  link_with: static_library(
    'owstream_replay',
    report_page,
    'advice.cpp',
    'cast.cpp',
    'churn.cpp',
    'device.cpp',
    'device_meter.cpp',
    'director.cpp',
    'event_log.cpp',
    'judge.cpp',
    'page_tables.cpp',
    'path.cpp',
    'path_build.cpp',
    'path_columns.cpp',
    'path_delimited.cpp',
    'path_gpx.cpp',
    'path_json.cpp',
    'path_recording.cpp',
    'path_times.cpp',
    'placement.cpp',
    'playback.cpp',
    'presence.cpp',
    'replay.cpp',
    'report.cpp',
    'scene.cpp',
    'script/casting.cpp',
    'script/habit_reader.cpp',
    'script/habits.cpp',
    'script/notes.cpp',
    'script/observer_setup.cpp',
    'script/observers_file.cpp',
    'script/reactions.cpp',
    'script/recorded.cpp',
    'script/stand_ins.cpp',
    'snapshot.cpp',
    'stage.cpp',
    'tally.cpp',
    'trace.cpp',
    'trials.cpp',
    'tune.cpp',
    'worst_snapshots.cpp',
    dependencies: [owstream_tools_dep, json_dep, dependency('pugixml', include_type: 'system')],
  ),
  dependencies: owstream_tools_dep,
)
