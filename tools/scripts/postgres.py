"""A PostgreSQL of one's own, on 127.0.0.1, in a temporary folder. It is gone when its `with` block ends.

    postgres.py [--durable] COMMAND...

runs a command with its URL in OWSTREAM_POSTGRES. The database has empty schemas, named s0, s1 and so on.
"""

import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SCHEMA_COUNT = 4000


def find_programs() -> Path:
    """Those that tools/dev has unpacked, or else the system's."""
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    for root in (Path("/var/cache/owstream/postgres"), cache / "owstream" / "postgres", Path("/")):
        if found := sorted(root.glob("usr/lib/postgresql/*/bin/postgres"), key=lambda path: float(path.parts[-3])):
            return found[-1].parent
    if program := shutil.which("postgres"):
        return Path(program).parent
    raise FileNotFoundError("PostgreSQL's server is not installed. Run tools/dev setup.")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def in_schema(url: str, schema: str) -> str:
    return f"{url}?options=-csearch_path%3D{schema}"


class Postgres:
    """Unless it is `durable` it does not wait for the disk. It then survives being killed, but not a loss of power."""

    def __init__(self, *, durable: bool = False) -> None:
        self.password = f"secret-{secrets.token_hex(8)}"
        self.port = free_port()
        self.url = f"postgresql://game:{self.password}@127.0.0.1:{self.port}/postgres"
        self._durable = durable
        self._programs = find_programs()
        # It refuses to run as root.
        self._user = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        self._server: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> "Postgres":
        self._folder = Path(tempfile.mkdtemp(prefix="owstream-postgres-"))
        try:
            os.chown(self._folder, self._user.pw_uid, -1)
            self._make()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop(crashes=True)
        shutil.rmtree(self._folder, ignore_errors=True)

    def start(self) -> None:
        settings = [
            "listen_addresses=127.0.0.1",
            f"port={self.port}",
            "unix_socket_directories=",
            "max_connections=200",
        ]
        settings += [] if self._durable else ["fsync=off", "full_page_writes=off"]
        self._server = self._run("postgres", "-D", "data", *(f"--{setting}" for setting in settings))
        while not self._is_ready():
            if self._server.poll() is not None:
                raise RuntimeError(f"PostgreSQL did not start: {self.log()}")
            time.sleep(0.01)

    def stop(self, *, crashes: bool = False) -> None:
        """If it `crashes`, it writes nothing more, and recovers at its next start."""
        if self._server is not None:
            self._server.send_signal(signal.SIGQUIT if crashes else signal.SIGINT)
            self._server.wait()
            self._server = None

    def log(self) -> str:
        return (self._folder / "log").read_text(errors="replace")

    def _is_ready(self) -> bool:
        try:
            lines = (self._folder / "data" / "postmaster.pid").read_text().splitlines()
        except FileNotFoundError:
            return False
        return self._server is not None and lines[:1] == [str(self._server.pid)] and lines[-1].strip() == "ready"

    # Hashing the password for each session would take longer than most tests do.
    def _make(self) -> None:
        (self._folder / "password").write_text(self.password)
        os.chown(self._folder / "password", self._user.pw_uid, -1)
        options = ["--username=game", "--pwfile=password", "--auth=md5", "--no-locale", "--encoding=UTF8", "--no-sync"]
        if self._run("initdb", *options, "data").wait() != 0:
            raise RuntimeError(f"PostgreSQL's initdb has failed: {self.log()}")
        schemas = f"DO $$ BEGIN FOR n IN 0..{SCHEMA_COUNT - 1} LOOP EXECUTE 'CREATE SCHEMA s' || n; END LOOP; END $$\n"
        self._run("postgres", "--single", "-F", "-D", "data", "postgres").communicate(schemas.encode())

    # Without this process's environment, which may preload a sanitizer.
    def _run(self, program: str, *arguments: str) -> subprocess.Popen[bytes]:
        as_root = os.geteuid() == 0
        with (self._folder / "log").open("ab") as log:
            return subprocess.Popen(
                [self._programs / program, *arguments],
                cwd=self._folder,
                env={"PATH": os.defpath},
                stdin=subprocess.PIPE if "--single" in arguments else subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                user=self._user.pw_uid if as_root else None,
                group=self._user.pw_gid if as_root else None,
                extra_groups=[] if as_root else None,
            )


def main(arguments: list[str]) -> int:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    durable = arguments[0] == "--durable"
    with Postgres(durable=durable) as database:
        return subprocess.call(arguments[durable:], env={**os.environ, "OWSTREAM_POSTGRES": database.url})


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
