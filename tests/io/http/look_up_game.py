"""A game for look_up_mock.c. Its look-ups hang for ever, so it ends only if nothing waits for them."""

import sys
from pathlib import Path

from games import Game

url, switch = sys.argv[1], Path("look-ups-hang")
with Game(url, cache="cache") as game:
    game.reach((0, 0))
switch.touch()
with Game(url, cache="cache", timeout_s=0.2) as game:
    game.reach((0, 0))
    game.world.add_observer((75, 75), radius=1)
    game.play_until(lambda: game.failures)
    print(game.failures[0])
    switch.unlink()
    game.read_in_the_end((7, 7))
