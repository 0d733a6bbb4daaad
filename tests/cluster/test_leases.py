"""What one server sees of another."""

import time
from contextlib import suppress

import pytest
from databases import sql
from postgres import Postgres
from saved import CHEST, HOME, SMITH, WELL, write_village
from servers import EAST, THINGS, WEST, ZONE, Servers
from worlds import CELL as VILLAGE_CELL

from owstream import (
    ArgumentError,
    Entity,
    EventKind,
    Key,
    LeaseState,
    LockedError,
    MismatchError,
    StateError,
    UnavailableError,
    Wish,
    World,
    saves,
)


@pytest.fixture
def servers(url):
    with Servers(url) as all:
        yield all


def test_a_zone_goes_to_the_server_whose_observer_requires_it_and_on_when_that_leaves(servers):
    first, second = servers.add("first", hysteresis_s=0), servers.add("second")
    player = first.world.add_observer((5, 5), 3)
    servers.until(lambda: first.heard(EventKind.LEASE_BEGIN))
    assert [(event.key, event.name) for event in first.heard(EventKind.LEASE_BEGIN)] == [(WEST, "")]
    first.world.write((0, 0), b"dug")

    second.world.add_observer((5, 5), 3)
    servers.until(lambda: second.chunk(Key(0, 0)) == b"dug" and second.world.lease_info(WEST).holder)
    assert second.world.lease_info(WEST) == (LeaseState.TAKEN, "first")
    with pytest.raises(LockedError, match="first"):
        second.world.write((0, 0), b"mine")

    first.world.write((0, 0), b"dug deeper")
    player.teleport(500, 5)
    servers.until(lambda: second.holds(WEST))
    assert [event.key for event in first.heard(EventKind.LEASE_END)] == [WEST]
    assert second.chunk(Key(0, 0)) == b"dug deeper"
    second.world.write((0, 0), b"mine")


def test_a_batch_with_one_write_in_another_zone_changes_nothing(servers):
    west, _ = servers.neighbours()
    with pytest.raises(LockedError), west.world.batch() as batch:
        batch.write((1, 0), b"own")
        batch.write((2, 0), b"theirs")
    west.world.flush()
    assert saves.info(servers.url).chunks == 0


def test_a_record_has_one_writer_and_the_others_follow_it(servers):
    holder, follower = servers.add("holder"), servers.add("follower")
    with pytest.raises(LockedError, match="guild"):
        holder.world.write_record("guild", b"early")
    holder.world.set_lease("guild", Wish.PIN)
    servers.until(lambda: holder.holds("guild"))
    follower.world.set_lease("guild", Wish.PIN)
    holder.world.write_record("guild", b"founded")
    servers.until(lambda: follower.heard(EventKind.RECORD_CHANGE))
    assert (follower.heard(EventKind.RECORD_CHANGE)[0].name, follower.world.read_record("guild")) == (
        "guild",
        b"founded",
    )
    assert not follower.holds("guild")

    holder.world.write_record("guild", b"rich")
    holder.world.set_lease("guild", Wish.AUTO)
    servers.until(lambda: follower.heard(EventKind.LEASE_BEGIN))
    assert (follower.heard(EventKind.LEASE_BEGIN)[0].name, follower.world.read_record("guild")) == ("guild", b"rich")


def test_an_entity_that_crosses_changes_owner_and_keeps_its_id(servers):
    west, east = servers.neighbours()
    [id] = west.world.entities.spawn("things", [Entity((15, 5), "cow", b"calm")])
    servers.until(lambda: east.things() == [(id, 15, b"calm", True)])
    for change in (lambda it: it.move([id], [(16, 5, 0)]), lambda it: it.destroy([id]), lambda it: it.revert([id])):
        with pytest.raises(LockedError):
            change(east.world.entities)

    west.world.entities.move([id], [(25, 5, 0)])
    with pytest.raises(LockedError):
        west.world.entities.move([id], [(15, 5, 0)])
    servers.until(lambda: (west.things(), east.things()) == ([(id, 25, b"calm", True)], [(id, 25, b"calm", False)]))
    east.world.entities.destroy([id])
    servers.until(lambda: west.things() == [])


