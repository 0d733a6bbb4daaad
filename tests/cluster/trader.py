"""A server that passes entities and coins about until its standard input ends: trader.py URL NUMBER FOLDER.

Each write adds a stamp of its own to the history in the thing's bytes. Once a flush has succeeded, the stamps that it
covered are noted in a file in FOLDER.
"""

import itertools
import random
import select
import struct
import sys
import time
from dataclasses import replace
from pathlib import Path

from owstream import EventKind, Key, LeaseState, LockedError, TimedOutError, UnavailableError, Wish, World

CELL, ZONE_CELLS, ZONES, ROWS = 10, 2, 6, 3
LEASE_S = 0.6
CHESTS = [Key(x, y) for x in range(ZONES * ZONE_CELLS) for y in range(ROWS)]
PURSES = [f"purse/{number}" for number in range(4)]
NUMBER = struct.Struct("<Q")


def open_land(url, **options):
    world = World(save=url, **options)
    try:
        world.add_layer("chests", (CELL, CELL))
        world.add_entity_layer("things", (CELL, CELL))
    except BaseException:
        world.abandon()
        raise
    return world


def anywhere(chance):
    return (chance.uniform(0, CELL * ZONE_CELLS * ZONES), chance.uniform(0, CELL * ROWS), 0)


def coins_in(data):
    return NUMBER.unpack_from(data)[0]


def stamps_in(data):
    return [stamp for (stamp,) in NUMBER.iter_unpack(data)][1:]


class Trader:
    """From an opening of the world to its end. It knows only what its events have told it."""

    def __init__(self, world, stamps, notes):
        self.world, self.stamps, self.notes = world, stamps, notes
        self.chance = random.Random(next(stamps))
        self.things, self.chests, self.leases = {}, {}, set()
        self.unflushed, self.flushing = [], {}
        world.add_observer((0, 0), CELL * ZONE_CELLS * ZONES + CELL * ROWS)

    def hear(self, event):
        if event.kind == EventKind.ENTITIES_APPEAR:
            self.things.update((thing.id, thing) for thing in event.entities if not thing.foreign)
        elif event.kind == EventKind.ENTITIES_DISAPPEAR:
            for thing in event.entities:
                self.things.pop(thing.id, None)
        elif event.kind in (EventKind.LOAD, EventKind.CHANGE) and event.key.layer == 0:
            self.chests[event.key] = event.data
        elif event.kind == EventKind.LEASE_BEGIN:
            self.leases.add(event.name or event.key.x)
        elif event.kind == EventKind.LEASE_END:
            self.leases.remove(event.name or event.key.x)
        elif event.kind == EventKind.SAVED and event.handle:
            covered = self.flushing.pop(event.handle)
            if event.error is None:
                self.notes.write("".join(f"{name} {stamp}\n" for name, stamp in covered).encode())
        elif event.kind == EventKind.LEASES_LOST:
            raise LockedError("lost")

    def read(self, pocket):
        if isinstance(pocket, int):
            return self.things[pocket].data
        return self.world.read_record(pocket) if isinstance(pocket, str) else self.world.peek(pocket)

    def add_coins(self, pocket, coins):
        old, stamp = self.read(pocket), next(self.stamps)
        data = NUMBER.pack(coins_in(old) + coins) + old[NUMBER.size :] + NUMBER.pack(stamp)
        if isinstance(pocket, int):
            self.things[pocket] = replace(self.things[pocket], data=data)
            self.world.entities.edit([self.things[pocket]])
        elif isinstance(pocket, str):
            self.world.write_record(pocket, data)
        else:
            self.world.write(pocket, data)
        self.unflushed.append((name_of(pocket), stamp))

    def trade(self):
        pockets = [*self.things, *(cell for cell in self.chests if cell.x // ZONE_CELLS in self.leases)]
        pockets += [purse for purse in PURSES if purse in self.leases]
        if len(pockets) > 1:
            giver, taker = self.chance.sample(pockets, 2)
            coins = self.chance.randint(0, coins_in(self.read(giver)))
            self.add_coins(giver, -coins)
            self.add_coins(taker, coins)

    def send_one_off(self):
        if self.things:
            id, position = self.chance.choice(list(self.things)), anywhere(self.chance)
            self.add_coins(id, 0)
            self.world.entities.move([id], [position])
            self.things[id] = replace(self.things[id], position=position)
            if position[0] // (CELL * ZONE_CELLS) not in self.leases:
                del self.things[id]

    def change_a_wish(self):
        """It gives up what it holds, and asks for what is free, so that all three have some."""
        what = self.chance.choice([*PURSES, *(Key(x, 0) for x in range(ZONES))])
        is_held = self.world.lease_info(what).state == LeaseState.HELD
        self.world.set_lease(what, Wish.REFUSE if is_held and len(self.leases) > 2 else Wish.PIN)

    def tick(self):
        for event in self.world.update():
            self.hear(event)
        for _ in range(4):
            self.trade()
            self.send_one_off()
        if self.chance.random() < 0.2:
            self.change_a_wish()
        if self.chance.random() < 0.2 and not self.flushing:
            self.flushing[self.world.start_flush()], self.unflushed = self.unflushed, []


def name_of(pocket):
    return f"chest/{pocket.x},{pocket.y}" if isinstance(pocket, Key) else str(pocket)


def serve(url, number, notes):
    stamps = itertools.count(number << 32)
    while True:
        world = None
        try:
            world = open_land(
                url, zone_size=(CELL * ZONE_CELLS, 0), server_name=str(number), lease_s=LEASE_S, commit_interval_s=0.05
            )
            trader = Trader(world, stamps, notes)
            while not select.select([sys.stdin], [], [], 0.02)[0]:
                trader.tick()
            world.close()
            return
        except (LockedError, UnavailableError, TimedOutError) as error:
            if world is not None:
                world.abandon()
            notes.write(f"reopened {type(error).__name__}\n".encode())
            time.sleep(0.05)


if __name__ == "__main__":
    with (Path(sys.argv[3]) / f"{sys.argv[2]}.notes").open("wb", buffering=0) as file:
        serve(sys.argv[1], int(sys.argv[2]), file)
