"""Replays of recorded games, held against what each game counted for itself."""

import csv
import json
from pathlib import Path

import pytest
from cli import as_json, json_lines, refusal
from recorded_games import RECORDING, Game, library, replayed
from replays import CELL, CELLS, first_window, window


def assert_same(result, game):
    assert (result["late_frames"], result["loads"]) == (game.late_frames, game.loads)


def test_a_camera_and_walkers_that_were_on_time_replay_on_time(town):
    with Game(town, budget_bytes=600_000) as game:
        game.record()
        game.join((-100, 0), 35, required_radius=10, name="camera")
        for y in range(-120, 121, 40):
            game.join((-100, y), 0, layers={"collision": (18, 4)}, listed_only=True)
        game.walk(240, 30)
    assert game.late_frames == 0
    assert_same(replayed(town, RECORDING, "--max-late", 0), game)
    assert replayed(town, RECORDING, "--radius", 35, "--required", 35)["late_frames"] > 0


def test_a_game_that_was_late_after_a_switch_replays_late(town):
    with Game(town, budget_bytes=260_000) as game:
        game.record()
        game.join((-100, 0), 35, required_radius=25, layers={"terrain": None})
        game.walk(30, 10)
        assert game.late_frames == 0
        game.world.switch_layers({"intact": library.LayerState.OFF, "burnt": library.LayerState.ON})
        game.walk(60, 40)
    result = replayed(town, RECORDING, "--max-late", 0, status=1)
    assert_same(result, game)
    assert result["late_by_layer"]["burnt"] == [game.late_frames] != [0]


@pytest.mark.parametrize("switches", [False, True])
def test_a_recording_begun_in_play_has_what_was_set_up_before(town, switches):
    with Game(town, hysteresis_s=0.1) as game:
        game.world.set_budget(900_000)
        game.join((-100, 0), 20, layers={"terrain": None})
        if switches:
            game.world.switch_layers({"intact": library.LayerState.OFF, "burnt": library.LayerState.ON})
        game.walk(60, 0)
        held = game.world.stats().resident_chunks
        game.record()
        game.walk(10, 0)
        game.walk(120, 200, turn=0.05)
    result = replayed(town, RECORDING, "--events", "events.jsonl")
    assert result["late_frames"] == game.late_frames > 0
    assert (result["loads"], result["budget_bytes"]) == (held + game.loads, 900_000)
    layers = {event["layer"] for event in json_lines(Path("events.jsonl").read_text())}
    assert layers == {"collision", "burnt" if switches else "intact"}


@pytest.mark.parametrize("waits", [False, True])
def test_a_teleport_is_late_unless_the_game_waited(town, waits):
    with Game(town) as game:
        game.record()
        player = game.join((-100, 0), 35, required_radius=10)
        game.walk(30, 10)
        player.teleport(100, 100)
        if waits:
            player.wait()
        game.walk(60, 10)
    assert (game.late_frames == 0) == waits
    assert_same(replayed(town), game)
    Path("set.json").write_text(json.dumps({"observers": [{"radius": 35, "required": 10}] * 2}))
    for options in (["--device", "latency=400ms"], ["--speed", 0.5], ["--fps", 30], ["--observers", "set.json"]):
        assert (as_json("replay", town, RECORDING, "--no-trials", *options)["late_frames"] == 0) == waits


def test_moves_while_the_clock_is_paused_are_played_in_their_frames(town):
    with Game(town) as game:
        game.record()
        player = game.join((-100, 0), 20)
        game.walk(20, 30)
        for x in range(-80, 0, 4):
            player.move(x, 0)
            game.frame(0)
        game.walk(40, 30)
    assert replayed(town)["late_frames"] == game.late_frames > 20


def test_a_game_with_no_pack_replays_on_none():
    with Game(None) as game:
        game.world.add_layer("hills", (CELL, CELL), lambda key: bytes(100 + key.x % 7), max_chunk_bytes=200)
        game.record()
        game.join((1e6, 0), 20)
        game.walk(120, 90, turn=0.05)
    result = library.replay(None, RECORDING)
    assert_same(result.json, game)
    assert result.json["late_causes"]["generation"] == game.late_frames > 0
    assert result.warnings == ()


def fill_with_bytes(scope, key, _):
    scope.write(key, bytes(50))


def fill_with_tiles(scope, key, _):
    scope.tiles("ground").set({(key.x * 4, key.y * 4): 3})


def fill_with_entities(scope, key, _):
    scope.spawn_entities("ground", [library.Entity((key.x * CELL + 1, key.y * CELL + 1), "oak")])


