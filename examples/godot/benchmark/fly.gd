extends SceneTree
## Flies the route with one way of streaming, and prints what each frame took as a line of JSON:
##
##     godot --headless --fixed-fps 60 --script benchmark/fly.gd -- addon|scene_loader
##
## A frame is all that the main thread does from one sleep to the next, with the engine's own work and one physics step.
## This script does the sleeping, so the flight takes real time.

const Route := preload("route.gd")
const SceneLoader := preload("scene_loader.gd")

# Linux counts each thread's time on a processor here. It brings the count up to date when the thread sleeps.
const _THREAD_CLOCK: String = "/proc/thread-self/schedstat"

var _flier := Node3D.new()


func _initialize() -> void:
	var level := Node3D.new()
	_flier.position = Route.position_at(0)
	var streamer := _make_addon() if OS.get_cmdline_user_args()[0] == "addon" else _make_scene_loader()
	level.add_child(_flier)
	level.add_child(streamer)
	root.add_child(level)
	await _settle(streamer)
	var result := await _fly(streamer)
	await _settle(streamer)
	result.objects = streamer.get_entity_ids().size() if streamer is OwsWorld else streamer.count_objects()
	print(JSON.stringify(result))
	quit()


# All is at its default, as in the game, but for the radii. The far levels of detail are work that the scenes lack.
func _make_addon() -> Node:
	var observer := OwsObserver.new()
	observer.radius = Route.RADIUS
	observer.required_radius = Route.REQUIRED_RADIUS
	_flier.add_child(observer)
	var terrain := OwsTerrainView.new()
	terrain.material = preload("res://ground.tres")
	var world := OwsWorld.new()
	world.pack = "res://generated/island.ows"
	world.add_child(terrain)
	return world


func _make_scene_loader() -> Node:
	var loader := SceneLoader.new()
	loader.target = _flier
	return loader


func _settle(streamer: Node) -> void:
	var quiet_frames := 0
	while quiet_frames < 30:
		await process_frame
		OS.delay_msec(8)
		quiet_frames = quiet_frames + 1 if streamer.is_ready() and streamer.is_idle() else 0


func _fly(streamer: Node) -> Dictionary:
	var cpu_ms := PackedFloat64Array()
	var wall_ms := PackedFloat64Array()
	var late_frames := 0
	var start_usec := Time.get_ticks_usec()
	for frame: int in range(1, Route.FRAMES + 1):
		# Opening the clock takes far longer than reading it, so that is done outside the frame.
		var clock_before := FileAccess.open(_THREAD_CLOCK, FileAccess.READ)
		var clock_after := FileAccess.open(_THREAD_CLOCK, FileAccess.READ)
		var cpu_start_ms := _read_ms(clock_before)
		OS.delay_usec(maxi(start_usec + roundi(1e6 / Route.FRAMES_PER_S) - Time.get_ticks_usec(), 1))
		start_usec = Time.get_ticks_usec()
		_flier.position = Route.position_at(frame)
		await process_frame
		wall_ms.append((Time.get_ticks_usec() - start_usec) / 1000.0)
		# The thread's clock also counts what the kernel does round the sleep, which can be more than the whole frame.
		cpu_ms.append(minf(_read_ms(clock_after) - cpu_start_ms, wall_ms[-1]))
		late_frames += int(not streamer.is_ready())
	return {"cpu_ms": cpu_ms, "wall_ms": wall_ms, "late_frames": late_frames}


func _read_ms(clock: FileAccess) -> float:
	OS.delay_usec(1)
	return clock.get_line().get_slice(" ", 0).to_int() / 1e6 if clock else 0.0
