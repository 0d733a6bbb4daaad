extends Node
# An autoload that reports where the main scene's entities are, before and after the camera goes 1,000 m.


func _ready() -> void:
	var seen := []
	for x: float in [0.0, 1000.0]:
		await get_tree().process_frame
		var world: OwsWorld = get_tree().get_first_node_in_group(OwsWorld.GROUP)
		get_viewport().get_camera_3d().position.x = x
		await get_tree().create_timer(world.linger_s + 0.5).timeout
		while not world.is_idle():
			await get_tree().process_frame
		seen.append(Array(world.get_entity_ids()).map(func(id: int) -> float:
			return world.get_entity_transform(id).origin.x))
	print("RESULT ", JSON.stringify(seen))
	get_tree().quit()
