"""What each client of a server sees. The seeded simulation has the long stories."""

import math
import random
from dataclasses import replace

import pytest
from stage import gaps, grid, within

from owstream import (
    ArgumentError,
    BudgetError,
    ChangeKind,
    ChunkState,
    CorruptError,
    Entity,
    EventKind,
    Key,
    MismatchError,
    NotLoadedError,
    SimulatedClock,
    StaleHandleError,
    StateError,
    Tile,
    World,
    replay,
)

GROUND, BLOCKS, MOBS = range(3)
CELL, AMPLE = (10, 10), 1 << 20


def ground_of(key):
    """Every seventh cell is absent. The others do not compress."""
    return None if (key.x + 3 * key.y) % 7 == 0 else random.Random(str(key)).randbytes(200)


def make_blocks(scope, key, seed):
    tiles = scope.tiles("blocks")
    tiles.set({(key.x * 10 + x, key.y * 10 + y): (x * y + key.x) % 50 for x in range(10) for y in range(10)})


class Game(World):
    def __init__(self, **options):
        self.clock = SimulatedClock()
        super().__init__(clock=self.clock, **options)

    def frames(self, count=4):
        events = []
        for _ in range(count):
            self.clock.advance()
            events += self.update()
        return events


class Player:
    """An observer on the server, and its client's world."""

    def __init__(self, server, position=(5, 5), radius=25, layers=(), **client_options):
        self.server, self.observer = server, server.add_observer(position, radius)
        self.observer.wait()
        self.observer.subscribe(layers)
        self.client = Game(**client_options)
        self.client.receive(self.observer.poll(AMPLE).data)
        self.camera = self.client.add_observer(position, radius)

    def go(self, x, y):
        self.observer.move(x, y)
        self.camera.move(x, y)

    def catch_up(self, max_bytes=AMPLE):
        """Returns the packets, and leaves the client's events in `events`."""
        packets = []
        while not packets or packets[-1].more:
            assert len(packets) < 5000
            self.server.frames()
            packets.append(self.observer.poll(max_bytes))
            self.client.receive(packets[-1].data)
        self.events = self.client.frames()
        return packets

    def changes(self, max_bytes=AMPLE):
        return [change for packet in self.catch_up(max_bytes) for change in packet.changes]


@pytest.fixture
def server():
    with Game(hysteresis_cells=0, hysteresis_s=0, lookahead_s=0) as world:
        world.add_layer("ground", CELL, ground_of, max_chunk_bytes=200)
        world.add_tile_layer("blocks", (1, 1), (10, 10))
        world.add_entity_layer("mobs", CELL)
        world.add_generator("blocks", make_blocks)
        yield world


@pytest.fixture
def join(server):
    players = []

    def add(*arguments, **options):
        players.append(Player(server, *arguments, **options))
        return players[-1]

    yield add
    for player in players:
        player.client.close()


def window(position, radius, layer):
    return within(position, radius, grid(12, layer), CELL)


def test_a_client_gets_its_window_with_the_absent_cells(server, join):
    player = join()
    assert [layer.name for layer in player.client.layers()] == ["ground", "blocks", "mobs"]
    player.client.frames()
    assert (player.camera.ready, player.client.explain(Key(1, 0)).state) == (False, ChunkState.AWAITED)

    entered = player.changes()
    assert sorted(change.key for change in entered) == sorted(key for n in range(3) for key in window((5, 5), 25, n))
    assert {change.kind for change in entered} == {ChangeKind.CELL_ENTER}
    ground = {key: ground_of(key) for key in window((5, 5), 25, GROUND)}
    assert {c.key for c in entered if c.absent and c.key.layer == GROUND} == {k for k in ground if not ground[k]}
    loaded = {e.key: e.data for e in player.events if e.kind == EventKind.LOAD and e.key.layer == GROUND}
    assert loaded == {key: data for key, data in ground.items() if data}
    assert player.camera.ready
    assert player.client.tiles("blocks")[-7, 13] == server.tiles("blocks")[-7, 13] == [Tile(8)]


def test_a_step_sends_only_what_has_entered_and_left(join):
    player = join(layers=["ground"])
    player.catch_up()
    player.go(15, 5)
    before, after = window((5, 5), 25, GROUND), window((15, 5), 25, GROUND)
    expected = [(ChangeKind.CELL_ENTER, key) for key in after - before]
    expected += [(ChangeKind.CELL_LEAVE, key) for key in before - after]
    assert sorted(change[:2] for change in player.changes()) == sorted(expected)
    assert player.observer.poll(AMPLE).data == b""


def test_the_nearest_come_first_under_a_limit(server, join):
    join(radius=45, layers=["ground"]).catch_up()  # So the chunks are compressed already.
    packets = join(radius=45, layers=["ground"]).catch_up(1000)
    assert len(packets) > 10
    assert max(len(packet.data) for packet in packets) <= 1000
    distances = [math.hypot(*gaps((5, 5), change.key, CELL)) for packet in packets for change in packet.changes]
    assert distances == sorted(distances)