@pytest.mark.parametrize("fill", [fill_with_bytes, fill_with_tiles, fill_with_entities])
def test_a_game_with_workers_and_a_generator_over_a_pack_replays_its_cells(fill):
    with library.PackWriter("isle.ows") as pack:
        if fill is fill_with_tiles:
            pack.add_tile_layer("ground", (CELL / 4, CELL / 4), (4, 4))
            pack.add_tiles("ground", [[1] * 4] * 4)
        elif fill is fill_with_entities:
            pack.add_entity_layer("ground", (CELL, CELL))
            pack.add_entities((0, 0), [library.Entity((1, 1), "well", id=1)])
        else:
            pack.add_layer("ground", (CELL, CELL))
            pack.add_chunk((0, 0), b"isle")
    with Game("isle.ows", None, workers=2, lookahead_s=0, hysteresis_s=1000) as game:
        game.world.add_generator("ground", fill)
        game.record()
        player = game.join((5, 5), 14)
        for x in range(15, 60, 10):
            player.move(x, 5)
            player.wait()
            game.world.update()
    result = as_json("replay", "isle.ows", RECORDING, "--events", "events.jsonl", "--max-late", "ground=0")
    everywhere = {(x, y) for x in range(-9, 9) for y in range(-9, 9)}
    visited = set().union(*(window((x, 5), 14, cells=everywhere) for x in range(5, 60, 10)))
    assert {tuple(event["cell"][:2]) for event in json_lines(Path("events.jsonl").read_text())} == visited
    assert (result["loads"], list(result["late_by_layer"])) == (len(visited), ["ground"])


def test_a_game_that_lasts_under_a_millisecond_is_played(town):
    with Game(town, latency_s=0) as game:
        game.record()
        player = game.join((0, 0), 14, layers={"intact": None})
        for x in range(10, 50, 10):
            player.move(x, 0)
            game.frame(1e-5)
    assert as_json("replay", town, RECORDING, "--no-trials")["frames"] == 5  # The first is the wait's.


def test_a_trace_of_many_missing_cells_takes_little_memory(town):
    def most_bytes(traces):
        with Game(town, latency_s=0.02, budget_bytes=20_000) as game:
            if traces:
                game.world.start_trace("game.trace")
            game.observers.append(game.world.add_observer((0, 0), 100))
            totals = []
            for _ in range(240):
                game.frame(0.002)
                totals.append(game.world.stats().total_bytes)
        return max(totals)

    added = most_bytes(True) - most_bytes(False)
    assert Path("game.trace").stat().st_size > 4 << 20
    assert added < 2 << 20


def record_drive(town, name=RECORDING, radius=20, budget=800_000, window=None, **options):
    with Game(town, budget_bytes=budget, **options) as game:
        game.record(name)
        game.join((-100, 0), radius, **(window or {}))
        game.walk(60, 150, turn=0.04)
    return game


@pytest.mark.parametrize(
    ("recorded", "options", "wanted"),
    [
        ({}, ["--radius", 32], {"radius": 32}),
        ({}, ["--required", 12], {"window": {"required_radius": 12}}),
        ({}, ["--widen", 7], {"radius": 27, "window": {"required_radius": 20}}),
        ({}, ["--shape", "box"], {"window": {"shape": library.Shape.BOX}}),
        ({"window": {"shape": library.Shape.BOX}}, ["--shape", "sphere"], {}),
        ({}, ["--lods", 3], {"window": {"lod_count": 3}}),
        ({"window": {"lod_count": 3}}, ["--lods", 1], {}),
        ({}, ["--budget", 200_000], {"budget": 200_000}),
        ({}, ["--no-prefetch"], {"lookahead_s": 0}),
        ({"lookahead_s": 0}, ["--prefetch"], {}),
    ],
)
def test_an_option_gives_the_game_that_was_played_with_it(town, recorded, options, wanted):
    before = record_drive(town, **recorded)
    other = record_drive(town, "other.csv", **wanted)
    assert (before.late_frames, before.loads) != (other.late_frames, other.loads)
    assert_same(replayed(town, RECORDING, *options), other)


def test_a_route_is_read_ahead_though_the_game_had_no_prediction(town):
    game = record_drive(town, lookahead_s=0)
    assert replayed(town, RECORDING, "--route")["late_frames"] < game.late_frames / 2


def test_prefetch_keeps_the_lookahead_that_the_game_chose(town):
    game = record_drive(town, lookahead_s=0.05)
    assert game.late_frames != record_drive(town, "other.csv").late_frames
    assert_same(replayed(town, RECORDING, "--prefetch"), game)


