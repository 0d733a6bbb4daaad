@tool
extends EditorPlugin
# Takes the steps of docs/godot.md in the editor, and notes the world's warnings on the way.


func _enter_tree() -> void:
	while EditorInterface.get_resource_filesystem().is_scanning() or Engine.get_process_frames() < 60:
		await get_tree().process_frame
	var level := await new_scene("res://level.tscn")
	var box := BoxMesh.new()
	for x: float in [0.0, 2.0, 1000.0]:
		var copy: MeshInstance3D = add(level, MeshInstance3D.new())
		copy.mesh = box
		copy.position.x = x
	EditorInterface.save_scene()

	var main := await new_scene("res://main.tscn")
	var world: OwsWorld = add(main, OwsWorld.new())
	var warnings := [world._get_configuration_warnings()]
	world.source_scene = ResourceUID.path_to_uid("res://level.tscn")
	world.get(&"_bake_button").call()
	warnings.append(world._get_configuration_warnings())
	add(main, DirectionalLight3D.new())
	var camera: Camera3D = add(main, Camera3D.new())
	camera.position = Vector3(0, 1, 5)
	add(camera, OwsObserver.new())
	warnings.append(world._get_configuration_warnings())
	EditorInterface.save_scene()
	await get_tree().create_timer(2.0).timeout
	print("RESULT ", JSON.stringify(warnings))
	get_tree().quit()


func new_scene(path: String) -> Node:
	var empty := Node3D.new()
	empty.name = "Node3D"
	var scene := PackedScene.new()
	scene.pack(empty)
	empty.free()
	ResourceSaver.save(scene, path)
	EditorInterface.open_scene_from_path(path)
	await get_tree().process_frame
	return EditorInterface.get_edited_scene_root()


func add(parent: Node, child: Node) -> Node:
	parent.add_child(child, true)
	child.owner = EditorInterface.get_edited_scene_root()
	return child
