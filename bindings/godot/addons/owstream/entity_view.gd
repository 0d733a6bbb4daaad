class_name OwsEntityView
extends OwsLayerView
## Shows a layer of entities: a baked scene, or a glTF scene or a table from [code]owstream pack[/code].
##
## An [OwsWorld] makes one for each such layer. Add one under it yourself to change these settings.[br][br]
## An entity that is only [Node3D], [MeshInstance3D], [StaticBody3D] and [CollisionShape3D] nodes, with no script and no
## group, is drawn with a [MultiMesh]. A ray that hits one has this view as its collider: see
## [method OwsWorld.get_entity_of_body]. Any other entity is a child of this view.

const _Entity := preload("entities/entity.gd")
const _Group := preload("entities/group.gd")
const _Kind := preload("entities/kind.gd")
const _Prefabs := preload("entities/prefabs.gd")
const _Instances := preload("entities/instances.gd")
const _Nodes := preload("entities/nodes.gd")

## The format of the layers that it shows.
const FORMAT := "owstream.entities"

## The scene to show for each type of entity, in place of its mesh. A type that is the path of a scene needs no entry.
## Set it before the world opens.
@export var scenes: Dictionary[String, PackedScene] = {}
## Gives instances near an observer the collision that their scenes have.
## Turn it off for a layer that nothing touches.
@export var collision := true
## Gives glTF meshes collision with all their triangles. Meshes are shared, so it holds for other layers too.
@export var mesh_collision := false

var _native: OwsNative
var _prefabs: _Prefabs
var _instances: _Instances
var _nodes: _Nodes
# These have the entities that are nodes: in the scene, on their way in, on their way out, and in the scene though the
# library counts them as not loaded.
var _shown: Dictionary[int, _Entity] = {}
var _entering: Dictionary[int, _Entity] = {}
var _leaving: Dictionary[int, _Entity] = {}
var _inactive: Dictionary[int, _Entity] = {}
var _kinds: Dictionary[String, _Kind] = {}
var _kinds_version := 0
var _frames_skipped := 0
var _nodes_first := false
var _unknown_types: Dictionary[String, bool] = {}


func _accepts(candidate: OwsLayer) -> bool:
	return candidate.format == FORMAT and candidate.name != OwsWorld._Stream.SPAWN_LAYER


func _close() -> void:
	_clear()
	_kinds.clear()
	_instances = null
	_nodes = null
	_prefabs = null


func _step(deadline_usec: int) -> void:
	if _frames_skipped < OwsJobs._MOST_FRAMES_SKIPPED and Time.get_ticks_usec() >= deadline_usec:
		_frames_skipped += 1
		return
	_frames_skipped = 0
	_instances.look_round()
	var may_free := deadline_usec != OwsJobs.NO_DEADLINE
	while true:
		# The two kinds of work take turns, so that neither can starve the other.
		_nodes_first = not _nodes_first
		var worked := (_nodes_first and _move_node(may_free)) or _instances.do_piece() or _move_node(may_free)
		if not worked or Time.get_ticks_usec() >= deadline_usec:
			break
	if _nodes.size() > 0:
		_nodes.step(deadline_usec)
	if not _inactive.is_empty():
		_drop_one_if_far()


func _is_ready(observer: OwsObserver) -> bool:
	var here := observer.global_position
	var required := minf(observer.layer_radii.get(layer.name, observer.radius), observer.required_radius)
	if required <= 0.0:
		return true
	if not (_instances.has_all_within(here, required) and _instances.colliders.is_solid(here, observer.physics_radius)):
		return false
	var point := world.to_world(here)
	for id in _entering:
		if _entering[id].distance_to(point, layer.cell_size) <= required:
			return false
	return true


func _is_idle() -> bool:
	return _entering.is_empty() and _leaving.is_empty() and _instances.is_idle()


func _is_solid_at(point: Vector3) -> bool:
	return _instances.has_all_within(point, 0.0) and _instances.colliders.is_solid(point, 0.0)


func _shift_origin(offset: Vector3) -> void:
	super(offset)
	_instances.colliders.shift_origin(offset)
	_nodes.shift_origin(offset)


func _connect(native: OwsNative, prefabs: _Prefabs) -> void:
	_native = native
	_prefabs = prefabs
	_instances = _Instances.new(self)
	_nodes = _Nodes.new(self, native)


func _clear() -> void:
	_instances.clear()
	_entering.clear()
	for entity: _Entity in _shown.values():
		_retire(entity)
	for id: int in _leaving.keys():
		_take_out(id, false)


func _appear(columns: Dictionary) -> void:
	var group := _Group.new(columns)
	if _kinds_version != _prefabs.version:
		_kinds_version = _prefabs.version
		_kinds.clear()
	for kind_name: String in columns.names:
		group.kinds.append(_kinds[kind_name] if _kinds.has(kind_name) else _add_kind(kind_name))
	_instances.add(group)
	for id: int in _inactive.keys():
		if group.ids.has(id):
			_inactive[id].active = true
			_inactive.erase(id)
			_instances.remove(id)


func _add_kind(kind_name: String) -> _Kind:
	var kind := _Kind.new(kind_name, scenes, _prefabs)
	_kinds[kind_name] = kind
	if not kind.is_known and not _unknown_types.has(kind.type):
		_unknown_types[kind.type] = true
		push_warning('owstream: The entities of type "%s" in the layer "%s" of %s are not shown: they have no mesh, and'
				% [kind.type, layer.name, world.pack], " no scene in OwsEntityView.scenes.")
	return kind


# `lasts` is false for an entity that has been destroyed or replaced, of which nothing more may be saved.
func _disappear(cell: Vector4i, ids: PackedInt64Array, lasts: bool) -> void:
	for id in _instances.remove_from(cell, ids):
		_let_go(id, lasts)


func _let_go(id: int, lasts: bool) -> void:
	var entity: _Entity = _shown.get(id)
	if entity == null:
		if not _entering.erase(id):
			_instances.remove(id)
		return
	if lasts:
		_nodes.save(entity)
	if not _shown.has(id):
		return
	# What the game has taken under a node of its own stays, wherever it is carried.
	if lasts and entity.node.get_parent() != self:
		entity.active = false
		_inactive[id] = entity
	else:
		_retire(entity)


# Brings one node in or takes one out. Returns false if none was waiting.
func _move_node(may_free: bool) -> bool:
	if _leaving.size() > _entering.size():
		_take_out(_first_key(_leaving), may_free)
	elif _entering.is_empty():
		return false
	else:
		var entity := _entering[_first_key(_entering)]
		if _leaving.has(entity.id):
			_take_out(entity.id, may_free)
		else:
			_entering.erase(entity.id)
			_add_node(entity)
	return true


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


func _has(id: int) -> bool:
	return _shown.has(id) or _instances.has(id)


func _node_of(id: int) -> Node3D:
	return _shown[id].node if _shown.has(id) else null


func _make_node(id: int) -> Node3D:
	if not _shown.has(id):
		var entity := _instances.entity(id)
		_instances.remove(id)
		_instances.redraw()
		entity.details["node"] = true
		_add_node(entity)
		_nodes.save(entity, true)
	return _node_of(id)


func _transform_of(id: int) -> Transform3D:
	return _shown[id].anchor.where() if _shown.has(id) else _instances.entity(id).placement(world)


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
