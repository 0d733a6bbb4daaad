"""Running a game with no screen."""

import json
import os

from project import run


def play(folder, steps, *command, **variables):
    """Writes the steps as script.txt, runs a game under Xvfb, and returns the report that it printed after each."""
    (folder / "script.txt").write_text("".join(f"{lines}\nreport\n" for lines in steps.values()))
    env = {**os.environ, "SDL_VIDEODRIVER": "x11", **variables}
    xvfb = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1024x768x24 -nolisten tcp"]
    lines = run(*xvfb, *command, cwd=folder, env=env).stdout.splitlines()
    return dict(zip(steps, (json.loads(line) for line in lines if line[:1] == "{"), strict=True))
