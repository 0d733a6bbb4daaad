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