def test_a_chunk_is_compressed_once_for_all_clients(server, join):
    first, second = join(layers=["ground"]), join(layers=["ground"])
    assert all(change.absent for change in first.observer.poll(AMPLE).changes)
    server.frames()
    packet = second.observer.poll(AMPLE)
    assert (len(packet.changes), packet.more, server.stats().pending_jobs) == (len(window((5, 5), 25, 0)), False, 0)


def test_a_tile_edit_comes_as_that_tile(server, join):
    player = join()
    player.catch_up()
    server.tiles("blocks")[3, 4] = [Tile(70), Tile(71)]
    server.tiles("blocks")[4, 4] = None
    [packet] = player.catch_up()
    assert [(c.kind, c.key, c.only_tiles) for c in packet.changes] == [(ChangeKind.CELL_EDIT, Key(0, 0, 0, 1), True)]
    assert len(packet.data) < 60
    assert [(event.kind, event.key) for event in player.events] == [(EventKind.CHANGE, Key(0, 0, 0, BLOCKS))]
    assert [player.client.tiles("blocks")[x, 4] for x in (2, 3, 4)] == [[Tile(8)], [Tile(70), Tile(71)], []]

    late = join()
    late.catch_up()
    assert late.client.tiles("blocks")[3, 4] == [Tile(70), Tile(71)]


def test_an_entity_enters_moves_changes_and_leaves(server, join):
    player = join()
    player.catch_up()

    def heard():
        packets = player.catch_up()
        changes = [(change.kind, change.destroyed) for packet in packets for change in packet.changes]
        events = [(event.kind, entity.position, entity.data) for event in player.events for entity in event.entities]
        return changes, packets[0].moves, events

    [id] = server.entities.spawn("mobs", [Entity((1, 2), "cow", b"moo")])
    assert heard() == ([(ChangeKind.ENTITY_ENTER, False)], {}, [(EventKind.ENTITIES_APPEAR, (1, 2, 0), b"moo")])
    for position in ((3, 2, 0), (13, 2, 1)):
        server.entities.move([id], [position])
        assert heard() == ([], {id: position}, [(EventKind.ENTITIES_MOVE, position, b"moo")])
    assert player.client.entities.find(id) == server.entities.find(id)
    server.entities.edit([replace(server.entities.find(id), data=b"baa")])
    assert heard() == ([(ChangeKind.ENTITY_EDIT, False)], {}, [(EventKind.ENTITIES_EDIT, (13, 2, 1), b"baa")])
    server.entities.destroy([id])
    assert heard() == ([(ChangeKind.ENTITY_LEAVE, True)], {}, [(EventKind.ENTITIES_DISAPPEAR, (13, 2, 1), b"baa")])
    assert player.events[0].entities[0].destroyed


def test_for_a_client_that_is_not_polled_changes_merge_and_take_no_more_memory(server, join):
    player = join()
    ids = server.entities.spawn("mobs", [Entity((x, 5)) for x in range(20)])
    player.catch_up()
    sizes = []
    for tick in range(600):
        server.entities.move(ids, [((x + tick / 7) % 20, 5) for x in range(20)])
        server.entities.destroy(server.entities.spawn("mobs", [Entity((1, 1))]))
        server.tiles("blocks")[tick % 5, 0] = tick
        server.frames(1)
        assert player.observer.poll(0).data == b""
        sizes.append(server.stats().total_bytes)
    assert max(sizes[300:]) <= max(sizes[:300])
    [packet] = player.catch_up()
    assert (len(packet.changes), sorted(packet.moves)) == (1, sorted(ids))
    assert {e.id: e for e in player.client.entities} == {e.id: e for e in server.entities}
    assert [player.client.tiles("blocks")[x, 0] for x in range(5)] == [[Tile(595 + x)] for x in range(5)]


def test_a_busy_neighbourhood_does_not_keep_far_chunks_from_coming(server, join):
    player = join(radius=45)
    ids = server.entities.spawn("mobs", [Entity((5, 5))] * 160)
    for tick in range(400):
        server.entities.move(ids, [(n / 8 - 5, (n + tick) % 9) for n in range(160)])
        server.frames(1)
        player.client.receive(player.observer.poll(2000).data)
        player.client.frames(1)
        if player.camera.ready:
            break
    assert player.camera.ready


def test_the_observers_that_see_a_cell_are_those_of_the_windows(server):
    places = {server.add_observer(at, 15).handle: at for at in [(5, 5), (25, 5), (-40, 31)]}
    server.frames()
    for key in grid(8):
        expected = [handle for handle, at in places.items() if key in window(at, 15, GROUND)]
        assert sorted(server.observers_of(key)) == sorted(expected)