def test_an_entity_of_a_pack_that_has_crossed_is_there_once_and_can_be_sent_home(servers, tmp_path):
    pack = write_village(tmp_path / "village.ows")
    west, east = servers.neighbours(pack, zone_size=(2 * VILLAGE_CELL, 0))
    far_east = (2 * VILLAGE_CELL + 1, 1, 0)
    west.world.entities.move([SMITH], [far_east])
    servers.until(lambda: (SMITH, far_east[0], b"idle", False) in east.things())
    assert [id for id, *_ in east.things()] == [CHEST, SMITH, WELL]

    west.world.entities.destroy([CHEST])
    west.world.entities.revert_cell(HOME)
    servers.until(lambda: [it[:2] for it in west.things()] == [(CHEST, 1), (SMITH, far_east[0]), (WELL, 15)])
    east.world.entities.revert([SMITH])
    servers.until(lambda: (SMITH, 2, b"idle", False) in west.things() and (SMITH, 2, b"idle", True) in east.things())
    assert len(west.things()) == len(east.things()) == 3


def test_ids_come_in_blocks_that_no_two_servers_share(servers):
    World(save=servers.url).close()
    sql(servers.url, "UPDATE owstream_world SET id_block = 8")
    pair, ids = servers.neighbours(), []

    def spawn():
        for server, x in zip(pair, (15, 25), strict=True):
            with suppress(UnavailableError):
                ids.extend(server.world.entities.spawn("things", [Entity((x, 5))]))
        return len(ids) > 50

    servers.until(spawn)
    servers.until(lambda: [id for id, *_ in pair[0].things()] == sorted(ids))
    assert len(set(ids)) == len(ids)


def test_only_its_holder_keeps_a_generated_cell(servers):
    west, east = servers.add("west"), servers.add("east")
    for server, own, other in ((west, WEST, EAST), (east, EAST, WEST)):
        server.world.add_generator("ground", lambda *_, name=own: b"by %d" % name.x, keep=True)
        server.world.set_lease(own, Wish.PIN)
        server.world.set_lease(other, Wish.REFUSE)
    servers.until(lambda: west.holds(WEST) and east.holds(EAST))
    for server in (west, east):
        server.world.add_observer((ZONE, 5), 3)
    kept = [b"by 0", b"by 1"]
    servers.until(lambda: all([it.chunk(Key(1, 0)), it.chunk(Key(2, 0))] == kept for it in (west, east)))


def test_a_silent_server_loses_its_leases_has_its_commit_refused_and_is_told(servers):
    silent = servers.add("silent", lease_s=0.5, workers=0, commit_interval_s=1000)
    silent.world.set_lease(WEST, Wish.PIN)
    servers.until(lambda: silent.holds(WEST))
    silent.world.write((0, 0), b"late")

    other = servers.add("other")
    other.world.set_lease(WEST, Wish.PIN)
    servers.until(lambda: other.holds(WEST), other)
    with pytest.raises(LockedError, match="may no longer write"):
        silent.world.flush()
    servers.until(lambda: silent.heard(EventKind.LEASES_LOST))
    assert saves.info(servers.url).chunks == 0


def test_a_server_that_closes_frees_its_zones_at_once(servers):
    west, east = servers.neighbours(lease_s=1000)
    east.world.set_lease(WEST, Wish.PIN)
    west.world.write((1, 0), b"last")
    west.world.close()
    servers.until(lambda: east.holds(WEST))
    assert east.chunk(Key(1, 0)) == b"last"


def test_play_goes_on_while_the_database_is_away_and_no_lease_is_lost():
    with Postgres() as database, Servers(database.url) as servers:
        west, east = servers.neighbours(lease_s=1.5)
        database.stop(crashes=True)
        west.world.write((1, 0), b"offline")
        with pytest.raises(UnavailableError) as failure:
            west.world.flush()
        assert database.password not in str(failure.value)
        end = time.monotonic() + 2
        servers.until(lambda: west.chunk(Key(1, 0)) == b"offline" and time.monotonic() > end)
        assert west.heard(EventKind.SAVED)[0].error is not None

        database.start()
        servers.until(lambda: east.chunk(Key(1, 0)) == b"offline")
        assert west.holds(WEST) and east.holds(EAST)


