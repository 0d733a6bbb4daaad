extends "res://tests/case.gd"
# Describes the nodes and the batches that a pack is shown as.


func run() -> void:
	var view := OwsEntityView.new()
	view.mesh_collision = args.get("mesh_collision", false)
	for type: String in args.get("scenes", {}):
		view.scenes[type] = load(args.scenes[type])
	var world := open_world(args.get("pack", "res://level.ows"), {"views": [view], "patches": args.get("patches", [])})
	add_observer(vector(args.get("at", [0, 0, 0])), {"radius": args.get("radius", 256.0), "physics_radius": 100.0})
	await settle(world)
	for id: String in args.get("move", []):
		world.make_node(int(id)).position.y += 1.0
	await physics_frames(2)
	result.entities = describe_entities(world)
	result.hits = args.get("probes", []).map(func(at: Array) -> Variant:
		return ray_down(vector(at)).get("position", {"y": null}).y)
	var batches := world.find_children("*", "MultiMeshInstance3D", true, false)
	result.batches = batches.filter(func(batch: Node3D) -> bool: return batch.visible).map(describe_batch)
	result.nodes = {}
	for id in world.get_entity_ids():
		var node := world.get_entity_node(id)
		if node != null:
			result.nodes[node.name] = describe_node(node)


func describe_batch(batch: MultiMeshInstance3D) -> Dictionary:
	var mesh := batch.multimesh.mesh
	var material := mesh.surface_get_material(0) as BaseMaterial3D
	var texture := material.albedo_texture if material != null else null
	return {
		"count": batch.multimesh.visible_instance_count,
		"mesh": str(mesh.get_instance_id()),
		"size": [mesh.get_aabb().size.x, mesh.get_aabb().size.y, mesh.get_aabb().size.z],
		"colour": material.albedo_color.to_html(false) if material != null else "",
		"texture": [str(texture.get_instance_id()), texture.get_width()] if texture != null else [],
	}


func describe_node(node: Node) -> Dictionary:
	var found := {"class": node.get_class(), "groups": Array(node.get_groups()), "children": {}}
	for property: String in args.get("properties", []):
		var value: Variant = node.get(property)
		if value != null:
			found[property] = str(value.name) if value is Node else var_to_str(value)
	found.extras = node.get_meta(&"extras", {})
	for child in node.get_children():
		found.children[child.name] = describe_node(child)
	return found
