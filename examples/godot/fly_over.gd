extends SceneTree
## Flies over any pack of terrain and objects, under the game's sky, and takes a picture at each end of the flight:
##
##     godot --script fly_over.gd -- PACK FOLDER FROM_X,Y,Z TO_X,Y,Z
##
## It fails if a chunk does, if there is no ground under the end, or if no object is near the end.

const FLIGHT_FRAMES: int = 600
const PATIENCE_S: float = 300.0

var _world := OwsWorld.new()
var _camera := Camera3D.new()


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	var from := arguments[2].split_floats(",")
	var to := arguments[3].split_floats(",")
	var start := Vector3(from[0], from[1], from[2])
	var end := Vector3(to[0], to[1], to[2])
	RenderingServer.render_loop_enabled = false
	Engine.max_fps = 60
	create_timer(PATIENCE_S).timeout.connect(quit.bind(1))
	_build_scene(arguments[0], start, end)
	await _take_picture(arguments[1].path_join("start.png"))
	for frame: int in FLIGHT_FRAMES:
		var place := start.lerp(end, smoothstep(0, FLIGHT_FRAMES - 1, frame))
		_camera.position = _world.to_scene(place.x, place.y, place.z)
		await process_frame
	await _take_picture(arguments[1].path_join("end.png"))

	var down := PhysicsRayQueryParameters3D.create(_camera.position, _camera.position + Vector3.DOWN * 10_000)
	var ground := _camera.get_world_3d().direct_space_state.intersect_ray(down)
	var stats := _world.get_stats()
	var objects := _world.get_entity_ids().size()
	print("%d chunks loaded, %d failed, and %d objects are near the end." % [stats.loads, stats.failures, objects])
	print("The ground under it is at %.0f." % ground.position.y if ground else "There is no ground under it.")
	quit(0 if stats.failures == 0 and objects > 0 and not ground.is_empty() else 1)


func _build_scene(pack: String, start: Vector3, end: Vector3) -> void:
	var scenery: Node3D = load("res://scenery.tscn").instantiate()
	scenery.get_node("Air").environment.fog_density = 0.00002
	scenery.get_node("Sea").free()
	var observer := OwsObserver.new()
	observer.radius = 3000
	_camera.add_child(observer)
	_camera.near = 2
	_camera.far = 120_000
	_camera.fov = 60
	_camera.transform = Transform3D(Basis.looking_at(end - start), start)
	_world.pack = pack
	_world.save_path = ""
	_world.floating_origin = true
	var level := Node3D.new()
	for part: Node in [scenery, _camera, _world]:
		level.add_child(part)
	root.add_child(level)


func _take_picture(path: String) -> void:
	await process_frame
	while not (_world.is_ready() and _world.is_idle()):
		await process_frame
	RenderingServer.render_loop_enabled = true
	await RenderingServer.frame_post_draw
	await RenderingServer.frame_post_draw
	RenderingServer.render_loop_enabled = false
	root.get_texture().get_image().save_png(path)
