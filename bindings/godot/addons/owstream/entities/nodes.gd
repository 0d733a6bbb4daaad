extends RefCounted
# Shows entities as nodes, and tells the library what becomes of those.

const Entity := preload("entity.gd")
const Anchor := preload("anchor.gd")
const Shapes := preload("shapes.gd")
const Sleepers := preload("sleepers.gd")

const ID_META := &"_owstream_id"
# A moving node is written this often. The save is committed less often still.
const WRITE_INTERVAL_USEC := 250_000
# Physics and shifts of the origin round a position by less than this.
const LEAST_MOVE := 0.0005

var _view: OwsEntityView
var _native: OwsNative
var _sleepers: Sleepers
var _entities: Dictionary[int, Entity] = {}
# When each node that has moved is to be written, soonest first.
var _due_usec: Dictionary[int, int] = {}


func _init(view: OwsEntityView, native: OwsNative) -> void:
	_view = view
	_native = native
	_sleepers = Sleepers.new(view)


func size() -> int:
	return _entities.size()


static func id_of(node: Node) -> int:
	while node != null and not node.has_meta(ID_META):
		node = node.get_parent()
	return node.get_meta(ID_META) if node != null else 0


static func first_key(dictionary: Dictionary) -> int:
	for key: int in dictionary:
		return key
	return 0


# Makes an entity's node, outside the tree. Returns null if its scene has no Node3D at its root.
static func build(entity: Entity) -> Node3D:
	if not entity.details.has("parts"):
		return entity.prefabs[0].instantiate()
	var root := Node3D.new()
	for index in entity.prefabs.size():
		var part := entity.prefabs[index].instantiate()
		part.transform = Entity.part_transform(entity.details, index)
		root.add_child(part)
	return root


func add(entity: Entity, node: Node3D) -> void:
	var details := entity.details
	if details.get("name") is String and not details.name.is_empty():
		node.name = details.name
	if details.has("extras"):
		node.set_meta(&"extras", details.extras)
	for property: String in details.get("overrides", {}):
		node.set(property, JSON.to_native(details.overrides[property]))
	node.set_meta(ID_META, entity.id)
	node.transform = entity.placement(_view.world)

	var anchor := Anchor.new()
	anchor.moved.connect(_on_moved.bind(entity.id))
	anchor.freed.connect(_on_freed.bind(entity.id))
	node.add_child(anchor, false, Node.INTERNAL_MODE_BACK)
	entity.node = node
	entity.anchor = anchor
	entity.saved_transform = node.transform
	_entities[entity.id] = entity
	_view.add_child(node)
	if details.has("state") and node.has_method(&"load_state"):
		node.load_state(JSON.to_native(details.state))
	if Shapes.can_fall(node):
		_sleepers.add(entity)
	_view.world.entity_entered.emit(node, entity.id)


# From now on, nothing that happens to the node is saved.
func release(entity: Entity) -> void:
	_entities.erase(entity.id)
	_due_usec.erase(entity.id)
	_sleepers.remove(entity)


func step(deadline_usec: int) -> void:
	_sleepers.step(deadline_usec)
	while not _due_usec.is_empty():
		var id: int = first_key(_due_usec)
		if _due_usec[id] > Time.get_ticks_usec():
			return
		var entity := _entities[id]
		_sleepers.check(entity)
		save(entity)
		if Time.get_ticks_usec() >= deadline_usec:
			return


func save_all() -> void:
	for entity: Entity in _entities.values():
		save(entity)


# Writes whatever has changed. `whole` writes all of it, changed or not.
func save(entity: Entity, whole := false) -> void:
	if not _entities.has(entity.id):
		return
	_due_usec.erase(entity.id)
	if entity.node.is_queued_for_deletion():
		_on_freed(entity.id)
		return
	var at: Transform3D = entity.anchor.where()
	var was := entity.saved_transform
	var moved := at.origin.distance_to(was.origin) > LEAST_MOVE or not at.basis.is_equal_approx(was.basis)
	var changed := _take_state(entity)
	if not (moved or changed or whole):
		return
	if moved:
		place(entity, entity.node, at, _view.world)
	entity.record.data = Entity.encode(entity.details)
	var written: bool
	if moved or whole or not entity.active:
		written = _native.write_entity(_view.layer.index, entity.record)
	else:
		# An entity that has not moved goes on following the pack, so a later bake can still move it.
		written = _native.write_entity_data(entity.id, entity.record.data)
	if not written:
		_view.world._fail("%s cannot be saved: %s" % [entity.node.name, _native.get_error()])


# Puts a node's transform into its entity's record and details.
static func place(entity: Entity, node: Node3D, at: Transform3D, world: OwsWorld) -> void:
	if not entity.measured:
		entity.local_bounds = Shapes.bounds_of(node)
		entity.measured = true
	entity.saved_transform = at
	entity.record.position = world.to_world(at.origin)
	entity.record.bounds = Transform3D(at.basis) * entity.local_bounds
	Entity.write_basis(entity.details, at.basis)


func shift_origin(offset: Vector3) -> void:
	for entity: Entity in _entities.values():
		entity.saved_transform.origin -= offset
		entity.anchor.last_transform.origin -= offset


# Returns whether the node's own state differs from what was saved.
static func _take_state(entity: Entity) -> bool:
	if not entity.node.has_method(&"save_state"):
		return false
	var state: Variant = JSON.from_native(entity.node.save_state())
	var changed := JSON.stringify(state) != JSON.stringify(entity.details.get("state"))
	entity.details["state"] = state
	return changed


func _on_moved(id: int) -> void:
	if _entities.has(id) and not _due_usec.has(id):
		_due_usec[id] = Time.get_ticks_usec() + WRITE_INTERVAL_USEC


func _on_freed(id: int) -> void:
	if not _entities.has(id):
		return
	release(_entities[id])
	_view._roster.forget(id)
	if not _native.destroy_entity(id):
		_view.world._fail(_native.get_error())
