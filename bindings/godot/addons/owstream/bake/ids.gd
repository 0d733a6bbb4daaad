@tool
extends RefCounted
# Gives baked objects ids that outlast edits to their scene.
#
# A first id is a hash of the node's path. A file beside the scene remembers it with that path and with the unique id
# that Godot gives the node, so that either finds it again.

const HEADER := "# The ids that saves know this scene's objects by. Keep this file in version control."
const ID_MASK := (1 << 62) - 1

var _lines: Array[PackedStringArray] = []
var _taken: Dictionary[int, bool] = {}


# Returns false if the file is there but is damaged.
func read(path: String) -> bool:
	var text := FileAccess.get_file_as_string(path) if FileAccess.file_exists(path) else ""
	for line in text.replace("\r", "").split("\n", false):
		if line.begins_with("#"):
			continue
		var fields := line.split("\t", true, 2)
		if fields.size() != 3 or not fields[0].is_valid_int():
			return false
		_lines.append(fields)
	return true


# Fills in the `id` of each object that has none, from its `key` and its `path`.
func assign(objects: Array) -> void:
	var by_key: Dictionary[String, int] = {}
	var by_path: Dictionary[String, int] = {}
	var known: Dictionary[int, bool] = {}
	for fields in _lines:
		known[fields[0].to_int()] = true
		by_key[fields[1]] = fields[0].to_int()
		by_path[fields[2]] = fields[0].to_int()
	by_key.erase("")
	var keys_last := false
	for object: RefCounted in objects:
		_taken[object.id] = true
		keys_last = keys_last or by_key.get(object.key, -1) == by_path.get(object.path, -2)
	# A scene that a script writes anew has other unique ids each time, and a few of those would match by chance.
	for by_unique_id: bool in [keys_last, not keys_last]:
		for object: RefCounted in objects:
			_offer(object, by_key.get(object.key, 0) if by_unique_id else by_path.get(object.path, 0))
	for object: RefCounted in objects:
		var text: String = object.path
		while object.id == 0:
			var id := hash_text(text)
			_offer(object, 0 if known.has(id) else id)
			text += "+"


func write(path: String, objects: Array) -> Error:
	var file := FileAccess.open(path, FileAccess.WRITE)
	if file == null:
		return FileAccess.get_open_error()
	file.store_line(HEADER)
	for object: RefCounted in objects:
		file.store_line("%d\t%s\t%s" % [object.id, object.key, object.path])
	return file.get_error()


static func hash_text(text: String) -> int:
	return text.sha256_buffer().decode_s64(0) & ID_MASK


func _offer(object: RefCounted, id: int) -> void:
	if object.id == 0 and id != 0 and not _taken.has(id):
		object.id = id
		_taken[id] = true
