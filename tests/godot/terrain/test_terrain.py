"""Terrain in Godot, against the generated heights that were packed, and against the physics engines."""

import json
from typing import Any

import numpy as np
import pytest

import owstream

WHOLE_MAP = {"radius": 5000, "required_radius": 4000}
ENGINES = ["GodotPhysics3D", "Jolt Physics"]


def rough(rows: int, columns: int, low: float, high: float, dtype: str = "<u2") -> np.ndarray:
    return np.random.default_rng(1).uniform(low, high, (rows, columns)).astype(dtype)


def pack(project: Any, samples: np.ndarray, *options: str, cell: str = "8,0,8") -> None:
    samples.tofile(project.path / "ground.raw")
    rows, columns = samples.shape
    kind = f"{samples.dtype.kind}{8 * samples.itemsize}"
    shape = ["--raw-size", f"{columns}x{rows}", "--raw-type", kind, "--byte-order", "little", "--cell-size", cell]
    project.owstream("pack", "ground.raw", "-o", "terrain.ows", *shape, *options)


def use_engine(project: Any, engine: str) -> None:
    with (project.path / "project.godot").open("a") as settings:
        settings.write(f'\n[physics]\n\n3d/physics_engine="{engine}"\n')


def ground_triangles(survey: dict[str, Any]) -> np.ndarray:
    """The triangles that are not upright, as corners of x, y, z, normal, UV and UV2. All must face up."""
    corners = np.concatenate([np.array(mesh["vertices"])[mesh["indices"]] for mesh in survey["meshes"]])
    triangles = corners.reshape(-1, 3, 10)
    assert (area(triangles) >= 0).all()
    return triangles[area(triangles) > 0]


def area(triangles: np.ndarray) -> np.ndarray:
    """As seen from above. It is positive for a triangle that is clockwise, which is Godot's front."""
    one, other = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    return (one[:, 0] * other[:, 2] - one[:, 2] * other[:, 0]) / 2


def sample_numbers(corners: np.ndarray, origin: tuple = (0, 0), spacing: tuple = (1, 1)) -> tuple:
    """The row and column at which each corner lies."""
    exact = (corners[..., [0, 2]] - origin) / spacing
    whole = np.rint(exact).astype(int)
    assert np.abs(exact - whole).max() < 1e-3
    return whole[..., 1], whole[..., 0]


def between_samples(heights: np.ndarray, column: float, row: float) -> float:
    i, j = int(column), int(row)
    u, v = column - i, row - j
    if u + v <= 1:
        return heights[j, i] * (1 - u - v) + heights[j, i + 1] * u + heights[j + 1, i] * v
    return heights[j + 1, i + 1] * (u + v - 1) + heights[j, i + 1] * (1 - v) + heights[j + 1, i] * (1 - u)


@pytest.mark.parametrize("dtype", ["u1", "i1", "<u2", "<i2", "<u4", "<i4", "<f4"])
def test_every_type_of_sample_stands_at_its_height_and_place(project: Any, dtype: str) -> None:
    low, high = (-500, 500) if dtype == "<f4" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    samples = rough(21, 30, low, high, dtype)
    scale = 50 / (high - low)
    place = ["--metres-per-sample", "2,3", "--offset", "-21.5,7,40.25"]
    pack(project, samples, *place, "--height-scale", f"{scale:.17f}", "--height-offset", "-12", cell="8,0,6")
    triangles = ground_triangles(project.run("terrain/survey.gd", at=[0, 0, 60], observer=WHOLE_MAP))
    rows, columns = sample_numbers(triangles, (-21.5, 40.25), (2, 3))
    assert triangles[..., 1] == pytest.approx(7 - 12 + scale * samples[rows, columns].astype(float), abs=1e-3)
    assert len(triangles) == 2 * 20 * 29
    assert area(triangles).sum() == pytest.approx(20 * 3 * 29 * 2)
    uvs = np.stack([columns / 29, rows / 20, columns * 2, rows * 3], axis=-1)
    assert triangles[..., 6:] == pytest.approx(uvs, abs=1e-5)


def test_normals_are_those_of_the_whole_map_also_where_chunks_meet(project: Any) -> None:
    samples = rough(33, 38, 0, 9)
    pack(project, samples, "--metres-per-sample", "2,3")
    triangles = ground_triangles(project.run("terrain/survey.gd", at=[30, 0, 30], observer=WHOLE_MAP))
    rise_z, rise_x = np.gradient(samples.astype(float), 3, 2)
    normals = np.stack([-rise_x, np.ones_like(rise_x), -rise_z], axis=-1)
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    assert triangles[..., 3:6] == pytest.approx(normals[sample_numbers(triangles, spacing=(2, 3))], abs=1e-3)


