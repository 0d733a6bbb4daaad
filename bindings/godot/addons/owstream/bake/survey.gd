@tool
extends RefCounted
# Divides a scene into the objects that are to stream.

const Ids := preload("ids.gd")

const DEFAULT_LAYER := "objects"
const ID_META := &"owstream_id"


class BakedObject:
	extends RefCounted

	var node: Node3D
	var id := 0
	var path: String
	# Godot's unique ids of the node and of the instances round it, or empty.
	var key: String
	var transform: Transform3D
	var layer: String
	var distance: float


# What a node takes over from those above it.
class Context:
	extends RefCounted

	var transform := Transform3D.IDENTITY
	var layer := DEFAULT_LAYER
	var distance := 0.0
	var visible := true


var objects: Array[BakedObject] = []
var layer_states: Dictionary[String, OwsLayer.State] = {}
var warnings: PackedStringArray = []
var problem := ""

var _root: Node
var _object_of: Dictionary[Node, BakedObject] = {}
var _given_ids: Dictionary[int, String] = {}
var _unique_ids: Dictionary[String, Dictionary] = {}


func _init(root: Node) -> void:
	_root = root
	if root.get_class() not in ["Node", "Node3D"] or (root.get_script() != null and root is not OwsBakeGroup):
		warnings.append("Only the children of the root are baked, and not the root itself or its script.")
	_enter(root, Context.new())
	for node in _object_of:
		_cut_connections(node)
		_cut_references(node)


func _enter(folder: Node, above: Context) -> void:
	var context := Context.new()
	context.transform = _place(folder, above) if folder is Node3D else Transform3D.IDENTITY
	context.visible = above.visible and folder.visible if folder is Node3D else true
	context.layer = above.layer
	context.distance = above.distance
	if folder is OwsBakeGroup:
		context.distance = maxf(above.distance, folder.extra_distance)
		if not folder.layer_name.is_empty():
			context.layer = folder.layer_name
			if layer_states.get_or_add(context.layer, folder.initial_state) != folder.initial_state:
				problem = 'The groups of the layer "%s" differ in Initial State.' % context.layer
	for child: Node in folder.get_children():
		if _is_folder(child):
			_enter(child, context)
		elif child is Node3D and child is not Camera3D and child is not DirectionalLight3D:
			_add(child, context)
		else:
			warnings.append("%s is left out, since it belongs to no one place. Put it in the world's own scene."
					% _root.get_path_to(child))


static func _place(node: Node3D, above: Context) -> Transform3D:
	return node.transform if node.top_level else above.transform * node.transform


static func _is_folder(node: Node) -> bool:
	if node is OwsBakeGroup:
		return true
	if node.get_class() not in ["Node", "Node3D"] or node.get_script() != null:
		return false
	if not node.scene_file_path.is_empty() or not node.get_groups().is_empty():
		return false
	# A child such as an AnimationPlayer works on its siblings, so those stay together.
	return node is not Node3D or node.get_children().all(func(child: Node) -> bool:
		return child is Node3D or _is_folder(child))


func _add(node: Node3D, context: Context) -> void:
	var object := BakedObject.new()
	object.node = node
	object.path = str(_root.get_path_to(node))
	object.key = _key_of(node)
	object.transform = _place(node, context)
	object.layer = context.layer
	object.distance = context.distance
	node.visible = node.visible and context.visible
	layer_states.get_or_add(context.layer, OwsLayer.State.ON)
	if node.has_meta(ID_META):
		_take_given_id(object)
	objects.append(object)
	_object_of[node] = object
	for part: Node in node.find_children("*", "", true, false):
		_object_of[part] = object
		if part is RigidBody3D and node is not PhysicsBody3D and not part.freeze:
			warnings.append("Only the place of %s is saved, and not that of the body %s in it. Make the body the root."
					% [object.path, part.name])


func _take_given_id(object: BakedObject) -> void:
	var given: Variant = object.node.get_meta(ID_META)
	object.node.remove_meta(ID_META)
	object.id = given if given is int and given > 0 and given <= Ids.ID_MASK else Ids.hash_text(str(given))
	if _given_ids.has(object.id):
		problem = "%s and %s have the same owstream_id." % [_given_ids[object.id], object.path]
	_given_ids[object.id] = object.path


func _key_of(node: Node) -> String:
	if node == _root or node.owner == null:
		return ""
	var scene := node.owner.scene_file_path
	if not _unique_ids.has(scene):
		_unique_ids[scene] = _read_unique_ids(scene)
	var unique: int = _unique_ids[scene].get("./%s" % node.owner.get_path_to(node), 0)
	return "%s/%d" % [_key_of(node.owner), unique] if unique != 0 else ""


# No method gives a node's unique id, but its scene stores them in the order of its nodes.
static func _read_unique_ids(path: String) -> Dictionary[String, int]:
	var scene: PackedScene = load(path)
	var state := scene.get_state()
	var numbers: PackedInt32Array = scene.get(&"_bundled").get("node_ids", [])
	var by_path: Dictionary[String, int] = {}
	for index in mini(numbers.size(), state.get_node_count()):
		by_path[str(state.get_node_path(index))] = numbers[index]
	return by_path


func _cut_connections(node: Node) -> void:
	for connection: Dictionary in node.get_incoming_connections():
		var source := connection.signal.get_object() as Node
		if connection.flags & CONNECT_PERSIST and source != null and _object_of.get(source) != _object_of[node]:
			connection.signal.disconnect(connection.callable)
			_warn_of_link("The signal %s" % connection.signal.get_name(), source, node)


func _cut_references(node: Node) -> void:
	if node.get_script() == null:
		return
	for property: Dictionary in node.get_property_list():
		if property.hint != PROPERTY_HINT_NODE_TYPE or not property.usage & PROPERTY_USAGE_STORAGE:
			continue
		var target := node.get(property.name) as Node
		if target != null and _object_of.get(target) != _object_of[node]:
			node.set(property.name, null)
			_warn_of_link("The property %s" % property.name, node, target)


func _warn_of_link(what: String, from: Node, to: Node) -> void:
	warnings.append("%s of %s no longer reaches %s, since they stream apart. Put both in one scene."
			% [what, _root.get_path_to(from), _root.get_path_to(to)])
