extends SceneTree
# The base of each test script. See Project.run in godot_project.py.

const SETTLE_TIMEOUT_MS := 60_000

var args: Dictionary
var result := {}
# What the test adds goes under this, as under a game's main scene.
var stage := Node3D.new()


func _initialize() -> void:
	args = JSON.parse_string(OS.get_cmdline_user_args()[0])
	root.add_child(stage)
	await process_frame
	await run()
	print("RESULT ", JSON.stringify(result, "", true, true))
	quit()


# Runs the method that the argument `case` names, unless a script overrides this.
func run() -> void:
	await call(args.case)


func check(ok: bool, message: String) -> void:
	if not ok:
		push_error("CHECK FAILED: ", message)


func open_world(pack: String, properties := {}) -> OwsWorld:
	var world := OwsWorld.new()
	world.pack = pack
	world.linger_s = 0.0
	for property: String in properties:
		if property == "views":
			for view: Node in properties.views:
				world.add_child(view)
		else:
			world.set(property, properties[property])
	stage.add_child(world)
	return world


func add_observer(at: Vector3, properties := {}) -> OwsObserver:
	var observer := OwsObserver.new()
	observer.position = at
	for property: String in properties:
		observer.set(property, properties[property])
	stage.add_child(observer)
	return observer


# Plays until the world has had nothing to do for some frames.
func settle(world: OwsWorld) -> void:
	var end := Time.get_ticks_msec() + SETTLE_TIMEOUT_MS
	var quiet := 0
	while quiet < 8 and Time.get_ticks_msec() < end:
		await process_frame
		quiet = quiet + 1 if world.is_idle() else 0
	check(quiet > 0, "The world did not settle: %s" % world.get_stats())


func jump(observer: OwsObserver, world: OwsWorld, to: Vector3) -> void:
	observer.position = to
	observer.teleported()
	await settle(world)


func physics_frames(count: int) -> void:
	for frame in count:
		await physics_frame


func ray_down(at: Vector3, mask := 0xFFFFFFFF) -> Dictionary:
	var query := PhysicsRayQueryParameters3D.create(at + Vector3.UP * 500, at + Vector3.DOWN * 500, mask)
	return stage.get_world_3d().direct_space_state.intersect_ray(query)


# Ids are text, since JSON's numbers cannot hold them.
func describe_entities(world: OwsWorld) -> Dictionary:
	var found := {}
	for id in world.get_entity_ids():
		var node := world.get_entity_node(id)
		found[str(id)] = {"transform": numbers(world, world.get_entity_transform(id)), "node": node != null}
		if node != null:
			check(node.is_inside_tree() and world.get_entity_id(node) == id, "%s is not the entity %d" % [node, id])
			found[str(id)].transform = numbers(world, node.global_transform)
			found[str(id)].gold = node.get("gold")
	return found


# The columns of the basis, and the position in the world.
func numbers(world: OwsWorld, at: Transform3D) -> Array:
	var b := at.basis
	return [b.x.x, b.x.y, b.x.z, b.y.x, b.y.y, b.y.z, b.z.x, b.z.y, b.z.z] + Array(world.to_world(at.origin))


func vector(three: Array) -> Vector3:
	return Vector3(three[0], three[1], three[2])


func named(world: OwsWorld, node_name: String) -> Node3D:
	return world.find_child(node_name, true, false)
