"""Flies the Godot example's route with the add-on and with a scene for each cell, by turns, and prints the figures.

usage: godot_measure.py GODOT PROJECT [--json]

PROJECT is a copy of examples/godot with its island and the scenes of its cells. The output has the forms of
`tools/dev bench`.
"""

import json
import math
import statistics
import subprocess
import sys
from typing import Any

ROUNDS = 3
WAYS = {"addon": "godot", "scene_loader": "scene_loader"}


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[math.ceil(share * len(values)) - 1]


def fly(godot: str, project: str, way: str) -> dict[str, Any]:
    command = [godot, "--headless", "--path", project, "--fixed-fps", "60", "--script", "benchmark/fly.gd", "--", way]
    # Godot's headless renderer now and then loses a mesh that ResourceLoader makes on a thread.
    for _ in range(3 if way == "scene_loader" else 1):
        process = subprocess.run(command, capture_output=True, text=True, check=False, timeout=600)
        if process.returncode == 0 and "ERROR" not in process.stderr:
            flight: dict[str, Any] = json.loads(process.stdout[process.stdout.index("{") :])
            return flight
        print(process.stderr, file=sys.stderr)
    sys.exit(f"The flight with {way} failed.")


def measure_round(godot: str, project: str) -> dict[str, float]:
    figures = {}
    for way, name in WAYS.items():
        print(f"Flying with {way}", file=sys.stderr)
        flight = fly(godot, project, way)
        times = flight["cpu_ms"]
        if not any(times):
            print("This system has no clock of a thread's own time, so the wall clock is used.", file=sys.stderr)
            times = flight["wall_ms"]
        figures[f"{name}_p50_ms"] = percentile(times, 0.5)
        figures[f"{name}_p99_ms"] = percentile(times, 0.99)
        figures[f"{name}_worst_ms"] = max(times)
        figures[f"{name}_wall_p99_ms"] = percentile(flight["wall_ms"], 0.99)
        figures[f"{name}_late_frames"] = flight["late_frames"]
        figures[f"{name}_objects"] = flight["objects"]
    return {"godot_vs_scene_loader": figures["scene_loader_p99_ms"] / figures["godot_p99_ms"], **figures}


def main() -> None:
    godot, project, *options = sys.argv[1:]
    rounds = [measure_round(godot, project) for _ in range(ROUNDS)]
    values = {name: [round(figures[name], 3) for figures in rounds] for name in rounds[0]}
    medians = {name: statistics.median(each) for name, each in values.items()}
    spread = {name: [min(each), max(each)] for name, each in values.items()}
    if "--json" in options:
        print(json.dumps({**medians, "spread": spread}, indent=2))
        return
    print(f"{'':40} {'median':>12} {'least':>12} {'most':>12}")
    for name, (least, most) in spread.items():
        print(f"{name:40} {medians[name]:12.2f} {least:12.2f} {most:12.2f}")


if __name__ == "__main__":
    main()
