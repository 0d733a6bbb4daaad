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
from project import run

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


def find_server(program, package):
    """It is installed, or else `tools/dev` has unpacked it."""
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    places = [os.environ["PATH"], "/usr/sbin", str(cache / "owstream" / package / "usr/sbin")]
    found = shutil.which(program, path=os.pathsep.join(places))
    if found is None:
        pytest.skip(f"{package} is absent. `tools/dev test` fetches it.")
    return Path(found)


def certificate(name, address):
    files = Path(f"{name}.pem").absolute(), Path(f"{name}.key").absolute()
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", files[1]]
    subject = ["-subj", f"/CN={name}", "-addext", f"subjectAltName={address}"]
    run("openssl", "req", "-x509", *key, *subject, "-out", files[0], env=PLAIN_ENVIRONMENT)
    return files


class Nginx:
    def __init__(self, folder, root, directives, tls=None, http_directives=""):
        self.program = find_server("nginx", "nginx")
        self.folder, self.port = folder, free_port()
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        folder.mkdir()
        temporary = "".join(f"{kind}_temp_path tmp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        keys = f"ssl_certificate {tls[0]}; ssl_certificate_key {tls[1]};" if tls else ""
        (folder / "nginx.conf").write_text(f"""
            daemon off; master_process off; pid nginx.pid; error_log stderr crit; events {{}}
            http {{
                {temporary} {http_directives}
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
    connection: int  # The client's port.


class Reply(NamedTuple):
    status: int
    headers: dict
    body: bytes = b""
    sent: int | None = None  # The connection breaks after this much of the body.
    drip: tuple[int, float] | None = None  # The body goes in pieces of this size, each with this pause after it.


class MockHandler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        mock = self.server.mock
        headers = {name.lower(): value for name, value in self.headers.items()}
        asked = Asked(self.path, headers, time.monotonic(), self.client_address[1])
        mock.log.append(asked)
        reply = mock.fault(asked, mock.proper_reply(asked))
        self.close_connection = reply is None or reply.sent is not None
        if reply is None:
            mock.stopped.wait()
            return
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(reply.body), **reply.headers}.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        body = reply.body[: reply.sent]
        size, pause_s = reply.drip or (len(body) + 1, 0)
        for start in range(0, len(body), size):
            self.wfile.write(body[start : start + size])
            if mock.stopped.wait(pause_s):
                return

    def do_CONNECT(self):
        self.do_GET()

    def log_message(self, *_):
        pass


class MockServer(http.server.ThreadingHTTPServer):
    request_queue_size = 128


class Mock:
    """Serves `content` at any path, or if that is a dict, each of its files at its own.

    `fault(asked, reply)` may return another reply, or None to send nothing.
    """

    def __init__(self, content):
        self.content, self.log = content, []
        self.mend()
        self.stopped = threading.Event()
        self.server = MockServer(("127.0.0.1", 0), MockHandler)
        self.server.mock = self
        self.port = self.server.server_port
        self.host = f"127.0.0.1:{self.port}"
        self.url = f"http://{self.host}/world.ows"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def mend(self):
        self.fault = lambda asked, reply: reply

    def proper_reply(self, asked):
        content = self.content
        if isinstance(content, dict) and (content := content.get(asked.target.partition("?")[0])) is None:
            return Reply(404, {})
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
