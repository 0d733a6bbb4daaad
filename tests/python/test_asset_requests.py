"""Assets that are nice to have."""

import random

import pytest
from stage import DELIVERIES, EXACT, Stage
from worlds import CELL, window

import owstream
from owstream import ASSET_LAYER, EventKind, Key, PackWriter, SimulatedClock, World

COUNT, SIZE = 200, 128 << 10


@pytest.fixture(scope="module")
def museum(tmp_path_factory):
    """A long road, whose cell (-9, 0) needs "mip 0". "statue" needs "marble"."""
    path, generator = tmp_path_factory.mktemp("worlds") / "museum.ows", random.Random(0)
    with PackWriter(path, compression=0) as pack:
        pack.add_layer("collision", (CELL, CELL))
        for key in (Key(x, y) for x in range(-10, 60) for y in range(-4, 5)):
            pack.add_chunk(key, generator.randbytes(2000), assets=["mip 0"] if key == Key(-9, 0) else [])
        for number in range(COUNT):
            pack.add_asset(f"mip {number}", generator.randbytes(SIZE), costs={"video": 100})
        pack.add_asset("marble", b"pixels", costs={"video": 100})
        pack.add_asset("statue", b"triangles", assets=["marble"], costs={"video": 100})
    return path


def mips(numbers):
    return {f"mip {number}" for number in numbers}


def request_by_number(world, count):
    """The higher the number, the higher the priority."""
    order = random.Random(1).sample(range(count), count)
    return {number: world.request_asset(f"mip {number}", number - 100) for number in order}


def late_frames(museum, ask):
    """The disk takes 40 reads a second."""
    with Stage(museum, latency_s=0.1, max_requests=4) as world:
        player, late = world.add_observer((5, 5), 30, required_radius=10), 0
        player.wait(on_frame=world.on_frame)
        for number in random.Random(1).sample(range(COUNT), COUNT):
            ask(world, f"mip {number}")
        for frame in range(900):
            player.move(5 + frame / 2, 5)
            world.play()
            late += not player.ready
        world.rest()
        assert set(world.assets) == mips(range(COUNT))
        return late


def test_many_large_requests_never_make_required_chunks_late(museum):
    assert late_frames(museum, lambda world, name: world.request_asset(name, 100)) == 0
    assert late_frames(museum, World.acquire_asset) > 0


def test_requests_load_after_the_windows_and_by_priority(museum):
    with Stage(museum, latency_s=0.02, max_requests=1) as world:
        player = world.add_observer((5, 5), 0, required_radius=0, priority=-100)
        world.rest()
        request_by_number(world, 40)
        player.change(radius=30)
        world.rest()
        names = [event.name for event in world.heard(EventKind.LOAD, EventKind.ASSET_LOAD)]
        assert names == [""] * len(window((5, 5), 30)) + [f"mip {number}" for number in reversed(range(40))]


@pytest.mark.parametrize("delivery", DELIVERIES)
@pytest.mark.parametrize("limit", ["pool", "budget"])
def test_a_short_limit_takes_back_the_lowest_and_they_come_again(museum, delivery, limit):
    def make_room_for(count):
        if limit == "pool":
            world.set_pool("video", 100 * count + 50)
        else:
            world.set_budget(SIZE * count + SIZE // 2)
        world.rest()

    with Stage(museum, delivery, write_headroom_bytes=1) as world:
        player = world.add_observer((5, 5), 12)
        requests = request_by_number(world, 20)
        for count in (20, 5, 12, 1, 20):
            make_room_for(count)
            assert set(world.assets) == mips(range(20 - count, 20))
            assert player.ready and not world.heard(EventKind.EVICT)
            assert (requests[0].data is None) == (count < 20)
        make_room_for(3)
        requests[19].release()
        urgent = world.request_asset("mip 2", 100)
        world.rest()
        assert set(world.assets) == mips([2, 17, 18])
        urgent.release()
        world.rest()
        assert set(world.assets) == mips([16, 17, 18])


@pytest.mark.parametrize("frames_before", [0, 1, 4, 60])
@pytest.mark.parametrize("uploads", [False, True])
def test_one_that_a_chunk_then_needs_is_not_lost(museum, frames_before, uploads):
    with Stage(museum, latency_s=0.03, **EXACT) as world:
        world.needs = lambda owner: ["mip 0"] if owner == Key(-9, 0) else []
        world.set_rules(ASSET_LAYER, uploads=uploads)
        world.set_pool("video", 350)
        request = world.request_asset("mip 0", -100)
        world.play(frames_before)
        player = world.add_observer((-85, 5), 1)
        for number in range(1, 9):
            world.request_asset(f"mip {number}", number)
        world.rest()
        assert player.ready and set(world.assets) == mips([0, 7, 8])
        world.log.clear()
        request.release()
        world.set_pool("video", 150)
        world.rest()
        assert player.ready and set(world.assets) == mips([0])
        assert {event.name for event in world.log} == mips([7, 8])
        player.remove()
        world.rest()
        assert set(world.assets) == mips([8])


def test_a_request_brings_what_it_needs_and_gives_that_back_too(museum):
    with Stage(museum) as world:
        world.needs = lambda owner: ["marble"] if owner == "statue" else []
        world.set_pool("video", 250)
        with world.request_asset("statue") as statue:
            world.rest()
            assert statue.data == b"triangles"
            with world.request_asset("mip 1", 1), world.request_asset("mip 2", 1):
                world.rest()
                assert set(world.assets) == mips([1, 2])
            world.rest()
            assert set(world.assets) == {"marble", "statue"}
        world.rest()
        assert not world.assets


def test_a_request_that_cannot_fit_holds_up_no_observer(museum, clock):
    with World(museum, clock=clock, budget_bytes=SIZE // 2) as world:
        request = world.request_asset("mip 1", 100)
        world.add_observer((5, 5), 12).wait(5)
        assert request.data is None


def test_refusals(museum):
    with World(museum, clock=SimulatedClock()) as world:
        with pytest.raises(owstream.AbsentError):
            world.request_asset("mip 200")
        for priority in (-101, 101):
            with pytest.raises(owstream.ArgumentError, match="priority"):
                world.request_asset("mip 0", priority)
        assert world.update() == []
