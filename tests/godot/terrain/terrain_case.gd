extends "res://tests/case.gd"
## Opens terrain.ows with a view that has the properties args.view, and an observer at args.at with args.observer.

var world: OwsWorld
var observer: OwsObserver
var view: OwsTerrainView


func open_terrain() -> void:
	world = open_world("res://terrain.ows", args.get("world", {}))
	view = world.get_view("heights")
	var properties: Dictionary = args.get("view", {})
	for property: String in properties:
		var value: Variant = properties[property]
		view.set(property, Vector2(value[0], value[1]) if value is Array else value)
	observer = add_observer(Vector3(args.at[0], args.at[1], args.at[2]), args.get("observer", {}))
	await settle(world)


func shown_meshes() -> Array[MeshInstance3D]:
	var shown: Array[MeshInstance3D] = []
	for child: Node in view.get_children():
		if child is MeshInstance3D and child.visible and child.mesh:
			shown.append(child)
	return shown


## Returns where a ray meets the front of something, or Vector3.INF.
func cast(from: Vector3, to: Vector3) -> Vector3:
	var query := PhysicsRayQueryParameters3D.create(from, to)
	query.hit_back_faces = false
	return view.get_world_3d().direct_space_state.intersect_ray(query).get("position", Vector3.INF)
