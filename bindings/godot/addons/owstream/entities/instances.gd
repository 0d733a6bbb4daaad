extends RefCounted
# Shows entities with no nodes of their own: their meshes in batches, and their collision in the physics server.

const Entity := preload("entity.gd")
const Prefab := preload("prefab.gd")
const Batch := preload("batch.gd")

const MIRROR := Transform3D.FLIP_X

# The entity that each body belongs to.
var owners: Dictionary[RID, int] = {}

var _view: OwsEntityView
var _space: RID
# For each part, its batches by block. A block's y is 1 for mirrored instances.
var _batches: Dictionary[Prefab.Part, Dictionary] = {}


func _init(view: OwsEntityView) -> void:
	_view = view
	_space = view.get_world_3d().space


func add(entity: Entity) -> void:
	var at: PackedFloat64Array = entity.record.position
	var size := _view.batch_size
	var block := Vector3i(floori(at[0] / size), 0, floori(at[2] / size))
	var in_block := Transform3D(
			Entity.read_basis(entity.details), Vector3(at[0] - block.x * size, at[1], at[2] - block.z * size))
	for index in entity.prefabs.size():
		var prefab := entity.prefabs[index]
		var placed := in_block * entity.part_transform(index)
		for part in prefab.parts:
			var drawn := placed * part.transform
			# The renderer reverses the winding only for a whole node, so mirrored instances need a mirrored batch.
			block.y = 1 if drawn.basis.determinant() < 0.0 else 0
			entity.slots.append(_batch_of(part, block).add(MIRROR * drawn if block.y == 1 else drawn))
		if _view.collision and not prefab.bodies.is_empty():
			placed.origin += _corner_of(block)
			for body in prefab.bodies:
				_add_body(entity, body, placed * body.transform)


func remove(entity: Entity) -> void:
	for slot in entity.slots:
		var batch: Batch = slot.batch
		if not batch.remove(slot):
			_batches[batch.part].erase(batch.block)
			if _batches[batch.part].is_empty():
				_batches.erase(batch.part)
			batch.free()
	for body in entity.bodies:
		owners.erase(body)
		PhysicsServer3D.free_rid(body)
	entity.slots.clear()
	entity.bodies.clear()


func shift_origin(offset: Vector3) -> void:
	for blocks: Dictionary in _batches.values():
		for batch: Batch in blocks.values():
			batch.position = _corner_of(batch.block)
	for body in owners:
		var at: Transform3D = PhysicsServer3D.body_get_state(body, PhysicsServer3D.BODY_STATE_TRANSFORM)
		PhysicsServer3D.body_set_state(body, PhysicsServer3D.BODY_STATE_TRANSFORM, at.translated(-offset))


func _corner_of(block: Vector3i) -> Vector3:
	return _view.world.to_scene(block.x * _view.batch_size, 0.0, block.z * _view.batch_size)


func _batch_of(part: Prefab.Part, block: Vector3i) -> Batch:
	if not _batches.has(part):
		_batches[part] = {}
	var batch: Batch = _batches[part].get(block)
	if batch == null:
		batch = Batch.new(part.mesh)
		batch.part = part
		batch.block = block
		batch.transform = Transform3D(MIRROR.basis if block.y == 1 else Basis.IDENTITY, _corner_of(block))
		for property in part.properties:
			batch.set(property, part.properties[property])
		_batches[part][block] = batch
		_view.add_child(batch)
	return batch


func _add_body(entity: Entity, body: Prefab.Body, at: Transform3D) -> void:
	var rid := PhysicsServer3D.body_create()
	PhysicsServer3D.body_set_mode(rid, PhysicsServer3D.BODY_MODE_STATIC)
	PhysicsServer3D.body_set_state(rid, PhysicsServer3D.BODY_STATE_TRANSFORM, at)
	for index in body.shapes.size():
		PhysicsServer3D.body_add_shape(rid, body.shapes[index].get_rid(), body.shape_transforms[index])
	PhysicsServer3D.body_set_collision_layer(rid, body.collision_layer)
	PhysicsServer3D.body_set_collision_mask(rid, body.collision_mask)
	var material := body.material
	if material != null:
		# The server takes a rough or an absorbent material as a negative number.
		var friction := -material.friction if material.rough else material.friction
		var bounce := -material.bounce if material.absorbent else material.bounce
		PhysicsServer3D.body_set_param(rid, PhysicsServer3D.BODY_PARAM_FRICTION, friction)
		PhysicsServer3D.body_set_param(rid, PhysicsServer3D.BODY_PARAM_BOUNCE, bounce)
	PhysicsServer3D.body_attach_object_instance_id(rid, _view.get_instance_id())
	PhysicsServer3D.body_set_space(rid, _space)
	owners[rid] = entity.id
	entity.bodies.append(rid)
