extends "terrain_case.gd"
## Flies to args.to and back, too fast for the workers, and counts the meshes over a grid of points in each frame.

const FRAMES: int = 120
const POINTS: int = 32


func run() -> void:
	await open_terrain()
	var start := observer.position
	var meshes_seen: Dictionary[int, bool] = {}
	result.first_meshes = shown_meshes().size()
	result.holes = 0
	result.overlaps = 0
	for frame: int in FRAMES:
		var place := start.lerp(Vector3(args.to[0], args.to[1], args.to[2]), pingpong(2.0 * (frame + 1) / FRAMES, 1))
		observer.position = world.to_scene(place.x, place.y, place.z)
		await process_frame
		var cover := PackedInt32Array()
		cover.resize(POINTS * POINTS)
		for node: MeshInstance3D in shown_meshes():
			meshes_seen[node.get_instance_id()] = true
			_count_cover(node, cover)
		result.holes += cover.count(0)
		result.overlaps += cover.size() - cover.count(0) - cover.count(1)
	result.meshes_seen = meshes_seen.size()
	world.close()
	result.nodes_after_closing = view.get_child_count()


func _count_cover(node: MeshInstance3D, cover: PackedInt32Array) -> void:
	var box := node.global_transform * node.get_aabb()
	var low := world.to_world(box.position)
	var high := world.to_world(box.end)
	var apart: float = args.width / POINTS
	for z: int in range(ceili(low[2] / apart - 0.5), ceili(high[2] / apart - 0.5)):
		for x: int in range(ceili(low[0] / apart - 0.5), ceili(high[0] / apart - 0.5)):
			cover[z * POINTS + x] += 1
