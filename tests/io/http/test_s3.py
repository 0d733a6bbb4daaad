"""A private object in a real S3-compatible store, by a signed URL. `tools/dev s3` runs this."""

import contextlib
import hashlib
import hmac
import os
import secrets
import socket
import subprocess
import time
import urllib.error
import urllib.parse
import urllib.request

import pytest
from cli import owstream, refusal
from project import built, run
from replays import WALK, replay, write_path
from servers import free_port, wait_for_port, wait_until


class Store:
    def __init__(self):
        self.port, self.secret = free_port(), secrets.token_hex(16)
        self.host = f"127.0.0.1:{self.port}"

    def sign(self, method, path, age_s=0):
        """A URL that is good for ten minutes, by Signature Version 4."""
        now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime(time.time() - age_s))
        scope = [now[:8], "us-east-1", "s3", "aws4_request"]
        query = urllib.parse.urlencode(
            {
                "X-Amz-Algorithm": "AWS4-HMAC-SHA256",
                "X-Amz-Credential": "/".join(["tester", *scope]),
                "X-Amz-Date": now,
                "X-Amz-Expires": 600,
                "X-Amz-SignedHeaders": "host",
            }
        )
        request = f"{method}\n{path}\n{query}\nhost:{self.host}\n\nhost\nUNSIGNED-PAYLOAD"
        text = "\n".join(["AWS4-HMAC-SHA256", now, "/".join(scope), hashlib.sha256(request.encode()).hexdigest()])
        key = f"AWS4{self.secret}".encode()
        for part in [*scope, text]:
            key = hmac.digest(key, part.encode(), "sha256")
        return f"http://{self.host}{path}?{query}&X-Amz-Signature={key.hex()}"

    def put(self, path, content=b""):
        """Returns False while the server is still starting."""
        headers = {"Content-Type": "application/octet-stream"}
        try:
            with urllib.request.urlopen(urllib.request.Request(self.sign("PUT", path), content, headers, method="PUT")):
                return True
        except urllib.error.HTTPError as error:
            if error.code != 503:
                raise
            return False


@pytest.fixture
def store(tmp_path):
    store = Store()
    settings = {
        "PATH": os.environ["PATH"],
        "HOME": str(tmp_path),
        "MINIO_ROOT_USER": "tester",
        "MINIO_ROOT_PASSWORD": store.secret,
        "MINIO_BROWSER": "off",
        "MINIO_UPDATE": "off",
        "MINIO_CALLHOME_ENABLE": "off",
    }
    addresses = ["--address", store.host, "--console-address", f"127.0.0.1:{free_port()}"]
    # MinIO would listen on ::1 too, and has no option against it. It does without an address that is taken.
    taken = contextlib.ExitStack()
    with contextlib.suppress(OSError):
        taken.enter_context(socket.socket(socket.AF_INET6)).bind(("::1", store.port))
    store.process = subprocess.Popen([built("OWSTREAM_MINIO"), "server", "--quiet", *addresses, "data"], env=settings)
    try:
        wait_for_port(store.process, store.port)
        wait_until(lambda: store.put("/worlds"))
        listed = run("ss", "--listening", "--tcp", "--udp", "--numeric", "--processes").stdout.splitlines()
        assert {line.split()[4] for line in listed if f"pid={store.process.pid}," in line} == {store.host}
        yield store
    finally:
        taken.close()
        store.process.kill()
        store.process.wait()


def test_a_private_pack_streams_by_a_signed_url(site, store):
    pack, path = site / "flat/world.ows", "/worlds/world.ows"
    assert store.put(path, pack.read_bytes())
    options = [write_path(WALK), "--radius", 25]
    result, expected = replay(pack, *options)
    assert replay(store.sign("GET", path), *options)[1] == expected
    assert "is sound: 320 chunks" in owstream("verify", store.sign("GET", path), "--cache", "cache").stdout
    assert replay(store.sign("GET", path, age_s=5), *options, "--cache", "cache")[0]["loads"] == result["loads"]

    assert "answered 403" in refusal("info", f"http://{store.host}{path}")
    expired = refusal("info", store.sign("GET", path, age_s=700), "--cache", "cache")
    assert "answered 403" in expired
    assert "X-Amz" not in expired

    store.process.kill()
    store.process.wait()
    assert replay(store.sign("GET", path, age_s=9), *options, "--cache", "cache")[0]["loads"] == result["loads"]
    print(f"\nThe store gave the same {len(expected)} events as the file, {result['loads']} of them loads.")