def test_a_client_that_reconnects_starts_afresh(server, join):
    player = join()
    [gone, stays] = server.entities.spawn("mobs", [Entity((1, 1)), Entity((2, 2))])
    player.catch_up()
    server.entities.destroy([gone])
    server.write(Key(1, 0), b"new")
    server.frames()
    assert player.observer.poll(AMPLE).data  # It is lost with the connection.
    player.observer.subscribe()
    player.catch_up()
    assert ([entity.id for entity in player.client.entities], player.client.peek(Key(1, 0))) == ([stays], b"new")


def test_spaces_and_layers_are_matched_by_name(server):
    server.add_space("attic")
    cellar = server.add_space("cellar")
    observer = server.add_observer((15, 5), 1, space=cellar)
    observer.subscribe(["ground"])
    with Game() as client:
        client.add_layer("sky", CELL)
        client.receive(observer.poll(AMPLE).data)
        client.add_observer((15, 5), 1, space=client.add_space("cellar"))
        for _ in range(3):
            server.frames()
            client.receive(observer.poll(AMPLE).data)
        loads = [(event.key, event.data) for event in client.frames() if event.kind == EventKind.LOAD]
    assert loads == [(Key(1, 0, layer=1, space=1), ground_of(Key(1, 0, space=cellar)))]


def test_a_packet_that_is_damaged_or_out_of_turn_changes_nothing(server, join):
    player = join(radius=1)
    server.entities.spawn("mobs", [Entity((1, 1))])
    server.frames()
    first = player.observer.poll(AMPLE).data
    server.frames()
    second = player.observer.poll(AMPLE).data
    for place in range(len(first)):
        with pytest.raises(CorruptError, match="packet is corrupt"):
            player.client.receive(first[:place] + bytes([first[place] ^ 1]) + first[place + 1 :])
    for wrong in (first[:-1], first + second, b"x"):
        with pytest.raises(CorruptError):
            player.client.receive(wrong)
    with pytest.raises(MismatchError, match="packet 2, and packet 1 is next"):
        player.client.receive(second)
    assert player.client.frames() == []
    player.client.receive(first)
    with pytest.raises(MismatchError):
        player.client.receive(first)
    player.client.receive(second)
    player.camera.wait()
    assert len(list(player.client.entities)) == 1


def test_a_client_cannot_edit_what_the_server_sends(server, join):
    player = join()
    [id] = server.entities.spawn("mobs", [Entity((1, 1))])
    player.catch_up()
    client = player.client
    for edit in (
        lambda: client.write(Key(1, 0), b"mine"),
        lambda: client.tiles("blocks").set({(1, 1): 5}),
        lambda: client.entities.move([id], [(2, 2)]),
        lambda: client.entities.destroy([id]),
        lambda: client.entities.spawn("mobs", [Entity((1, 1))]),
    ):
        with pytest.raises(StateError, match="server"):
            edit()


def test_a_client_reads_what_has_been_sent_and_not_what_its_pack_has(pack):
    with Game(path=pack) as server:
        server.write(Key(0, 0), b"new")
        player = Player(server, radius=1, path=pack)
        with player.client as client:
            player.catch_up()
            assert client.read(Key(0, 0)) == b"new"
            with pytest.raises(NotLoadedError, match="has not sent"):
                client.read(Key(5, 5))


def test_a_client_whose_layers_do_not_fit_is_told_which(server):
    observer = server.add_observer((0, 0), 5)
    observer.subscribe()
    first = observer.poll(AMPLE).data
    with World() as client:
        client.add_layer("ground", (8, 8))
        with pytest.raises(MismatchError, match=r'"ground".*another grid'):
            client.receive(first)
        assert len(client.layers()) == 1
    with World() as client:
        client.add_layer("sky", CELL)
        client.add_observer((0, 0), 5)
        with pytest.raises(StateError, match="first packet before"):
            client.receive(first)


def test_a_chunk_beyond_the_budget_of_a_client_is_refused(server, join):
    player = join(radius=1, budget_bytes=5000)
    server.write(Key(0, 0), bytes(6000))
    with pytest.raises(BudgetError, match="6000 bytes"):
        player.catch_up()


def test_only_a_subscribed_observer_is_polled(server):
    observer = server.add_observer((0, 0), 5)
    with pytest.raises(StateError, match="not subscribed"):
        observer.poll(AMPLE)
    with pytest.raises(ArgumentError):
        observer.subscribe([3])
    observer.subscribe()
    observer.unsubscribe()
    with pytest.raises(StateError):
        observer.poll(AMPLE)
    observer.subscribe()
    observer.remove()
    with pytest.raises(StaleHandleError):
        observer.poll(AMPLE)


def test_the_recording_of_a_client_replays(join, tmp_path):
    player = join()
    player.client.start_recording(tmp_path / "client.csv")
    for x in range(5, 50, 5):
        player.go(x, 5)
        player.catch_up()
    player.client.stop_recording()
    assert replay(None, tmp_path / "client.csv").frames > 30
