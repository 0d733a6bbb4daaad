"""The command line against real nginx."""

import base64
import hashlib
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from cli import as_json, cat, command, json_lines, owstream, refusal
from replays import WALK, replay, window, write_path
from servers import certificate, wait_until

WORLDS = ["flat/world.ows", "sliced/world.ows"]


def loaded(events):
    assert {event["event"] for event in events} <= {"load", "evict"}
    return {(*event["cell"][:2], event["size"]) for event in events if event["event"] == "load"}


@pytest.mark.parametrize("name", WORLDS)
def test_a_replay_is_that_of_the_file_and_with_the_cache_needs_no_range_and_then_no_server(site, nginx, name):
    server = nginx(site)
    options = [write_path(WALK), "--radius", 25]
    _, expected = replay(site / name, *options)
    assert len(loaded(expected)) > 100
    assert replay(f"{server.url}/{name}", *options)[1] == expected
    log = server.take_log()
    assert len({request["connection"] for request in log}) < len(log) / 8

    cached = [f"{server.url}/{name}", *options, "--cache", "a/new/folder"]
    assert loaded(replay(*cached)[1]) == loaded(expected)
    assert any(request["range"] for request in server.take_log())
    assert loaded(replay(*cached)[1]) == loaded(expected)
    assert {(request["range"], request["status"]) for request in server.take_log()} == {("", "304")}
    server.stop()
    assert loaded(replay(*cached)[1]) == loaded(expected)


def test_a_replay_in_real_time_survives_a_restart(site, nginx):
    server = nginx(site)
    # It ends with a long stand, so the last window comes however slow the machine is.
    path = write_path([(0, -70, -60), (2, 60, 70), (5, 60, 70)])
    options = ["--radius", 25, "--device", "real", "--no-prefetch", "--events", "events.jsonl"]
    with subprocess.Popen(command("replay", f"{server.url}/flat/world.ows", path, *options)) as process:
        wait_until(lambda: server.count() > 15)
        server.stop()
        time.sleep(0.5)
        before = server.count()
        server.start()
    assert process.returncode == 0
    assert server.count() > before
    assert {cell[:2] for cell in loaded(json_lines(Path("events.jsonl").read_text()))} >= window((60, 70), 25)


@pytest.mark.parametrize("name", [*WORLDS, "sliced/world.ows/", "sliced/world.ows/index.ows"])
def test_the_commands_take_urls(site, nginx, name):
    url = f"{nginx(site, 'autoindex on;').url}/{name}"
    assert as_json("info", url) == as_json("info", site / name)
    assert cat(url, (-3, 4)) == (site / "flat/in/-3_4").read_bytes()
    assert "is sound: 320 chunks" in owstream("verify", url, "--cache", "cache").stdout
    assert owstream("dump", url).stdout == owstream("dump", site / name).stdout


def test_tune_and_patches_take_urls(site, nginx):
    url, options = f"{nginx(site).url}/flat/world.ows", [write_path(WALK), "--radius", 15, "--duration", 0.2]
    assert as_json("tune", url, *options) == as_json("tune", site / "flat/world.ows", *options)
    assert cat(site / "sliced/world.ows", (-3, 4), "--patch", url) == (site / "flat/in/-3_4").read_bytes()


def test_a_url_may_hold_spaces_and_letters_outside_ascii(site, nginx, tmp_path):
    shutil.copy(site / "flat/world.ows", "größe 1.ows")
    assert as_json("info", f"{nginx(tmp_path).url}/größe 1.ows#part")["chunks"] == 320


def test_a_report_fetches_nothing(site, nginx):
    server = nginx(site)
    fetched = []
    for options in ([], ["--report", "report.html"]):
        owstream("replay", f"{server.url}/sliced/world.ows", write_path([(0, 5, 5)]), "--radius", 5, *options)
        fetched.append({(request["uri"], request["range"]) for request in server.take_log()})
    assert fetched[0] == fetched[1] != set()


def test_reading_a_whole_world_takes_few_requests(site, nginx):
    server = nginx(site)
    owstream("verify", f"{server.url}/flat/world.ows")
    assert len(server.take_log()) <= 10


def test_what_is_no_pack_is_named(site, nginx, tmp_path):
    Path("page.html").write_text("<html>Welcome</html>")
    Path("empty.ows").write_text("")
    url = nginx(tmp_path).url
    assert f'There is no pack at "{url}/none.ows": the server answered 404' in refusal("info", f"{url}/none.ows")
    assert "is not an owstream pack" in owstream("info", f"{url}/page.html", status=1).stderr
    assert "it is empty" in owstream("info", f"{url}/empty.ows", status=1).stderr


