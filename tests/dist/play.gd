extends "case.gd"
# Streams around the origin, and counts its runs in the save.


func run() -> void:
	var world := open_world("res://world.ows")
	add_observer(Vector3.ZERO)
	await settle(world)
	result.entities = world.get_entity_ids().size()
	result.runs = world.read_record("runs", 0) + 1
	world.write_record("runs", result.runs)
	world.close()
