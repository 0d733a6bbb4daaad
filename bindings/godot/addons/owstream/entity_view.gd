class_name OwsEntityView
extends OwsLayerView
## Shows a layer of entities: a baked scene, or a glTF scene or a table from [code]owstream pack[/code].
##
## An [OwsWorld] makes one for each such layer. Add one under it yourself to change these settings.[br][br]
## An entity that is only [Node3D], [MeshInstance3D], [StaticBody3D] and [CollisionShape3D] nodes, with no script and no
## group, is drawn with a [MultiMesh]. A ray that hits one has this view as its collider: see
## [method OwsWorld.get_entity_of_body]. Any other entity is a child of this view.

const _Entity := preload("entities/entity.gd")
const _Prefab := preload("entities/prefab.gd")
const _Prefabs := preload("entities/prefabs.gd")
const _Instances := preload("entities/instances.gd")
const _Nodes := preload("entities/nodes.gd")

## The format of the layers that it shows.
const FORMAT := "owstream.entities"
# A frame takes this share of the queue, or the least number, so that a cell's entities are spread over several frames.
const _QUEUE_SHARE := 4
const _LEAST_PER_FRAME := 2

## The scene to show for each type of entity, in place of its mesh. A type that is the path of a scene needs no entry.
@export var scenes: Dictionary[String, PackedScene] = {}
## Gives instances the collision that their scenes have. Turn it off for a layer that nothing touches.
@export var collision := true
## Gives glTF meshes collision with all their triangles. Meshes are shared, so it holds for other layers too.
@export var mesh_collision := false
## The width of the blocks in which instances are drawn and culled together. Set it before the world opens.
@export_range(16, 1024, 1, "or_greater", "suffix:m") var batch_size := 128.0

var _native: OwsNative
var _prefabs: _Prefabs
var _instances: _Instances
var _nodes: _Nodes
var _shown: Dictionary[int, _Entity] = {}
# The records of those that have appeared and are not shown yet, and those that have gone and are still in the scene.
var _entering: Dictionary[int, Dictionary] = {}
var _leaving: Dictionary[int, _Entity] = {}
var _inactive: Dictionary[int, _Entity] = {}
var _unknown_types: Dictionary[String, bool] = {}


func _accepts(candidate: OwsLayer) -> bool:
	return candidate.format == FORMAT and candidate.name != OwsWorld._Stream.SPAWN_LAYER


func _close() -> void:
	_clear()
	_entering.clear()
	_instances = null
	_nodes = null
	_prefabs = null


func _step(deadline_usec: int) -> void:
	if _nodes.size() > 0:
		_nodes.step(deadline_usec)
		if not _inactive.is_empty():
			_drop_one_if_far()
	var waiting := _entering.size() + _leaving.size()
	if waiting == 0:
		return
	var hurried := deadline_usec == OwsJobs.NO_DEADLINE
	@warning_ignore("integer_division")
	for turn in waiting if hurried else maxi(_LEAST_PER_FRAME, waiting / _QUEUE_SHARE):
		# They take turns, so that neither kind can starve the other.
		if not _leaving.is_empty() and (_entering.is_empty() or turn % 2 == 1):
			_take_out(_first_key(_leaving), not hurried)
		elif not _entering.is_empty():
			_bring_in(_first_key(_entering), not hurried)
		if Time.get_ticks_usec() >= deadline_usec:
			return


func _is_ready(observer: OwsObserver) -> bool:
	if _entering.is_empty():
		return true
	var required: float = _get_window(observer).get("required_radius", 0.0)
	var point := world.to_world(observer.global_position)
	for id in _entering:
		if required > 0.0 and _Entity.distance_to(_entering[id], point, layer.cell_size) <= required:
			return false
	return true


func _is_idle() -> bool:
	return _entering.is_empty() and _leaving.is_empty()


func _shift_origin(offset: Vector3) -> void:
	super(offset)
	_instances.shift_origin(offset)
	_nodes.shift_origin(offset)


func _connect(native: OwsNative, prefabs: _Prefabs) -> void:
	_native = native
	_prefabs = prefabs
	_instances = _Instances.new(self)
	_nodes = _Nodes.new(self, native)


func _clear() -> void:
	for entity: _Entity in _shown.values():
		_retire(entity)
	for id: int in _leaving.keys():
		_take_out(id, false)


func _appear(record: Dictionary) -> void:
	if _inactive.erase(record.id):
		_shown[record.id].active = true
	else:
		_entering[record.id] = record


# `lasts` is false for an entity that has been destroyed or replaced, of which nothing more may be saved.
func _disappear(id: int, lasts: bool) -> void:
	var entity: _Entity = _shown.get(id)
	if _entering.erase(id) or entity == null:
		return
	if lasts and entity.node != null:
		_nodes.save(entity)
	if not _shown.has(id):
		return
	# What the game has taken under a node of its own stays, wherever it is carried.
	if lasts and entity.node != null and entity.node.get_parent() != self:
		entity.active = false
		_inactive[id] = entity
	else:
		_retire(entity)


