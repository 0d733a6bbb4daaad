"""What is particular to a save in a database. The C++ tests of saves run on one too."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from databases import sql
from postgres import free_port
from project import built, run
from saved import CHEST, SMITH, VILLAGE, all_things, write_village
from saved_game import check_game, open_game

import owstream
from owstream import ArgumentError, CorruptError, MismatchError, UnavailableError, UnsupportedError, World, saves

RELEASES = Path(__file__).resolve().parents[1] / "releases"
CLI = built("OWSTREAM_CLI")


@pytest.fixture
def old_game(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASES / "1.0.0" / "files", tmp_path / "files"))
    return "game.save"


@pytest.fixture
def played(tmp_path, url):
    pack = write_village(tmp_path / "village.ows")
    with World(pack, save=url) as world:
        world.add_observer((1, 1), 5).wait()
        world.write((0, 0), b"dug")
        world.write_record("player", b"here")
        world.entities.destroy([CHEST])
        world.entities.move([SMITH], [(3, 3, 0)])
    return pack


def test_a_save_of_release_1_0_0_is_whole_in_a_database_and_back_in_a_file(old_game, url, new_url):
    other = new_url()
    for source, target in ((old_game, url), (url, other), (other, "back.save")):
        assert saves.copy(source, target).damage == ()
        with open_game(save=target, read_only=True) as world:
            check_game(world)


def test_tables_of_format_2_open_whole(old_game, url):
    sql(url, (RELEASES / "format-2" / "files" / "game.sql").read_text())
    assert (saves.verify(url).format, saves.verify(url).damage) == (2, ())
    with open_game(save=url, read_only=True) as world:
        check_game(world)


def test_the_commands_take_a_url(played, url, new_url, tmp_path):
    def report(*arguments):
        return json.loads(run(CLI, "save", *arguments, "--json").stdout)

    backup = tmp_path / "backup.save"
    assert report("info", url)["chunks"] == report("verify", url)["chunks"] == report("compact", url)["chunks"] == 1
    report("copy", url, "-o", backup)
    report("revert", url, "--box", "0,0,9,9")
    with World(played, save=url, read_only=True) as world:
        assert all_things(world) == VILLAGE
    report("restore", url, "--from", backup, "--box", "0,0,9,9")
    repaired = new_url()
    report("repair", url, "-o", repaired)
    report("export", repaired, "-o", tmp_path / "played.ows")
    assert run(CLI, "cat", played, "--cell", "0,0", "--layer", "ground", "--save", repaired).stdout == "dug"


def test_a_replay_plays_on_a_new_database_and_on_a_used_one(played, new_url, tmp_path):
    (path := tmp_path / "path.csv").write_text("t,x,y\n0,1,1\n1,5,5\n")
    fresh = new_url()
    for _ in range(2):
        run(CLI, "replay", played, path, "--radius", "10", "--save", fresh)


@pytest.mark.parametrize(
    "pattern",
    [
        "postgresql://game:{secret}@127.0.0.1:{port}/postgres",
        "postgresql://game:{secret}@127.0.0.1:{closed}/postgres",
        "postgres://game@127.0.0.1:{port}/postgres?password={secret}",
        "postgresql://game@127.0.0.1:{port}/postgres?password={secret}&nonsense=1",
        "postgresql://game@127.0.0.1:{port}/postgres?password={secret}%zz",
        "postgresql://game:{secret}%zz@127.0.0.1:{port}/postgres",
        "postgresql://game:a@{secret}@127.0.0.1:{port}/postgres",
        "postgresql://game:a/{secret}@127.0.0.1:{port}/postgres",
        "postgresql://game:{secret}?a@127.0.0.1:{port}/postgres",
        "postgresql://game:{secret}@[::1/postgres",
        "POSTGRESQL://game:{secret}@127.0.0.1:{port}/postgres",
        "jdbc:postgresql://127.0.0.1:{port}/postgres?password={secret}",
        "postgresql+psycopg2://game:{secret}@127.0.0.1:{port}/postgres",
    ],
)
def test_a_password_is_in_no_message(database, pattern, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    url, log = pattern.format(secret="hunter2", port=database.port, closed=free_port()), []
    with pytest.raises((UnavailableError, ArgumentError)) as failure:
        World(save=url, on_log=lambda _, text: log.append(text))
    commands = (["save", "info", url], ["save", "info", url, url], ["info", url], ["save", "copy", "x", "-o", url])
    outputs = [subprocess.run([CLI, *command], capture_output=True, text=True, check=False) for command in commands]
    assert all(output.returncode != 0 for output in outputs)
    assert "hunter2" not in repr([str(failure.value), log, [(it.stdout, it.stderr) for it in outputs]])
    assert list(tmp_path.iterdir()) == []


def test_a_password_is_in_no_report_recording_or_trace(database, played, url, tmp_path):
    log = []
    with World(played, save=url, on_log=lambda _, text: log.append(text)) as world:
        world.start_recording(tmp_path / "game.recording")
        world.start_trace(tmp_path / "game.trace")
        world.add_observer((1, 1), 5).wait()
    texts = [*log, *(path.read_text() for path in tmp_path.glob("game.*"))]
    for command in (["save", "info", url], ["save", "verify", url, "--json"], ["dump", played, "--save", url]):
        texts.append(run(CLI, *command).stdout)
    assert database.password not in repr(texts)


def test_names_stay_text(url):
    name = "'); DROP TABLE owstream_chunks; -- $1 %s \\ \"é"
    with World(save=url) as world:
        world.add_layer(name, (10, 10))
        world.add_space(name)
        world.write(world.key(0, 0, layer=name, space=name), b"\0'")
        world.write_record(name, b"\0'")
    with World(save=url, zone_size=(10, 10), server_name=name) as world:
        world.add_saved_layers()
        assert (world.read(world.key(0, 0, layer=name, space=name)), world.read_record(name)) == (b"\0'", b"\0'")
        world.set_lease(name, owstream.Wish.PIN)
        while world.lease_info(name).holder != name:
            world.update()


def test_a_newer_format_and_another_world_are_refused(played, url):
    with pytest.raises(MismatchError, match="village"):
        World(RELEASES / "1.0.0" / "files" / "world.ows", save=url)
    sql(url, "UPDATE owstream_world SET format = 3")
    with pytest.raises(UnsupportedError, match="newer"):
        World(played, save=url)


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE owstream_chunks SET record = set_bit(record, 9, 1 - get_bit(record, 9))",
        "UPDATE owstream_chunks SET size = size + 1",
        "UPDATE owstream_chunks SET assets = 'x'",
        "UPDATE owstream_entities SET body = 'x' WHERE body IS NOT NULL",
        "UPDATE owstream_entities SET x = 'NaN' WHERE body IS NOT NULL",
        "UPDATE owstream_records SET record = ''",
    ],
)
def test_a_damaged_row_is_reported_and_costs_only_itself(played, url, new_url, change):
    sql(url, change)
    assert len(saves.verify(url).damage) == 1
    with World(played, save=url, workers=0) as world:
        world.add_observer((1, 1), 5)
        assert any(isinstance(event.error, CorruptError) for _ in range(20) for event in world.update())
    repaired = new_url()
    saves.repair(url, repaired)
    assert saves.verify(repaired).damage == ()


def test_a_killed_process_leaves_its_last_flush_and_no_lock(url):
    script = f"""
import os, owstream
world = owstream.World(save={url!r}, commit_interval_s=1000)
world.write_record("player", b"flushed")
world.flush()
world.write_record("player", b"later")
os.kill(os.getpid(), 9)
"""
    run(sys.executable, "-c", script, status=-9)
    with World(save=url) as world:
        assert world.read_record("player") == b"flushed"