def test_a_save_takes_new_zones_only_while_nobody_else_has_it(servers):
    with World(save=servers.url) as alone:
        alone.add_layer("ground", (10, 10))
        alone.write((2, 0), b"old")
        with pytest.raises(LockedError, match="in use"):
            servers.add("early")
    west, east = servers.neighbours()
    assert east.chunk(Key(2, 0)) == b"old"
    with pytest.raises(MismatchError, match="zone_size"):
        servers.add("odd", zone_size=(30, 0))
    with pytest.raises(LockedError, match="in use"):
        World(save=servers.url)
    with pytest.raises(LockedError, match="in use"):
        saves.revert(servers.url, box=((0, 0), (99, 99)))

    east.world.write((2, 0), b"new")
    west.world.close()
    east.world.close()
    wide = servers.add("wide", zone_size=(100, 100))
    assert wide.world.read((2, 0)) == b"new"


def test_what_would_change_every_zone_is_refused(servers, tmp_path):
    west, _ = servers.neighbours()
    west.world.snapshot(tmp_path / "backup.save")
    with pytest.raises(StateError, match="has zones"):
        west.world.restore(tmp_path / "backup.save")


def test_tables_may_be_cut_into_partitions_by_zone(servers):
    World(save=servers.url).close()
    for table, key in (("chunks", "cell"), ("entities", "cell, id"), ("records", "name")):
        sql(
            servers.url,
            f"""ALTER TABLE owstream_{table} RENAME TO old_{table};
                CREATE TABLE owstream_{table} (LIKE old_{table}, PRIMARY KEY (zone, {key})) PARTITION BY HASH (zone);
                DROP TABLE old_{table};"""
            + "".join(
                f"CREATE TABLE {table}_{n} PARTITION OF owstream_{table} FOR VALUES WITH (MODULUS 16, REMAINDER {n});"
                for n in range(16)
            ),
        )
    west, east = servers.neighbours()
    [id] = west.world.entities.spawn("things", [Entity((15, 5), data=b"cow")])
    west.world.write((1, 0), b"dug")
    servers.until(lambda: west.things() and east.things())
    [(before,)] = sql(servers.url, "SELECT tableoid FROM owstream_entities")
    west.world.entities.move([id], [(25, 5, 0)])
    servers.until(lambda: east.things() == [(id, 25, b"cow", False)] and east.chunk(Key(1, 0)) == b"dug")
    assert sql(servers.url, "SELECT tableoid = %s FROM owstream_entities", before) == [(False,)]
    assert saves.verify(servers.url).file_bytes > 0


def test_on_a_file_every_lease_is_there_for_the_asking(tmp_path):
    with Servers(tmp_path / "game.save") as servers:
        only = servers.add("only")
        only.world.set_lease("guild", Wish.PIN)
        only.world.add_observer((5, 5), 3)
        servers.until(lambda: only.holds("guild") and only.holds(WEST))
        only.world.write((0, 0), b"dug")
        with pytest.raises(LockedError):
            only.world.write((9, 0), b"far")


@pytest.mark.parametrize(
    "options", [{"zone_size": (-1, 0)}, {"zone_size": (float("nan"), 0)}, {"zone_size": (10, 0), "lease_s": -1}]
)
def test_senseless_settings_are_refused(url, options):
    with pytest.raises(ArgumentError):
        World(save=url, **options)


def test_leases_need_zones_and_a_zone_has_no_layer(servers):
    with World() as plain, pytest.raises(StateError, match="zone_size"):
        plain.set_lease(WEST, Wish.PIN)
    with pytest.raises(ArgumentError):
        servers.add("server").world.set_lease(WEST._replace(layer=THINGS), Wish.PIN)
