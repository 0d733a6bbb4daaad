"""Generated levels, written as the text that Godot's editor saves, with what they hold known to the tests."""

import json
from dataclasses import dataclass, field

import numpy as np

BODY = """[gd_scene format=3]
{head}
[sub_resource type="BoxMesh" id="mesh"]
size = Vector3({size})
[sub_resource type="BoxShape3D" id="shape"]
size = Vector3({size})
[node name="Thing" type="{root}"]
{properties}
[node name="Mesh" type="MeshInstance3D" parent="."]
transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 0, {lift}, 0)
mesh = SubResource("mesh")
[node name="Shape" type="CollisionShape3D" parent="."]
transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 0, {lift}, 0)
shape = SubResource("shape")
"""
TREE_HEIGHT = 6
SCENES = {
    "tree": BODY.format(head="", size="1, 6, 1", root="StaticBody3D", properties="collision_layer = 3", lift=3),
    "crate": BODY.format(head="", size="1, 1, 1", root="RigidBody3D", properties="", lift=0),
    "ground": BODY.format(head="", size="6000, 2, 6000", root="StaticBody3D", properties="", lift=-1),
    "chest": BODY.format(
        head='[ext_resource type="Script" path="res://tests/things/chest.gd" id="script"]',
        size="1, 1, 1",
        root="StaticBody3D",
        properties='script = ExtResource("script")',
        lift=0.5,
    ),
}


def placed(x, y, z, yaw=0.0, scale=(1, 1, 1)):
    """A 4 x 4 matrix."""
    matrix = np.eye(4)
    c, s = np.cos(yaw), np.sin(yaw)
    matrix[:3, :3] = np.array([[c, 0, s], [0, 1, 0], [-s, 0, c]]) @ np.diag(scale)
    matrix[:3, 3] = x, y, z
    return matrix


def from_godot(numbers):
    """The matrix of the twelve numbers that a test script gives for a transform."""
    matrix = np.eye(4)
    matrix[:3] = np.reshape(numbers, (4, 3)).T
    return matrix


@dataclass
class Node:
    name: str
    # One of SCENES or of Level.scenes, or a class of Godot's.
    kind: str
    matrix: np.ndarray | None = None
    parent: "Node | None" = None
    properties: str = ""
    attributes: str = ""

    @property
    def path(self):
        return f"{self.parent.path}/{self.name}" if self.parent else self.name

    @property
    def in_world(self):
        own = np.eye(4) if self.matrix is None else self.matrix
        return self.parent.in_world @ own if self.parent else own


@dataclass
class Level:
    nodes: list[Node] = field(default_factory=list)
    scenes: dict[str, str] = field(default_factory=lambda: dict(SCENES))
    resources: str = ""
    tail: str = ""

    def add(self, *arguments, **options):
        self.nodes.append(Node(*arguments, **options))
        return self.nodes[-1]

    def group(self, name, properties, matrix=None):
        return self.add(name, "Node3D", matrix, properties=f'script = ExtResource("group")\n{properties}')

    def of_kind(self, *kinds):
        return {node.name: node for node in self.nodes if node.kind in kinds}

    def text(self):
        lines = ["[gd_scene format=3]"]
        lines.append('[ext_resource type="Script" path="res://addons/owstream/bake/bake_group.gd" id="group"]')
        lines += [f'[ext_resource type="PackedScene" path="res://{name}.tscn" id="{name}"]' for name in self.scenes]
        lines += [self.resources, '[node name="Level" type="Node3D"]']
        for node in self.nodes:
            kind = f'instance=ExtResource("{node.kind}")' if node.kind in self.scenes else f'type="{node.kind}"'
            parent = node.parent.path if node.parent else "."
            lines.append(f'[node name="{node.name}" parent="{parent}" {node.attributes} {kind}]')
            if node.matrix is not None:
                numbers = [*node.matrix[:3, :3].flat, *node.matrix[:3, 3]]
                lines.append(f"transform = Transform3D({', '.join(f'{number:.9g}' for number in numbers)})")
            lines.append(node.properties)
        return "\n".join([*lines, self.tail, ""])

    def write(self, project):
        for name, text in self.scenes.items():
            project.write(f"{name}.tscn", text)
        project.write("level.tscn", self.text())

    def bake(self, project, **options):
        self.write(project)
        return project.bake(**options)


def forest(trees=1500, chests=60, half_width=700):
    """Trees and chests on a jittered grid, so that none overlaps, half of them under a turned and shifted folder."""
    random = np.random.default_rng(1)
    level = Level()
    level.add("Ground", "ground")
    folder = level.add("East", "Node3D", placed(100, 0, -50, yaw=0.7))
    spots = random.permutation(
        [(x, z) for x in range(-half_width, half_width, 20) for z in range(-half_width, half_width, 20)]
    )
    for number, (x, z) in enumerate(spots[: trees + chests]):
        size = random.uniform(0.5, 2)
        matrix = placed(x + random.uniform(4, 16), 0, z + random.uniform(4, 16), random.uniform(0, 6), [size] * 3)
        kind, parent = "tree" if number < trees else "chest", folder if number % 2 else None
        level.add(f"{kind}{number}", kind, np.linalg.inv(folder.matrix) @ matrix if parent else matrix, parent)
    return level


def ids_by_name(project):
    """The baked entities' ids, as the owstream command reads them from the pack."""
    rows = map(json.loads, project.owstream("dump", "level.ows").splitlines())
    return {row["json"]["name"]: int(row["id"]) for row in rows if "json" in row and "id" in row}
