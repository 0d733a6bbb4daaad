extends "terrain_case.gd"
## Gives what is drawn to the physics engine, finds the steps between meshes with rays from above, and sends a level
## ray at each step from its lower side. One that meets nothing has gone through a crack.

const ASIDE: float = 0.01


func run() -> void:
	await open_terrain()
	for node: MeshInstance3D in shown_meshes():
		node.create_trimesh_collision()
	await physics_frames(2)
	result.steps = 0
	result.cracks = 0
	for node: MeshInstance3D in shown_meshes():
		var box := node.global_transform * node.get_aabb()
		for n: int in 23:
			var part := (n + 0.37) / 23
			_probe(Vector3(box.end.x, 0, lerpf(box.position.z, box.end.z, part)), Vector3(ASIDE, 0, 0))
			_probe(Vector3(lerpf(box.position.x, box.end.x, part), 0, box.end.z), Vector3(0, 0, ASIDE))


func _probe(seam: Vector3, across: Vector3) -> void:
	var one := cast(seam - across + Vector3.UP * 1000, seam - across + Vector3.DOWN * 1000)
	var other := cast(seam + across + Vector3.UP * 1000, seam + across + Vector3.DOWN * 1000)
	if not one.is_finite() or not other.is_finite() or absf(one.y - other.y) < 0.5:
		return
	result.steps += 1
	var from := one if one.y < other.y else other
	var to := other if one.y < other.y else one
	from.y = (one.y + other.y) / 2
	to.y = from.y
	result.cracks += int(not cast(from, to).is_finite())
