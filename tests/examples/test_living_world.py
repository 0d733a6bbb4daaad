import re
import struct

from project import built, run


def play(folder, name, *options, status=0):
    """Each line's season, plants and digest."""
    program = built("OWSTREAM_LIVING_WORLD")
    done = run(program, folder / f"{name}.save", folder / f"{name}.bmp", "--reach", "1", *options, status=status)
    return done.stderr or re.findall(r"season (\d+), (\d+) plants, digest (\w+)", done.stdout)


def test_plants_grow_and_are_as_they_were_after_leaving_or_a_restart(tmp_path):
    arrived, walked, came_back = play(tmp_path, "first", "--seed", "1", "--seasons", "12", "--threads", "1")
    assert int(walked[1]) > int(arrived[1]) > 0
    assert came_back == walked
    restarted, later, _ = play(tmp_path, "first", "--seasons", "8", "--threads", "1")
    assert restarted == walked

    assert play(tmp_path, "second", "--seed", "1", "--seasons", "20", "--threads", "3")[1] == later
    picture = (tmp_path / "second.bmp").read_bytes()
    assert picture == (tmp_path / "first.bmp").read_bytes()
    assert struct.unpack_from("<2sI12xii", picture) == (b"BM", len(picture), 96, -96)
    assert len({picture[at : at + 3] for at in range(54, len(picture), 3)}) > 5

    assert "with the seed 1, not 2" in play(tmp_path, "first", "--seed", "2", status=1)