def test_coarse_levels_reach_the_edges_of_a_map_that_is_off_the_grid(project: Any) -> None:
    samples = rough(150, 203, 0, 40)
    pack(project, samples, "--offset", "-37,0,-11")
    survey = project.run("terrain/survey.gd", at=[0, 0, 0], observer={"radius": 20, "required_radius": 10})
    triangles = ground_triangles(survey)
    assert triangles[..., 1] == pytest.approx(samples[sample_numbers(triangles, (-37, -11))])
    assert area(triangles).sum() == pytest.approx(149 * 202)
    assert area(triangles).min() == 0.5 and area(triangles).max() >= 8


@pytest.mark.parametrize("overlap", [0, 1])
def test_a_missing_tile_is_a_gap_and_the_others_join(project: Any, overlap: int) -> None:
    side, pitch = 13, 13 - overlap
    samples = rough(pitch + side, pitch + side, 100, 200)
    present = np.zeros(samples.shape, bool)
    (project.path / "tiles").mkdir()
    for x, y in [(0, 0), (1, 0), (0, 1)]:
        part = np.s_[y * pitch : y * pitch + side, x * pitch : x * pitch + side]
        samples[part].tofile(project.path / "tiles" / f"a_x{x}_y{y}.r16")
        present[part] = True
    shape = ["--raw-size", "13x13", "--tile-overlap", str(overlap), "--tile-rows", "down", "--cell-size", "8,0,8"]
    project.owstream("pack", "tiles", "-o", "terrain.ows", *shape)
    triangles = ground_triangles(project.run("terrain/survey.gd", at=[0, 0, 0], observer=WHOLE_MAP))
    assert triangles[..., 1] == pytest.approx(samples[sample_numbers(triangles)])
    assert len(triangles) == count_whole_triangles(present)


def count_whole_triangles(present: np.ndarray) -> int:
    diagonal = present[:-1, 1:] & present[1:, :-1]
    return int((diagonal & present[:-1, :-1]).sum() + (diagonal & present[1:, 1:]).sum())


@pytest.mark.parametrize(("dtype", "void"), [("<i2", -32768), ("<f4", -9999.9), ("<f4", np.nan)])
def test_voids_are_holes(project: Any, dtype: str, void: float) -> None:
    samples = rough(25, 25, 0, 20, dtype)
    present = rough(25, 25, 0, 10).T > 0
    present[8:17, 8:17] = False
    samples[~present] = void
    pack(project, samples, *([] if np.isnan(void) else ["--void", str(void)]))
    triangles = ground_triangles(project.run("terrain/survey.gd", at=[0, 0, 0], observer=WHOLE_MAP))
    assert present[sample_numbers(triangles)].all()
    assert len(triangles) == count_whole_triangles(present)
    assert np.linalg.norm(triangles[..., 3:6], axis=-1) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("least_radius_cells", [0, 2])
def test_no_ray_passes_between_two_levels(project: Any, least_radius_cells: int) -> None:
    pack(project, rough(129, 129, 0, 30), "--metres-per-sample", "4")
    view = {"collision_enabled": False, "collision_margin": 0, "least_radius_cells": least_radius_cells}
    observer = {"radius": 10, "required_radius": 5, "physics_radius": 0}
    found = project.run("terrain/cracks.gd", at=[210, 0, 240], view=view, observer=observer)
    assert found["steps"] > 100
    assert found["cracks"] == 0


def test_each_point_is_covered_once_in_every_frame_while_levels_swap_and_the_origin_shifts(project: Any) -> None:
    pack(project, rough(257, 257, 0, 30), "--metres-per-sample", "4")
    world = {"floating_origin": True, "origin_distance": 200}
    observer = {"radius": 80, "required_radius": 40}
    found = project.run(
        "terrain/swaps.gd", at=[50, 0, 90], to=[980, 0, 900], width=1024, world=world, observer=observer
    )
    assert found["meshes_seen"] > 2 * found["first_meshes"]
    assert (found["holes"], found["overlaps"], found["nodes_after_closing"]) == (0, 0, 0)


def test_from_high_up_only_coarse_levels_are_shown(project: Any) -> None:
    pack(project, rough(129, 129, 0, 30), "--metres-per-sample", "4")
    observer = {"radius": 80, "required_radius": 40}
    survey = project.run("terrain/survey.gd", at=[256, 500, 256], view={"height_range": [0, 30]}, observer=observer)
    sizes = area(ground_triangles(survey))
    assert sizes.sum() == pytest.approx(512**2)
    assert sizes.min() >= 16**2 / 2


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("spacing", [(4, 4), (4, 5)])
def test_rays_meet_the_source_heights_near_an_observer_and_nothing_far_off(
    project: Any, engine: str, spacing: tuple[int, int]
) -> None:
    use_engine(project, engine)
    heights = rough(100, 100, 0, 6, "<f4")
    heights[10:13, 10:13] = np.nan
    pack(project, heights, "--metres-per-sample", "{},{}".format(*spacing), "--offset", "-10,0,-7")
    near = np.vstack([np.random.default_rng(2).uniform(0.01, 17, (200, 2)), [11.2, 11.3]])
    probes = (np.vstack([near, [90.5, 90.5]]) * spacing + (-10, -7)).tolist()
    *hits, far = project.run("terrain/survey.gd", at=[25, 0, 33], probes=probes, observer=WHOLE_MAP)["hits"]
    expected = [between_samples(heights, *point) for point in near]
    assert np.array(hits, float) == pytest.approx(np.array(expected), abs=0.03, nan_ok=True)
    assert far is None


