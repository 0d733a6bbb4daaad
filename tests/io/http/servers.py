"""Real nginx, and a mock for the faults that it will not make. Both listen on 127.0.0.1 alone."""

import contextlib
import http.server
import json
import os
import re
import shutil
import socket
import subprocess
import threading
import time
import zlib
from pathlib import Path
from typing import NamedTuple

import pytest

# Without a sanitizer's runtime, which is for this project's code.
PLAIN_ENVIRONMENT = {"PATH": os.environ["PATH"]}


def age(folder):
    """Makes files look published a while ago, as they are on a real server."""
    for path in folder.rglob("*"):
        os.utime(path, (time.time() - 3600,) * 2)
    return folder


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, timeout_s=60):
    deadline = time.monotonic() + timeout_s
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def wait_for_port(process, port):
    def is_open():
        assert process.poll() is None, "The server did not start."
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    wait_until(is_open)


class Nginx:
    def __init__(self, folder, root, directives, tls=None):
        cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
        places = [os.environ["PATH"], "/usr/sbin", str(cache / "owstream/nginx/usr/sbin")]
        self.program = shutil.which("nginx", path=os.pathsep.join(places))
        if self.program is None:
            pytest.skip("nginx is absent. `tools/dev test` fetches it.")
        self.folder, self.port = folder, free_port()
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        folder.mkdir()
        temporary = "".join(f"{kind}_temp_path tmp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        keys = f"ssl_certificate {tls[0]}; ssl_certificate_key {tls[1]};" if tls else ""
        (folder / "nginx.conf").write_text(f"""
            daemon off; master_process off; pid nginx.pid; error_log stderr crit; events {{}}
            http {{
                {temporary}
                log_format lines escape=json '{{"uri":"$request_uri","range":"$http_range","status":"$status",'
                    '"bytes":$bytes_sent,"asked":$request_length,"connection":$connection,"protocol":"$server_protocol"}}';
                access_log access.log lines;
                server {{ listen 127.0.0.1:{self.port} {"ssl http2" if tls else ""}; {keys} root {root}; {directives} }}
            }}""")
        self.taken = 0
        self.start()

    def start(self):
        self.process = subprocess.Popen([self.program, "-p", self.folder, "-c", "nginx.conf"], env=PLAIN_ENVIRONMENT)
        wait_for_port(self.process, self.port)

    def stop(self):
        self.process.kill()
        self.process.wait()

    def count(self):
        return (self.folder / "access.log").read_text().count("\n")

    def take_log(self):
        """The requests since the last call. It restarts nginx gently, since a line is written after its response."""
        self.process.terminate()
        self.process.wait()
        self.start()
        lines = (self.folder / "access.log").read_text().splitlines()
        fresh, self.taken = lines[self.taken :], len(lines)
        return [json.loads(line) for line in fresh]


class Asked(NamedTuple):
    target: str
    headers: dict
    time_s: float


class Reply(NamedTuple):
    status: int
    headers: dict
    body: bytes = b""
    sent: int | None = None  # The connection breaks after this much of the body.


class Mock:
    """Serves `content` at any path. `fault(asked, reply)` may return another reply, or None to send nothing."""

    def __init__(self, content):
        self.content, self.log = content, []
        self.fault = lambda asked, reply: reply
        self.stopped = threading.Event()
        mock = self

        class Handler(http.server.BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def handle(self):
                with contextlib.suppress(ConnectionError):
                    super().handle()

            def do_GET(self):
                asked = Asked(
                    self.path, {name.lower(): value for name, value in self.headers.items()}, time.monotonic()
                )
                mock.log.append(asked)
                reply = mock.fault(asked, mock.proper_reply(asked))
                self.close_connection = reply is None or reply.sent is not None
                if reply is None:
                    mock.stopped.wait()
                    return
                self.send_response(reply.status)
                for name, value in {"Content-Length": len(reply.body), **reply.headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(reply.body[: reply.sent])

            def log_message(self, *_):
                pass

        class Server(http.server.ThreadingHTTPServer):
            request_queue_size = 128

        self.server = Server(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self.server.server_port}"
        self.url = f"http://{self.host}/world.ows"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def proper_reply(self, asked):
        content = self.content
        headers = {"ETag": f'"{zlib.crc32(content)}"'}
        if asked.headers.get("if-none-match") == headers["ETag"]:
            return Reply(304, headers)
        if "range" not in asked.headers:
            return Reply(200, headers, content)
        first, last = map(int, re.fullmatch(r"bytes=(\d+)-(\d+)", asked.headers["range"]).groups())
        body = content[first : last + 1]
        if not body:
            return Reply(416, {"Content-Range": f"bytes */{len(content)}"})
        return Reply(206, {**headers, "Content-Range": f"bytes {first}-{first + len(body) - 1}/{len(content)}"}, body)

    def fail_next(self, count, fault):
        turns = iter(range(count))
        self.fault = lambda asked, reply: reply if next(turns, None) is None else fault(reply)

    def take_ranges(self):
        log, self.log = self.log, []
        return [asked.headers["range"] for asked in log if "range" in asked.headers]

    def stop(self):
        self.stopped.set()
        self.server.shutdown()
        self.server.server_close()
