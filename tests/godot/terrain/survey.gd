extends "terrain_case.gd"
## Reports each mesh that is shown, and the height at which a ray meets the ground at each of args.probes.


func run() -> void:
	await open_terrain()
	result.meshes = shown_meshes().map(_describe)
	result.origin = world.origin
	await physics_frames(2)
	result.hits = []
	for probe: Array in args.get("probes", []):
		var point := world.to_scene(probe[0], 0, probe[1])
		var hit := cast(point + Vector3.UP * 1000, point + Vector3.DOWN * 1000)
		result.hits.append(hit.y if hit.is_finite() else null)


func _describe(node: MeshInstance3D) -> Dictionary:
	var arrays := node.mesh.surface_get_arrays(0)
	var vertices: Array = []
	for n: int in arrays[Mesh.ARRAY_VERTEX].size():
		var point := world.to_world(node.global_transform * arrays[Mesh.ARRAY_VERTEX][n])
		var normal: Vector3 = arrays[Mesh.ARRAY_NORMAL][n]
		var uv: Vector2 = arrays[Mesh.ARRAY_TEX_UV][n]
		var uv2: Vector2 = arrays[Mesh.ARRAY_TEX_UV2][n]
		vertices.append([point[0], point[1], point[2], normal.x, normal.y, normal.z, uv.x, uv.y, uv2.x, uv2.y])
	return {"vertices": vertices, "indices": arrays[Mesh.ARRAY_INDEX]}
