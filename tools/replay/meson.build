fs = import('fs')
# In the order in which they run.
report_scripts = []
foreach name : ['text', 'run', 'choices', 'camera', 'heat', 'map', 'tip', 'plots', 'summary', 'lists', 'main']
  report_scripts += 'R"page(' + fs.read('report/page' / name + '.js') + ')page"'
endforeach
report_page = configure_file(
  input: 'report/page/report_page.hpp.in',
  output: 'report_page.hpp',
  configuration: {
    'MARKUP': fs.read('report/page/report.html'),
    'STYLE': fs.read('report/page/report.css'),
    'SCRIPTS': ',\n'.join(report_scripts),
  },
)

owstream_replay_dep = declare_dependency(
  link_with: static_library(
    'owstream_replay',
    report_page,
    'cast.cpp',
    'churn.cpp',
    'device.cpp',
    'director.cpp',
    'judge.cpp',
    'paths/build.cpp',
    'paths/columns.cpp',
    'paths/delimited.cpp',
    'paths/gpx.cpp',
    'paths/json.cpp',
    'paths/path.cpp',
    'paths/placement.cpp',
    'paths/recording.cpp',
    'paths/times.cpp',
    'playback.cpp',
    'presence.cpp',
    'replay.cpp',
    'report/device_meter.cpp',
    'report/event_log.cpp',
    'report/page_tables.cpp',
    'report/report.cpp',
    'report/snapshot.cpp',
    'report/trace.cpp',
    'report/worst_snapshots.cpp',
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
    'stage.cpp',
    'tally.cpp',
    'tuning/advice.cpp',
    'tuning/trials.cpp',
    'tuning/tune.cpp',
    dependencies: [owstream_tools_dep, json_dep, dependency('pugixml', include_type: 'system')],
  ),
  dependencies: owstream_tools_dep,
)
