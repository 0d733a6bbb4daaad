"""Servers in one process, on a strip of zones that are two cells wide."""

import time
from contextlib import ExitStack

from owstream import EventKind, Key, LeaseState, Wish, World

CELL, ZONE = 10, 20
THINGS = 1
WEST, EAST = Key(0, 0), Key(1, 0)


class Server:
    def __init__(self, url, name, pack=None, **options):
        self.events = []
        options = {"zone_size": (ZONE, 0), "commit_interval_s": 0, **options}
        self.world = World(pack, save=url, server_name=name, on_event=self.events.append, **options)
        if pack is None:
            self.world.add_layer("ground", (CELL, CELL))
            self.world.add_entity_layer("things", (CELL, CELL))

    def holds(self, what):
        return self.world.lease_info(what).state == LeaseState.HELD

    def heard(self, kind):
        return [event for event in self.events if event.kind == kind]

    def things(self):
        return sorted((it.id, it.position[0], it.data, it.foreign) for it in self.world.entities)

    def chunk(self, key):
        """As it was last delivered."""
        events = [it for it in self.events if it.key == key and it.kind in (EventKind.LOAD, EventKind.CHANGE)]
        return events[-1].data if events else None


class Servers(ExitStack):
    def __init__(self, url):
        super().__init__()
        self.url, self.all = url, []

    def add(self, name, pack=None, **options):
        server = Server(self.url, name, pack, **options)
        self.callback(lambda: server.world.closed or server.world.abandon())
        self.all.append(server)
        return server

    def neighbours(self, pack=None, **options):
        """Each holds one of the zones WEST and EAST, and sees both."""
        pair = self.add("west", pack, **options), self.add("east", pack, **options)
        for server, own, other in zip(pair, (WEST, EAST), (EAST, WEST), strict=True):
            server.world.set_lease(own, Wish.PIN)
            server.world.set_lease(other, Wish.REFUSE)
            server.player = server.world.add_observer((ZONE, 5), 15)
        self.until(lambda: pair[0].holds(WEST) and pair[1].holds(EAST) and all(it.player.ready for it in pair))
        return pair

    def until(self, condition, *only):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, "It never came about."
            for server in only or self.all:
                if not server.world.closed:
                    server.world.update()
            time.sleep(0.003)
