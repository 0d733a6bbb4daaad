@tool
extends RefCounted
# Finds the scene that each baked object is an instance of, and writes one for an object that has none.

const Prefab := preload("../entities/prefab.gd")
const Prefabs := preload("../entities/prefabs.gd")

const HASH_DIGITS := 16

# The path of the scene for each asset.
var assets: Dictionary[String, String] = {}
var problem := ""

var _folder: String
var _written: Dictionary[String, bool] = {}
var _hashes: Dictionary[Resource, String] = {}


func _init(folder: String) -> void:
	_folder = folder


# Takes `node` out of its scene and frees it. Returns its `asset`, its `type` and the `overrides` of its properties.
func take(node: Node3D, id: int) -> Dictionary:
	var source := node.scene_file_path
	var type := source if not source.is_empty() else node.get_class()
	var plain := Prefab.is_plain(node) if source.is_empty() else false
	var scene := _pack(node)
	var overrides: Variant = _overrides(scene.get_state()) if not source.is_empty() else null
	var asset: String
	if overrides != null:
		asset = Prefabs.SCENE_PREFIX + source.trim_prefix("res://")
		assets[asset] = source
	else:
		var digest := _describe(_content(scene)).sha256_text().left(HASH_DIGITS)
		# A saved entity names its asset, so the asset of one that may move keeps its name when the object is edited.
		asset = Prefabs.SCENE_PREFIX + (digest if plain else str(id))
		assets[asset] = _write(scene, digest)
	return {"asset": asset, "type": type, "overrides": overrides if overrides != null else {}}


# Deletes the scenes of earlier bakes.
func remove_unused() -> void:
	if not DirAccess.dir_exists_absolute(_folder):
		return
	for file in DirAccess.get_files_at(_folder):
		var stem := file.trim_suffix(".scn")
		if stem != file and stem.length() == HASH_DIGITS and stem.is_valid_hex_number() and not _written.has(stem):
			DirAccess.remove_absolute(_folder.path_join(file))


func _pack(node: Node3D) -> PackedScene:
	var outer := node.owner
	var added: Array[Node] = []
	var editable: Array[Node] = []
	for part: Node in [node] + node.find_children("*", "", true, false):
		if part.owner != null and part.owner != node and not node.is_ancestor_of(part.owner):
			added.append(part)
		if outer != null and not part.scene_file_path.is_empty() and outer.is_editable_instance(part):
			editable.append(part)
		for meta: StringName in part.get_meta_list():
			if meta.begins_with("_edit_"):
				part.remove_meta(meta)
	for part in added:
		part.owner = null
	node.get_parent().remove_child(node)
	node.name = "Object"
	node.top_level = false
	node.transform = Transform3D.IDENTITY

	var root := node
	if not node.scene_file_path.is_empty():
		root = Node3D.new()
		root.name = "Holder"
		root.set_meta(&"owstream_holder", true)
		root.add_child(node)
	for part in added:
		if part != root:
			part.owner = root
	for part in editable:
		root.set_editable_instance(part, true)
	var scene := PackedScene.new()
	scene.pack(root)
	root.free()
	return scene


# Returns what an instance under a holder overrides, as JSON; or null if that is more than plain values of its root.
static func _overrides(state: SceneState) -> Variant:
	if state.get_node_count() != 2 or state.get_connection_count() > 0 or not state.get_node_groups(1).is_empty():
		return null
	var overrides := {}
	for index in state.get_node_property_count(1):
		var property := state.get_node_property_name(1, index)
		var value: Variant = state.get_node_property_value(1, index)
		if not _is_plain_value(value):
			return null
		if property != &"transform":
			overrides[property] = JSON.from_native(value)
	return overrides


# A node path may stand for an exported node, which only a scene can resolve.
static func _is_plain_value(value: Variant) -> bool:
	if value is Array:
		return value.get_typed_builtin() != TYPE_OBJECT and value.all(_is_plain_value)
	if value is Dictionary:
		var holds_objects: bool = TYPE_OBJECT in [value.get_typed_key_builtin(), value.get_typed_value_builtin()]
		return not holds_objects and _is_plain_value(value.keys()) and _is_plain_value(value.values())
	return typeof(value) != TYPE_OBJECT and typeof(value) != TYPE_NODE_PATH


static func _content(scene: PackedScene) -> Dictionary:
	var content: Dictionary = scene.get(&"_bundled")
	content.erase("node_ids")
	content.erase("id_paths")
	return content


# Returns text that is the same for equal content, whichever objects hold it.
func _describe(value: Variant) -> String:
	if value is Array:
		return "[%s]" % ",".join(Array(value).map(_describe))
	if value is Dictionary:
		return _describe([value.keys(), value.values()])
	if value is not Resource:
		return var_to_bytes(value).hex_encode()
	if not value.is_built_in():
		return value.resource_path
	if not _hashes.has(value):
		# A resource may lead back to itself.
		_hashes[value] = ""
		var stored := [value.get_class()]
		for property: Dictionary in value.get_property_list():
			if property.usage & PROPERTY_USAGE_STORAGE:
				stored.append([property.name, value.get(property.name)])
		_hashes[value] = _describe(stored).sha256_text()
	return _hashes[value]


func _write(scene: PackedScene, digest: String) -> String:
	var path := _folder.path_join(digest + ".scn")
	if not _written.has(digest) and not FileAccess.file_exists(path):
		DirAccess.make_dir_recursive_absolute(_folder)
		var error := ResourceSaver.save(scene, path)
		if error != OK:
			problem = "%s cannot be written: %s." % [path, error_string(error)]
	_written[digest] = true
	return path