def test_options_outlast_what_the_game_changed_in_play(town):
    with Game(town) as game:
        game.world.set_pool("video", 5000)
        game.record()
        player = game.join((0, 0), 10)
        game.walk(5, 10)
        game.world.set_budget(700_000)
        game.world.set_pool("video", 6000)
        player.change(radius=30)
        game.walk(30, 10)

    def limits(*options):
        result = replayed(town, RECORDING, *options)
        return result["budget_bytes"], result["pools"]["video"]["budget_bytes"], result["radius"]

    assert limits() == (700_000, 6000, 30)
    assert limits("--budget", 900_000, "--pool", "video=7000", "--radius", 15) == (900_000, 7000, 15)
    Path("set.json").write_text(
        json.dumps({"budget": 900_000, "pools": {"video": 7000}, "observers": [{"radius": 15}]})
    )
    assert limits("--observers", "set.json") == (900_000, 7000, 15)


def test_two_recordings_bring_their_observers_and_the_first_its_budget(world):
    places = {"a.csv": ((-73, -61), 14, 500_000), "b.csv": ((52, 33), 24, 600_000)}
    for name, (position, radius, budget) in places.items():
        with Game(world, budget_bytes=budget) as game:
            game.record(name)
            game.join(position, radius)
            game.walk(10, 0)
    for names in (["a.csv", "b.csv"], ["b.csv", "a.csv"]):
        result = replayed(world, *names, "--events", "events.jsonl")
        assert (result["budget_bytes"], result["late_frames"]) == (places[names[0]][2], 0)
        events = json_lines(Path("events.jsonl").read_text())
        assert first_window(events) == window((-73, -61), 14) | window((52, 33), 24) < CELLS


def test_a_reader_of_the_columns_passes_over_the_notes(town):
    with Game(town) as game:
        game.record()
        player = game.join((0, 0), 10, name='the "first",\nplayer')
        for x in range(1, 6):
            player.move(x, 0)
            game.frame()
    with open(RECORDING, newline="") as file:
        rows = list(csv.DictReader(line for line in file if not line.startswith("#")))
    assert sorted({float(row["x"]) for row in rows}) == list(range(6))
    assert {(row["observer"], row["space"], len(row)) for row in rows} == {("1", "main", 7)}


@pytest.mark.parametrize("waits", [False, True])
def test_a_trace_tells_what_the_game_counted_and_replays_too(town, waits):
    with Game(town) as game:
        game.world.start_trace("game.trace")
        player = game.join((-100, 0), 20)
        game.join((-100, 50), 0, layers={"collision": 12}, listed_only=True)
        game.walk(60, 200, turn=0.04)
        player.teleport(100, 100)
        if waits:
            player.wait()
        game.walk(30, 5)
    assert game.late_frames > 0
    assert_same(as_json("report", "game.trace"), game)
    assert Path("game.html").exists()
    assert_same(replayed(town, "game.trace"), game)


def test_report_refuses_a_recording(town):
    record_drive(town)
    assert f"{RECORDING} is not a trace" in refusal("report", RECORDING)
    assert not Path("game.html").exists()


class UploadingGame(Game):
    """Each chunk is usable `delay` frames after its load."""

    def __init__(self, town, delay):
        super().__init__(town)
        self.delay, self.uploads = delay, {}
        self.world.set_rules("intact", uploads=True)

    def on_event(self, event):
        super().on_event(event)
        if event.kind == library.EventKind.LOAD:
            self.uploads[event.key] = self.delay
        elif event.kind == library.EventKind.EVICT:
            self.uploads.pop(event.key, None)

    def frame(self, seconds=None):
        self.clock.advance(seconds)
        self.uploads = {key: frames - 1 for key, frames in self.uploads.items()}
        for key in [key for key, frames in self.uploads.items() if frames == 0]:
            self.world.set_usable(key)
            del self.uploads[key]
        super().frame(0)


def test_faster_uploads_give_the_game_that_had_them(town):
    games = {}
    for delay in (6, 12):
        with UploadingGame(town, delay) as games[delay]:
            game = games[delay]
            game.record()
            player = game.world.add_observer((-100, 0), 0, layers={"intact": (24, 20)}, listed_only=True)
            while not player.ready:
                game.frame()
            game.observers.append(player)
            game.walk(60, 150)
    assert games[12].late_frames > games[6].late_frames
    assert_same(replayed(town), games[12])
    assert_same(replayed(town, RECORDING, "--upload-speed", 2), games[6])
