extends "terrain_case.gd"
## Drops a ball at the observer, moves the observer to args.to, and drops another. It reports where each comes to rest.


func run() -> void:
	await open_terrain()
	result.rests = [await _drop()]
	var first_place := world.to_world(observer.position)
	observer.position = world.to_scene(args.to[0], args.to[1], args.to[2])
	observer.teleported()
	await settle(world)
	result.rests.append(await _drop())
	var behind := world.to_scene(first_place[0], first_place[1], first_place[2])
	result.solid_behind = cast(behind, behind + Vector3.DOWN * 100).is_finite()
	result.origin = world.origin


func _drop() -> PackedFloat64Array:
	var collider := CollisionShape3D.new()
	collider.shape = SphereShape3D.new()
	var ball := RigidBody3D.new()
	ball.add_child(collider)
	ball.position = observer.position
	stage.add_child(ball)
	await physics_frames(90)
	var place := world.to_world(ball.position)
	ball.free()
	return place
