"""Real caches in front of the origin, as a CDN has them: nginx with its slice module, and Varnish."""

import contextlib
import subprocess
from pathlib import Path

import pytest
from games import Game, files_of
from servers import PLAIN_ENVIRONMENT, Reply, find_server, free_port, wait_for_port

FAR = (70, 70)
NAMES = ["world.ows", "folder/"]
SLICE_BYTES = 65536


@contextlib.contextmanager
def running_varnish(folder, origin):
    program, port = find_server("varnishd", "varnish"), free_port()
    libraries = ":".join(str(path.parent) for path in program.parent.parent.glob("lib/*/libjemalloc.so.2"))
    # It has no management port, starts few threads, and compiles its configuration without optimising.
    command = [program, "-F", "-j", "none", "-n", folder, "-T", "none", "-s", "malloc,32m"]
    command += ["-a", f"127.0.0.1:{port}", "-b", origin.host]
    for setting in ("vsl_space=1m", "thread_pools=1", "thread_pool_min=50", "cc_command=cc -w -fpic -shared -o %o %s"):
        command += ["-p", setting]
    with subprocess.Popen(command, env={**PLAIN_ENVIRONMENT, "LD_LIBRARY_PATH": libraries}) as process:
        try:
            wait_for_port(process, port)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


@pytest.fixture
def origin(mock, versions, sliced):
    return mock({"/world.ows": versions[0], **files_of(sliced[0], "/folder")})


def play(url, **http):
    with Game(url, **http) as game:
        game.reach((0, 0))
        game.reach(FAR)
    assert game.failures == []


def test_nginx_fetches_only_the_slices_that_players_need_and_each_once(origin, nginx, tmp_path):
    directives = f"""location / {{
        slice {SLICE_BYTES}; proxy_set_header Range $slice_range; proxy_pass http://{origin.host};
        proxy_cache edge; proxy_cache_key $uri$slice_range; proxy_cache_valid 200 206 1h;
    }}"""
    edge = nginx(tmp_path, directives, http_directives="proxy_cache_path edge keys_zone=edge:1m;")
    for name in NAMES:
        play(f"{edge.url}/{name}")
        fetched = set(origin.take_ranges())
        assert all(int(span.removeprefix("bytes=").partition("-")[0]) % SLICE_BYTES == 0 for span in fetched)
        assert 0 < len(fetched) * SLICE_BYTES < len(origin.content["/world.ows"])
        play(f"{edge.url}/{name}")
        assert origin.log == []


def without_a_length(reply):
    """Varnish cannot answer a range until it has all of such a file."""
    chunked = b"%x\r\n%b\r\n0\r\n\r\n" % (len(reply.body), reply.body)
    headers = {**reply.headers, "Content-Length": None, "Transfer-Encoding": "chunked"}
    return Reply(200, headers, chunked, drip=(len(chunked) // 2 + 1, 0.1))


def test_varnish_serves_a_world_from_cold_and_fetches_each_file_once(origin, versions):
    origin.content["/streamed.ows"] = versions[0]
    origin.fault = lambda asked, reply: without_a_length(reply) if "streamed" in asked.target else reply
    with running_varnish(Path("varnish").absolute(), origin) as edge:
        for name in [*NAMES, "streamed.ows"]:
            play(f"{edge}/{name}", cache="cache")
            play(f"{edge}/{name}", cache="cache")
            play(f"{edge}/{name}")
    targets = [asked.target for asked in origin.log]
    assert len(set(targets)) == len(targets) > 3