@pytest.mark.parametrize("name", WORLDS)
def test_a_server_without_ranges_is_refused(site, nginx, name):
    url = f"{nginx(site, 'max_ranges 0;').url}/{name}"
    assert "the server ignores ranges" in refusal("info", url)


def test_verify_names_a_missing_slice_and_a_cut_one_and_the_cache_lets_them_be_mended(site, nginx, tmp_path):
    folder = shutil.copytree(site / "sliced/world.ows", tmp_path / "world")
    missing, cut = sorted(folder.glob("slice_0_0_*"))[:2]
    missing.unlink()
    cut.write_bytes(cut.read_bytes()[:10000])
    arguments = ["verify", f"{nginx(tmp_path).url}/world/", "--cache", "cache"]
    report = owstream(*arguments, status=1).stdout
    assert f'{missing.name}": the server answered 404' in report
    assert f'{cut.name}", byte' in report
    shutil.copytree(site / "sliced/world.ows", folder, dirs_exist_ok=True)
    assert "is sound" in owstream(*arguments).stdout


def test_a_signature_goes_with_every_slice_and_nowhere_else(site, nginx):
    server = nginx(
        site,
        """secure_link $arg_md5,$arg_expires; secure_link_md5 "$secure_link_expires key";
           if ($secure_link != 1) { return 403; } if ($http_x_player != SECRET) { return 401; }""",
    )

    def signed(expires):
        digest = base64.urlsafe_b64encode(hashlib.md5(f"{expires} key".encode()).digest()).decode().rstrip("=")
        return (
            f"http://me:SECRET@127.0.0.1:{server.port}/sliced/world.ows?md5={digest}&expires={expires}&token=SECRET%2F"
        )

    url, options = signed(4_000_000_000), ["--header", "X-Player: SECRET", "--cache", "out/cache"]
    Path("out").mkdir()
    outputs = ["--report", "out/report.html", "--trace", "out/trace.json", "--events", "out/events.jsonl"]
    processes = [owstream("replay", url, write_path(WALK), *options, *outputs), owstream("verify", url, *options)]
    log = server.take_log()
    assert all(request["uri"].endswith(url[url.index("?") :]) for request in log)
    assert sum("/slice_" in request["uri"] for request in log) > 20

    processes += [
        owstream("info", url, status=2),
        owstream("info", signed(1), *options, status=2),
        owstream("cat", url, *options, "--layer", "none", "--cell", "0,0", status=2),
        owstream("info", url, "--heder", "X-Player: SECRET", url, status=2),
        owstream("info", url, "--header", "X-Player SECRET", status=2),
        owstream("info", url.replace(str(server.port), "port"), status=2),
        owstream("info", url.replace("http", "s3"), status=2),
        owstream("path", url, status=2),
        owstream("pack", url, "-o", "none.ows", status=2),
        owstream(url, status=2),
    ]
    assert "answered 401" in processes[2].stderr
    assert "answered 403" in processes[3].stderr
    assert [process for process in processes if "SECRET" in process.stdout + process.stderr] == []
    written = [path for path in Path("out").rglob("*") if path.is_file()]
    assert [path for path in written if b"SECRET" in bytes(path) + path.read_bytes()] == []

    # Offline, the cache knows the world under a new signature, but not under a query that may mean another world.
    server.stop()
    assert as_json("info", signed(4_000_000_001), *options)["chunks"] == 320
    assert "no connection" in refusal("info", f"{url}&edition=2", *options, "--timeout", "100ms")


def test_certificates_are_verified(site, nginx, mock):
    own, other = certificate("own", "IP:127.0.0.1"), certificate("other", "DNS:other.invalid")
    plain = mock(b"")
    server = nginx(site, f"location /moved {{ return 302 {plain.url}; }}", tls=own)
    url = f"{server.url}/flat/world.ows"
    owstream("replay", url, write_path(WALK), "--ca-file", own[0], "--device", "real", "--duration", 0.1)
    log = server.take_log()
    assert {request["protocol"] for request in log} == {"HTTP/2.0"}
    assert len({request["connection"] for request in log}) <= 2

    assert "certificate is not trusted" in refusal("info", url)
    assert "certificate is not trusted" in refusal("info", url, "--ca-file", other[0])
    misnamed = f"{nginx(site, tls=other).url}/flat/world.ows"
    assert "certificate is not trusted" in refusal("info", misnamed, "--ca-file", other[0])
    assert 'There is no CA file "none.pem"' in refusal("info", url, "--ca-file", "none.pem")
    assert "holds no certificate" in refusal("info", url, "--ca-file", "walk.csv")
    assert server.take_log() == []
    assert "from https to http" in refusal("info", f"{server.url}/moved", "--ca-file", own[0])
    assert plain.log == []
