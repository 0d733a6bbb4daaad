"""The example server, with its headless clients."""

import re
from contextlib import ExitStack

from cluster import play, running_server
from project import built

from owstream import World, saves

EXAMPLES = built("OWSTREAM_EXAMPLE_SERVER").parent


def check(reports, save, least_servers):
    for report in reports:
        walked, servers, chunks, changes, cows = map(int, re.findall(r"\d+", report))
        assert min(walked, chunks, changes, cows) > 0, report
        assert servers >= least_servers, report
    saved = saves.verify(save)
    assert saved.damage == ()
    assert min(saved.chunks, saved.entities) > 0
    with World(save=save, read_only=True) as world:
        assert world.records() == [f"player/{report.split()[0]}" for report in reports]


def test_it_runs_alone_on_a_file(tmp_path):
    with running_server(EXAMPLES, tmp_path / "world.save") as port:
        reports = play(EXAMPLES, [port], 3, ("ada", "ben"))
    check(reports, tmp_path / "world.save", 1)


def test_players_walk_from_one_server_to_the_next(url):
    with ExitStack() as servers:
        ports = [servers.enter_context(running_server(EXAMPLES, url, str(home))) for home in range(3)]
        reports = play(EXAMPLES, ports, 8, ("ada", "ben", "cleo"))
    check(reports, url, 2)
