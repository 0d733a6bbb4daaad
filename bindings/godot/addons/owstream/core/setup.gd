@tool
extends RefCounted
# Turns a world's properties into paths and settings, and finds what is wrong with them.

# The library's own work and its events may take this share of the frame budget in each update.
const LIBRARY_SHARE := 0.4
const NONE := -1.0


static func settings(world: OwsWorld) -> Dictionary:
	return {
		"path": ResourceUID.ensure_path(world.pack),
		"patches": Array(world.patches).map(ResourceUID.ensure_path),
		"save": writable(save_path(world)),
		"space": world.space,
		"budget_bytes": world.memory_budget_mib << 20,
		"frame_budget_s": world.frame_budget_ms * LIBRARY_SHARE / 1000.0,
		"hysteresis_s": world.linger_s if world.linger_s > 0.0 else NONE,
	}


static func save_path(world: OwsWorld) -> String:
	var stem := ResourceUID.ensure_path(world.pack).get_file().get_basename()
	return world.save_path.format({"pack": stem if not stem.is_empty() else "world"})


# Returns the path as the operating system knows it, and makes its folder if that is under user://.
static func writable(path: String) -> String:
	if path.begins_with("user://"):
		DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	return ProjectSettings.globalize_path(path)


static func delete_save(world: OwsWorld) -> Error:
	if world.is_open():
		world._fail("Close the world before you delete its save.")
		return ERR_ALREADY_IN_USE
	if world.save_path.is_empty():
		return OK
	for suffix: String in ["", "-wal", "-shm"]:
		var path := save_path(world) + suffix
		var error := DirAccess.remove_absolute(path) if FileAccess.file_exists(path) else OK
		if error != OK:
			world._fail("%s cannot be deleted: %s." % [path, error_string(error)])
			return error
	return OK


static func bake(world: OwsWorld) -> Error:
	if world.source_scene.is_empty():
		world._fail("Set Source Scene to the scene that you want to bake.")
		return ERR_UNCONFIGURED
	var editor: Object = Engine.get_singleton(&"EditorInterface") if Engine.is_editor_hint() else null
	if editor != null:
		editor.save_all_scenes()
	var source := ResourceUID.ensure_path(world.source_scene)
	var target := ResourceUID.ensure_path(world.pack) if not world.pack.is_empty() else OwsBaker.pack_beside(source)
	var error := OwsBaker.new().bake(source, target)
	if error == OK and world.pack.is_empty():
		world.pack = target
		if editor != null:
			editor.mark_scene_as_unsaved()
	if editor != null:
		editor.get_resource_filesystem().scan()
	world.update_configuration_warnings()
	return error


static func warnings(world: OwsWorld) -> PackedStringArray:
	var found: PackedStringArray = []
	var pack := ResourceUID.ensure_path(world.pack)
	var source := ResourceUID.ensure_path(world.source_scene)
	if pack.is_empty():
		found.append("Set Pack, or set Source Scene and press Bake.")
	elif pack.begins_with("res://") and not FileAccess.file_exists(pack) and not DirAccess.dir_exists_absolute(pack):
		found.append("%s does not exist." % pack)
	elif FileAccess.file_exists(source) and FileAccess.get_modified_time(source) > FileAccess.get_modified_time(pack):
		found.append("%s has changed since it was baked. Press Bake." % source)
	if world.owner != null and not source.is_empty() and source == world.owner.scene_file_path:
		found.append("Source Scene is the scene that holds this world. Build the level in a scene of its own.")
	if world.owner != null and world.owner.find_children("*", "OwsObserver", true, false).is_empty():
		found.append("Nothing streams until there is an OwsObserver. Add one under the camera.")
	if world.save_path.begins_with("res://"):
		found.append("An exported game cannot write to res://. Put Save Path under user://.")
	for child: Node in world.get_children():
		if child is OwsLayerView and child.transform != Transform3D.IDENTITY:
			found.append("The view %s must keep the identity transform." % child.name)
	return found
