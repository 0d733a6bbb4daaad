"""Three processes on one real database, while they are killed and stopped, and it crashes.

OWSTREAM_CLUSTER_FAULTS says how many faults there are.
"""

import itertools
import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter, defaultdict

import trader
from databases import sql
from postgres import Postgres
from trader import CHESTS, LEASE_S, NUMBER, PURSES, anywhere, coins_in, name_of, open_land, stamps_in

from owstream import Entity, saves

ENTITIES, COINS_EACH = 1000, 100

# As each transaction commits, the database itself notes who holds the zone of every row that it has changed.
AUDIT = """
CREATE TABLE audit (writer text, holder text, is_hand_over boolean);
CREATE FUNCTION note_write() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO audit VALUES (
        split_part(current_setting('application_name'), ' ', 2),
        (SELECT server FROM owstream_leases WHERE zone = coalesce(OLD.zone, NEW.zone)),
        (SELECT count(DISTINCT server) > 1 FROM owstream_leases WHERE zone IN (OLD.zone, NEW.zone)));
    RETURN NULL;
END $$;
""" + "".join(
    f"""CREATE CONSTRAINT TRIGGER audit AFTER INSERT OR UPDATE OR DELETE ON owstream_{table}
        DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION note_write();"""
    for table in ("chunks", "entities", "records")
)


class Traders:
    def __init__(self, database, folder):
        self.database, self.folder, self.numbers = database, folder, itertools.count(1)
        self.running = [self.start() for _ in range(3)]

    def start(self):
        command = [sys.executable, trader.__file__, self.database.url, str(next(self.numbers)), self.folder]
        return subprocess.Popen(command, stdin=subprocess.PIPE)

    def flushed_bytes(self):
        return sum(path.stat().st_size for path in self.folder.glob("*.notes"))

    def wait_for_play(self):
        """So that each fault meets servers that are at work."""
        enough, deadline = self.flushed_bytes() + 3000, time.monotonic() + 60
        while self.flushed_bytes() < enough:
            assert [process.poll() for process in self.running] == [None] * 3
            assert time.monotonic() < deadline, "Play has stopped."
            time.sleep(0.01)

    def kill(self, which):
        with self.running[which] as process:
            process.kill()
        self.running[which] = self.start()

    def stop_past_its_lease(self, which):
        self.running[which].send_signal(signal.SIGSTOP)
        time.sleep(LEASE_S * 2)
        self.running[which].send_signal(signal.SIGCONT)

    def restart_database(self, which):
        self.database.stop(crashes=which != 0)
        self.database.start()

    def close(self):
        for process in self.running:
            process.stdin.close()
        return [process.wait(60) for process in self.running]


def fill(url, chance):
    coins = NUMBER.pack(COINS_EACH)
    with open_land(url) as world:
        for chest in CHESTS:
            world.write(chest, coins)
        for purse in PURSES:
            world.write_record(purse, coins)
        return world.entities.spawn("things", [Entity(anywhere(chance), "pouch", coins) for _ in range(ENTITIES)])


def read_all(url):
    with open_land(url, read_only=True) as world:
        cells = [entry.key for entry in world.chunks()]
        pockets = [(cell, world.read(cell)) for cell in cells if cell.layer == 0]
        pockets += [(it.id, it.data) for cell in cells if cell.layer == 1 for it in world.entities.read_cell(cell)]
        pockets += [(name, world.read_record(name)) for name in world.records()]
    return [(name_of(pocket), data) for pocket, data in pockets]


def read_notes(folder):
    """A server that was killed may have left half a line."""
    notes = defaultdict(list)
    for path in folder.glob("*.notes"):
        for line in path.read_text().split("\n")[:-1]:
            name, value = line.split()
            notes[name].append(value)
    return notes


def test_nothing_is_lost_or_doubled_and_no_zone_has_two_writers(tmp_path):
    chance, count = random.Random(1), int(os.environ.get("OWSTREAM_CLUSTER_FAULTS", "9"))
    with Postgres() as database:
        ids = fill(database.url, chance)
        open_land(database.url, zone_size=(trader.CELL * trader.ZONE_CELLS, 0)).close()
        sql(database.url, AUDIT)
        traders = Traders(database, tmp_path)
        try:
            kinds = [traders.kill, traders.stop_past_its_lease, traders.restart_database]
            for fault in chance.sample((kinds * count)[:count], count):
                traders.wait_for_play()
                fault(chance.randrange(3))
            traders.wait_for_play()
            assert traders.close() == [0] * 3
        finally:
            for process in traders.running:
                process.kill()
        pockets, damage = read_all(database.url), saves.verify(database.url).damage
        [(writes, trespasses, hand_overs)] = sql(
            database.url,
            """SELECT count(*), count(*) FILTER (WHERE writer IS DISTINCT FROM holder),
                      count(*) FILTER (WHERE is_hand_over) FROM audit""",
        )

    assert damage == ()
    assert sorted(name for name, _ in pockets) == sorted(map(name_of, [*ids, *CHESTS, *PURSES]))
    assert sum(coins_in(data) for _, data in pockets) == COINS_EACH * len(pockets)
    assert trespasses == 0

    notes = read_notes(tmp_path)
    reopenings = Counter(notes.pop("reopened", []))
    histories = {name: stamps_in(data) for name, data in pockets}
    assert {name: lost for name in notes if (lost := set(map(int, notes[name])) - set(histories[name]))} == {}
    assert max(Counter(itertools.chain(*histories.values())).values()) == 1

    flushed = sum(map(len, notes.values()))
    print(f"{count} faults, {writes} rows written, {hand_overs} hand-overs, {flushed} flushed writes, {reopenings}")
    assert min(hand_overs, flushed) > 10 * count
    assert reopenings["LockedError"] > 0
