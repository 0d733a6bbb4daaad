extends RefCounted
# Decides when each entity's node enters and leaves the scene.

const Entity := preload("entity.gd")
const Nodes := preload("nodes.gd")

var nodes: Nodes
var shown: Dictionary[int, Entity] = {}

var _view: OwsEntityView
var _entering: Dictionary[int, Entity] = {}
var _leaving: Dictionary[int, Entity] = {}
# These are in the scene, though the library counts them as not loaded.
var _inactive: Dictionary[int, Entity] = {}


func _init(view: OwsEntityView) -> void:
	_view = view
	nodes = Nodes.new(view, view._native)


func step(deadline_usec: int) -> void:
	if not shown.is_empty():
		nodes.step(deadline_usec)
	if not _inactive.is_empty():
		_drop_one_if_far()


func is_idle() -> bool:
	return _entering.is_empty() and _leaving.is_empty()


func has_all_within(centre: Vector3, radius: float) -> bool:
	var point := _view.world.to_world(centre)
	for id in _entering:
		if _entering[id].distance_to(point, _view.layer.cell_size) <= radius:
			return false
	return true


func queue(entity: Entity) -> void:
	_entering[entity.id] = entity


# Returns those of `ids`, which have just appeared, whose nodes are in the scene already.
func activate(ids: PackedInt64Array) -> PackedInt64Array:
	var present: PackedInt64Array = []
	for id: int in _inactive.keys():
		if ids.has(id):
			_inactive[id].active = true
			_inactive.erase(id)
			present.append(id)
	return present


# Returns false if the entity has no node, and none is on its way.
func let_go(id: int, lasts: bool) -> bool:
	var entity: Entity = shown.get(id)
	if entity == null:
		return _entering.erase(id)
	if lasts:
		nodes.save(entity)
	if not shown.has(id):
		return true
	# What the game has taken under a node of its own stays, wherever it is carried.
	if lasts and entity.node.get_parent() != _view:
		entity.active = false
		_inactive[id] = entity
	else:
		_retire(entity)
	return true


func clear() -> void:
	_entering.clear()
	for entity: Entity in shown.values():
		_retire(entity)
	for id: int in _leaving.keys():
		_take_out(id, false)


func spawn(scene: PackedScene, at: Transform3D) -> Node3D:
	if scene == null or scene.resource_path.is_empty() or scene.is_built_in():
		_view.world._fail("Only a scene that has a file of its own can be spawned, since the save holds its path.")
		return null
	var entity := Entity.new({"id": 0, "type": scene.resource_path})
	entity.prefabs.append(_view._prefabs.of_type(scene))
	var node := Nodes.build(entity)
	if node == null:
		_view.world._fail("The root of %s is not a Node3D." % scene.resource_path)
		return null
	entity.details["node"] = true
	Nodes.place(entity, node, at, _view.world)
	entity.record.data = Entity.encode(entity.details)
	entity.id = _view._native.spawn_entity(_view.layer.index, entity.record)
	if entity.id == 0:
		node.free()
		_view.world._fail("%s cannot be spawned: %s" % [scene.resource_path, _view._native.get_error()])
		return null
	entity.record.id = entity.id
	entity.active = false
	_inactive[entity.id] = entity
	shown[entity.id] = entity
	nodes.add(entity, node)
	return node


func add(entity: Entity) -> Node3D:
	var node := Nodes.build(entity)
	if node == null:
		_view.world._fail("The root of %s is not a Node3D." % entity.prefabs[0].scene.resource_path)
		return null
	shown[entity.id] = entity
	nodes.add(entity, node)
	return node


# Brings one node in or takes one out. Returns false if none was waiting.
func move_one(may_free: bool) -> bool:
	if _leaving.size() > _entering.size():
		_take_out(Nodes.first_key(_leaving), may_free)
	elif _entering.is_empty():
		return false
	else:
		var entity := _entering[Nodes.first_key(_entering)]
		if _leaving.has(entity.id):
			_take_out(entity.id, may_free)
		else:
			_entering.erase(entity.id)
			add(entity)
	return true


# No event comes for a node that was spawned or put down where nothing is loaded, so each is looked at in turn.
func _drop_one_if_far() -> void:
	var entity: Entity = _inactive[Nodes.first_key(_inactive)]
	_inactive.erase(entity.id)
	_inactive[entity.id] = entity
	if entity.node.get_parent() != _view:
		return
	for observer in _view.world._stream.observers:
		var reach: float = _view._get_window(observer).get("radius", 0.0)
		if ((observer.global_position - entity.node.position) * _view.layer.cell_size.sign()).length() <= reach:
			return
	nodes.save(entity)
	if shown.has(entity.id):
		_retire(entity)


func drop_inactive() -> void:
	for entity: Entity in _inactive.values():
		_retire(entity)


func forget(id: int) -> void:
	shown.erase(id)
	_inactive.erase(id)


func _retire(entity: Entity) -> void:
	forget(entity.id)
	nodes.release(entity)
	_leaving[entity.id] = entity


# A node is freed at once only where none of its own methods can be running, so that the frame budget covers the cost.
func _take_out(id: int, may_free: bool) -> void:
	var entity := _leaving[id]
	_leaving.erase(id)
	if is_instance_valid(entity.node):
		_view.world.entity_exiting.emit(entity.node, id)
	if is_instance_valid(entity.node):
		if may_free:
			entity.node.free()
		else:
			entity.node.queue_free()
