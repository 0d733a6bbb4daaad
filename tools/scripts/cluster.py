"""Runs the example server three times on one PostgreSQL, with headless players who walk from one to the next.

cluster.py EXAMPLE-FOLDER OWSTREAM SECONDS
"""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from postgres import Postgres

PLAYERS = ("ada", "ben", "cleo", "dag", "eve", "finn")


@contextmanager
def running_server(examples: Path, save: str, *home: str) -> Iterator[str]:
    """Gives its port once it listens. At the end it is stopped as by Ctrl-C, and the rest of its output is printed."""
    with subprocess.Popen([examples / "server", save, "0", *home], stdout=subprocess.PIPE, text=True) as server:
        try:
            lines = (line for line in server.stdout or () if line.startswith("Listening"))
            port = next(lines, "").rpartition(" ")[2].strip()
            if not port:
                raise RuntimeError("The server has not started.")
            yield port
        finally:
            server.terminate()
            output = server.stdout.read() if server.stdout else ""
    print("".join(f"server {port}: {line}\n" for line in output.splitlines()), end="")
    if server.returncode != 0:
        raise RuntimeError(f"The server at port {port} has failed.")


def play(examples: Path, ports: list[str], seconds: float, players: tuple[str, ...] = PLAYERS) -> list[str]:
    """Gives what each player reports."""
    program = str(examples / "client")
    commands = ([program, name, ports[number % len(ports)], str(seconds)] for number, name in enumerate(players))
    clients = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for command in commands]
    reports = [client.communicate()[0].strip() for client in clients]
    if any(client.returncode != 0 for client in clients):
        raise RuntimeError(f"A client has failed: {reports}")
    return reports


def main(examples: Path, owstream: Path, seconds: float) -> None:
    with Postgres(durable=True) as database:
        with ExitStack() as servers:
            ports = [servers.enter_context(running_server(examples, database.url, str(home))) for home in range(3)]
            print(
                f"Three servers listen on ports {', '.join(ports)}. {len(PLAYERS)} players walk for {seconds:g} s.",
                flush=True,
            )
            reports = play(examples, ports, seconds)
        print(*reports, sep="\n", flush=True)
        subprocess.run([owstream, "save", "verify", database.url], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), float(sys.argv[3]))
