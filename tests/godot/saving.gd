extends "res://tests/case.gd"

const AWAY := Vector3(2500, 0, 2500)

var world: OwsWorld
var observer: OwsObserver


func run() -> void:
	world = open_world("res://level.ows", args.get("world", {}))
	observer = add_observer(Vector3.ZERO)
	await settle(world)
	await super()


func look() -> void:
	result.entities = describe_entities(world)
	result.record = var_to_str(world.read_record("player"))


func change_things() -> void:
	named(world, "Moved").global_transform = Transform3D(Basis(Vector3.UP, 1.0), world.to_scene(100, 0, -70))
	named(world, "Freed").queue_free()
	named(world, "Looted").gold = 0
	world.destroy_entity(int(args.ids.Felled))
	world.make_node(int(args.ids.Uprooted)).global_position = world.to_scene(-90, 0, 5)
	var spawned := world.spawn(load("res://chest.tscn"), Transform3D(Basis(), world.to_scene(7, 0, 7)))
	spawned.gold = 99
	result.spawned = str(world.get_entity_id(spawned))
	world.spawn(load("res://chest.tscn"), Transform3D()).free()
	world.write_record("player", {"at": Vector3(1, 2, 3)})


func change_and_quit() -> void:
	change_things()


func change_and_come_back() -> void:
	change_things()
	await jump(observer, world, world.to_scene(AWAY.x, 0, AWAY.z))
	check(world.get_stats().nodes == 0, "Nodes have stayed behind.")
	await jump(observer, world, world.to_scene(0, 0, 0))
	look()


func change_and_crash() -> void:
	change_things()
	world.save_entity(named(world, "Looted"))
	world.save_entity(world.get_entity_node(int(result.spawned)))
	paused = true
	var commits: int = world.get_stats().commits
	await create_timer(0.5).timeout
	while world.get_stats().commits == commits or world.get_stats().unsaved_age_s > 0.0:
		await process_frame
	print("RESULT ", JSON.stringify(result))
	OS.kill(OS.get_process_id())


func quick_save_and_load() -> void:
	change_things()
	check(world.quick_save() == OK and await world.saved == OK, "The quick-save failed.")
	named(world, "Moved").position.x += 30.0
	named(world, "Looted").gold = 5
	named(world, "Untouched").free()
	world.get_entity_node(int(result.spawned)).queue_free()
	world.spawn(load("res://crate.tscn"), Transform3D())
	world.write_record("player", null)
	check(world.quick_load() == OK, "The quick-load was refused.")
	world.spawn(load("res://crate.tscn"), Transform3D())
	check(await world.restored == OK, "The quick-load failed.")
	await settle(world)
	look()
	world.quick_load("user://nowhere.save")
	check(await world.restored == ERR_FILE_NOT_FOUND, "There is no such quick-save.")


func fell_trees() -> void:
	var solid := func(at: Vector3) -> bool: return not ray_down(at, 2).is_empty()
	await physics_frames(2)
	result.before = [Vector3(0, 0, 40), Vector3(10, 0, 40), Vector3(-90, 0, 5)].map(solid)
	change_things()
	await settle(world)
	await physics_frames(2)
	result.after = [Vector3(0, 0, 40), Vector3(10, 0, 40), Vector3(-90, 0, 5)].map(solid)


func revert() -> void:
	change_things()
	await settle(world)
	for id: String in args.ids.values() + [result.spawned]:
		world.revert_entity(int(id))
	await settle(world)
	look()


func new_game() -> void:
	change_things()
	world.close()
	check(world.delete_save() == OK and world.open() == OK, "A new game did not start.")
	await settle(world)
	look()


func send_far_away() -> void:
	named(world, "Moved").position = AWAY
	var spawned := world.spawn(load("res://chest.tscn"), Transform3D(Basis(), AWAY + Vector3.RIGHT * 9))
	result.spawned = str(world.get_entity_id(spawned))
	await create_timer(0.5).timeout
	await settle(world)
	result.here = describe_entities(world)
	await jump(observer, world, AWAY)
	result.there = describe_entities(world)


func carry() -> void:
	var chest := named(world, "Moved")
	chest.reparent(observer)
	chest.position = Vector3.UP
	await jump(observer, world, AWAY)
	await create_timer(0.5).timeout
	await settle(world)
	check(is_instance_valid(chest) and world.get_entity_node(int(args.ids.Moved)) == chest, "The chest was taken away.")
	check(stage.find_children("*", "StaticBody3D", true, false).size() == 1, "The chest was doubled.")
	look()


func push_crate() -> void:
	var crate: RigidBody3D = named(world, "Crate")
	var far := named(world, "FarCrate")
	crate.apply_central_impulse(Vector3(8, 0, 0))
	await physics_frames(150)
	result.far_height = far.position.y
	result.pushed = numbers(world, crate.global_transform)
	await jump(observer, world, far.position)
	await physics_frames(150)
	result.near_height = far.position.y
