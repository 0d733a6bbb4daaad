extends "res://tests/case.gd"

const TREES := 2


func tour() -> void:
	var world := open_world(args.get("pack", "res://level.ows"), args.get("world", {}))
	var observer := add_observer(Vector3.ZERO, {"radius": 150.0, "required_radius": 100.0, "physics_radius": 90.0})
	result.stops = []
	for stop: Array in args.get("stops", [[0, 0, 0]]):
		await jump(observer, world, world.to_scene(stop[0], stop[1], stop[2]))
		for id: String in args.get("destroy", []):
			world.destroy_entity(int(id))
		await settle(world)
		await physics_frames(2)
		var hits := []
		for probe: Array in args.get("probes", []):
			var hit := ray_down(world.to_scene(probe[0], probe[1], probe[2]), TREES)
			hits.append([str(world.get_entity_of_body(hit.rid)), hit.position.y] if hit else null)
		result.stops.append({
			"entities": describe_entities(world), "hits": hits, "drawn": drawn(world), "origin": Array(world.origin),
			"bodies": world.find_children("*", "PhysicsBody3D", true, false).size(), "stats": world.get_stats(),
		})
	world.close()
	await process_frame
	await process_frame
	check(world.get_child_count() == 0, "Closing left nodes under the world.")
	check(Node.get_orphan_node_ids().is_empty(), "Closing left nodes outside the tree.")


# What the renderer has, which it keeps only when there is a window.
func drawn(world: OwsWorld) -> Array:
	var found := []
	for batch: MultiMeshInstance3D in world.find_children("*", "MultiMeshInstance3D", true, false):
		for index in batch.multimesh.visible_instance_count:
			var at := batch.multimesh.get_instance_transform(index)
			check(at.basis.determinant() > 0.0, "A mirrored instance would be drawn inside out.")
			found.append(numbers(world, batch.global_transform * at))
	return found


func first_frame() -> void:
	var world := open_world("res://level.ows")
	var observer := add_observer(Vector3.ZERO)
	await process_frame
	result.ready = observer.is_ready()
	result.entities = describe_entities(world)


# Each chest takes a known time to enter the tree, so the count in a frame tells whether the budget holds.
func budget() -> void:
	var world := open_world("res://level.ows", {"wait_at_start": false, "frame_budget_ms": 3.0})
	var observer := add_observer(Vector3.ZERO, {"radius": 400.0, "required_radius": 300.0})
	var in_frame: Dictionary[int, int] = {}
	var slow := func(_node: Node3D, _id: int) -> void:
		in_frame[Engine.get_process_frames()] = in_frame.get(Engine.get_process_frames(), 0) + 1
		OS.delay_usec(1000)
	world.entity_entered.connect(slow)
	world.entity_exiting.connect(slow)
	await observer.became_ready
	result.when_ready = describe_entities(world)
	await settle(world)
	await jump(observer, world, Vector3(9000, 0, 0))
	result.in_frame = in_frame.values()


func states() -> void:
	var world := open_world("res://level.ows")
	add_observer(Vector3.ZERO)
	await settle(world)
	result.before = describe_entities(world).keys()
	check(world.set_layer_states({"village": OwsLayer.State.OFF, "ruins": OwsLayer.State.ON}) == OK, "refused")
	await world.layers_switched
	await settle(world)
	result.after = describe_entities(world).keys()
	check(world.get_layer_state("ruins") == OwsLayer.State.ON, "The ruins are not on.")
	check(world.set_layer_states({"castle": OwsLayer.State.ON}) == ERR_DOES_NOT_EXIST, "There is no castle.")


func two_observers() -> void:
	var world := open_world("res://level.ows")
	add_observer(Vector3(-500, 0, -500), {"radius": 100.0, "required_radius": 50.0})
	var second := add_observer(Vector3(500, 0, 500), {"radius": 100.0, "required_radius": 50.0})
	await settle(world)
	result.both = describe_entities(world)
	second.radius = 200.0
	await settle(world)
	result.wider = describe_entities(world)
	second.free()
	await settle(world)
	result.first = describe_entities(world)


func fly_with_floating_origin() -> void:
	var world := open_world("res://level.ows", {"floating_origin": true, "origin_distance": 128.0})
	world.recording_path = "user://flight.csv"
	var observer := add_observer(Vector3(-600, 2, -600))
	var marker := Node3D.new()
	var fixed := Node3D.new()
	fixed.add_to_group("owstream_fixed")
	stage.add_child(marker)
	stage.add_child(fixed)
	var shifts: Array[Vector3] = []
	world.origin_shifted.connect(shifts.append)
	result.furthest = 0.0
	for frame in 300:
		observer.position += Vector3(4, 0, 4)
		await process_frame
		result.furthest = maxf(result.furthest, observer.position.length())
	await settle(world)
	result.merge({
		"shifts": shifts.size(), "observer": Array(world.to_world(observer.position)), "fixed": fixed.position.length(),
		"marker": Array(world.to_world(marker.position)), "entities": describe_entities(world),
	})


func refuse() -> void:
	var world := open_world("")
	var messages: Array[String] = []
	world.failed.connect(messages.append)
	for property: String in args.world:
		world.set(property, args.world[property])
	result.error = error_string(world.open())
	add_observer(Vector3.ZERO)
	for frame in 30:
		await process_frame
	result.merge({"open": world.is_open(), "ready": world.is_ready(), "messages": messages})


func close_and_open_far_from_zero() -> void:
	var world := open_world("res://level.ows", {"floating_origin": true, "origin_distance": 128.0})
	var observer := add_observer(Vector3(600, 0, 600))
	world.saving.connect(func() -> void: world.write_record("player", world.to_world(observer.position)))
	await settle(world)
	check(observer.position.length() < 128.0, "The origin has not moved.")
	root.remove_child(stage)
	check(not world.is_open(), "The world is open outside the tree.")
	root.add_child(stage)
	await settle(world)
	result.record = Array(world.read_record("player"))
	result.entities = describe_entities(world)
	world.entity_entered.connect(func(_node: Node3D, _id: int) -> void: world.close())
	observer.position -= Vector3(900, 0, 900)
	await world.closed


func wait_in_vain() -> void:
	var world := open_world("res://level.ows", {"wait_at_start": false}.merged(args.get("world", {})))
	var observer := add_observer(Vector3.ZERO, {"radius": 2000.0, "required_radius": 1900.0})
	var start := Time.get_ticks_msec()
	result.ready = world.wait_until_ready(60.0)
	result.seconds = (Time.get_ticks_msec() - start) / 1000.0
	result.readiness = observer.get_info().readiness
	result.entities = world.get_entity_ids().size()
