"""Prints a generated path for the demo: a two-minute figure of eight, as comma-separated text."""

import math

DURATION_S = 120
STEPS_PER_S = 4


def main() -> None:
    print("time,x,y")
    for step in range(DURATION_S * STEPS_PER_S + 1):
        time_s = step / STEPS_PER_S
        angle = math.tau * time_s / DURATION_S
        print(f"{time_s},{1000 * math.sin(angle):.3f},{600 * math.sin(2 * angle):.3f}")


if __name__ == "__main__":
    main()