func _bring_in(id: int, may_free: bool) -> void:
	var entity := _Entity.new(_entering[id])
	_entering.erase(id)
	entity.details = OwsLayer.parse_object(entity.record.data)
	if not _find_prefabs(entity):
		return
	if entity.prefabs[0].loading:
		_entering[id] = entity.record
		return
	if _leaving.has(id):
		_take_out(id, may_free)
	if entity.is_instance():
		_shown[id] = entity
		_instances.add(entity)
	else:
		_add_node(entity)


func _find_prefabs(entity: _Entity) -> bool:
	var type: String = entity.record.type
	var assets: PackedStringArray = entity.record.assets
	if scenes.get(type) != null:
		entity.details.erase("parts")
		entity.prefabs.append(_prefabs.of_type(scenes[type]))
	elif entity.details.get("parts") is Array and not entity.details.parts.is_empty():
		for part: Dictionary in entity.details.parts:
			entity.prefabs.append(_prefabs.by_asset.get(part.get("mesh", "")))
	elif not assets.is_empty() and _prefabs.by_asset.has(assets[0]):
		entity.prefabs.append(_prefabs.by_asset[assets[0]])
	elif type.begins_with("res://") or type.begins_with("uid://"):
		entity.prefabs.append(_prefabs.of_path(type))
	elif not _unknown_types.has(type):
		_unknown_types[type] = true
		push_warning('owstream: The entities of type "%s" in the layer "%s" of %s are not shown: they have no mesh, and'
				% [type, layer.name, world.pack], " no scene in OwsEntityView.scenes.")
	return not entity.prefabs.is_empty() and not entity.prefabs.has(null)


func _add_node(entity: _Entity) -> Node3D:
	var node := _Nodes.build(entity)
	if node == null:
		world._fail("The root of %s is not a Node3D." % entity.prefabs[0].scene.resource_path)
		return null
	_shown[entity.id] = entity
	_nodes.add(entity, node)
	return node


func _retire(entity: _Entity) -> void:
	_forget(entity.id)
	_nodes.release(entity)
	_leaving[entity.id] = entity


func _forget(id: int) -> void:
	_shown.erase(id)
	_inactive.erase(id)


# A node is freed at once only where none of its own methods can be running, so that the frame budget covers the cost.
func _take_out(id: int, may_free: bool) -> void:
	var entity := _leaving[id]
	_leaving.erase(id)
	_instances.remove(entity)
	if is_instance_valid(entity.node):
		world.entity_exiting.emit(entity.node, id)
	if is_instance_valid(entity.node):
		if may_free:
			entity.node.free()
		else:
			entity.node.queue_free()


func _spawn(scene: PackedScene, at: Transform3D) -> Node3D:
	if scene == null or scene.resource_path.is_empty() or scene.is_built_in():
		world._fail("Only a scene that has a file of its own can be spawned, since the save holds its path.")
		return null
	var entity := _Entity.new({"id": 0, "type": scene.resource_path})
	entity.prefabs.append(_prefabs.of_type(scene))
	var node := _Nodes.build(entity)
	if node == null:
		world._fail("The root of %s is not a Node3D." % scene.resource_path)
		return null
	entity.details["node"] = true
	_Nodes.place(entity, node, at, world)
	entity.record.data = _Entity.encode(entity.details)
	entity.id = _native.spawn_entity(layer.index, entity.record)
	if entity.id == 0:
		node.free()
		world._fail("%s cannot be spawned: %s" % [scene.resource_path, _native.get_error()])
		return null
	entity.record.id = entity.id
	entity.active = false
	_inactive[entity.id] = entity
	_shown[entity.id] = entity
	_nodes.add(entity, node)
	return node


func _make_node(id: int) -> Node3D:
	var entity := _shown[id]
	if entity.node == null:
		_instances.remove(entity)
		entity.details["node"] = true
		_add_node(entity)
		_nodes.save(entity, true)
	return entity.node


func _transform_of(id: int) -> Transform3D:
	var entity := _shown[id]
	return entity.anchor.where() if entity.node != null else entity.placement(world)


# No event comes for a node that was spawned or put down where nothing is loaded, so each is looked at in turn.
func _drop_one_if_far() -> void:
	var entity: _Entity = _inactive[_first_key(_inactive)]
	_inactive.erase(entity.id)
	_inactive[entity.id] = entity
	if entity.node.get_parent() != self:
		return
	for observer in world._stream.observers:
		var reach: float = _get_window(observer).get("radius", 0.0)
		if ((observer.global_position - entity.node.position) * layer.cell_size.sign()).length() <= reach:
			return
	_nodes.save(entity)
	if _shown.has(entity.id):
		_retire(entity)


func _drop_inactive() -> void:
	for entity: _Entity in _inactive.values():
		_retire(entity)


static func _id_of(node: Node) -> int:
	while node != null and not node.has_meta(_Nodes.ID_META):
		node = node.get_parent()
	return node.get_meta(_Nodes.ID_META) if node != null else 0


static func _first_key(dictionary: Dictionary) -> int:
	for key: int in dictionary:
		return key
	return 0