@pytest.mark.parametrize("engine", ENGINES)
def test_a_ball_rests_on_the_ground_wherever_the_observer_goes(project: Any, engine: str) -> None:
    use_engine(project, engine)
    samples = np.full((65, 513), 20, "<u2")
    samples[:, 256:] = 35
    pack(project, samples, "--metres-per-sample", "4")
    world = {"floating_origin": True, "origin_distance": 200}
    found = project.run("terrain/ball.gd", at=[50, 21.5, 70], to=[1950, 36.5, 130], world=world)
    assert np.array(found["rests"]) == pytest.approx(np.array([[50, 20.5, 70], [1950, 35.5, 130]]), abs=0.1)
    assert found["origin"][0] > 1500
    assert not found["solid_behind"]


def test_with_a_floating_origin_ground_that_is_far_from_zero_is_exact(project: Any) -> None:
    samples = rough(20, 20, 0, 5)
    origin = (30_000_000.3, -20_000_000.7)
    pack(project, samples, "--metres-per-sample", "0.7", "--offset", "{},0,{}".format(*origin))
    probe = [origin[0] + 0.7 * 5.25, origin[1] + 0.7 * 9.5]
    at = [30_000_000, 0, -20_000_000]
    survey = project.run("terrain/survey.gd", at=at, probes=[probe], world={"floating_origin": True})
    triangles = ground_triangles(survey)
    assert len(triangles) == 2 * 19 * 19
    assert triangles[..., 1] == pytest.approx(samples[sample_numbers(triangles, origin, (0.7, 0.7))])
    assert survey["hits"] == pytest.approx([between_samples(samples.astype(float), 5.25, 9.5)], abs=0.01)


def test_the_usual_material_has_grass_rock_and_snow_and_can_be_replaced(project: Any) -> None:
    ramp = np.interp(np.arange(65), [0, 20, 44, 64], [100, 100, 3500, 3500])
    pack(project, np.tile(ramp, (65, 1)).astype("<u2"), "--metres-per-sample", "20")
    places = [[200, 640], [560, 640], [1100, 640]]
    seen = project.run("terrain/colors.gd", window=True, at=[640, 5000, 640], width=1280, places=places)
    grass, rock, snow = np.array(seen["usual"])
    assert grass[1] > 1.2 * grass[0] > 1.2 * grass[2]
    assert np.ptp(rock) < 0.1 and rock.max() < 0.6
    assert snow.min() > 0.8
    assert seen["replaced"] == [[1, 0, 0]] * 3


def test_a_layer_with_z_up_is_refused_with_the_remedy(project: Any) -> None:
    pack(project, rough(17, 17, 0, 5), cell="8,8")
    survey = project.run("terrain/survey.gd", at=[0, 0, 0], expect=["Z up.*--cell-size X,0,Z"])
    assert survey["meshes"] == []


def write_by_hand(project: Any, chunks: list[bytes], **changes: Any) -> None:
    metadata = {"type": "u8", "samples": [17, 9], "steps": [8, 8], "spacing": [1, 1], **changes}
    with owstream.PackWriter(project.path / "terrain.ows") as writer:
        writer.add_layer("heights", (8, 0, 8), format="owstream.heights", metadata=json.dumps(metadata).encode())
        for x, chunk in enumerate(chunks):
            writer.add_chunk((x, 0, 0), chunk)


def test_a_chunk_of_the_wrong_size_is_named_and_the_others_are_shown(project: Any) -> None:
    write_by_hand(project, [bytes(81), bytes(80)])
    survey = project.run("terrain/survey.gd", at=[0, 0, 0], expect=[r"chunk \(1, 0, 0\).*80 bytes and not 81"])
    assert area(ground_triangles(survey)).sum() == 64


@pytest.mark.parametrize("changes", [{"type": "f16"}, {"steps": [8]}, {"spacing": [0, 1]}])
def test_a_layer_with_bad_metadata_is_refused(project: Any, changes: dict[str, Any]) -> None:
    write_by_hand(project, [bytes(81)], **changes)
    survey = project.run("terrain/survey.gd", at=[0, 0, 0], expect=[f"is not shown.*{next(iter(changes))}"])
    assert survey["meshes"] == []
