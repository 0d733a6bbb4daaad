extends RefCounted
# Gives instances their collision, in the physics server, while their group is near an observer.

const Group := preload("group.gd")

# A group is made solid this far outside an observer's physics radius, and stays so for as far again.
const MARGIN := 48.0
# The groups are looked over when an observer has moved this far.
const SURVEY_STEP := 8.0
const BODIES_PER_PIECE := 2

# The entity that each body belongs to.
var owners: Dictionary[RID, int] = {}

var _view: OwsEntityView
var _space: RID
var _footprints: Dictionary[Group, Rect2] = {}
var _near: Dictionary[Group, bool] = {}
# Those that have too few bodies or too many.
var _changing: Array[Group] = []
# Each observer's x, z and physics radius at the last survey.
var _surveyed: PackedVector3Array = []


func _init(view: OwsEntityView) -> void:
	_view = view
	_space = view.get_world_3d().space


func add(group: Group) -> void:
	if _view.collision and not group.body_rows.is_empty():
		_footprints[group] = group.footprint(_view.world)
		for observer in _surveyed:
			if _footprints[group].grow(observer.z + MARGIN).has_point(Vector2(observer.x, observer.y)):
				_set_near(group, true)


func remove(group: Group) -> void:
	_footprints.erase(group)
	_near.erase(group)
	_changing.erase(group)
	while not group.bodies.is_empty():
		_free(group.bodies.pop_back())


# Frees the bodies of the entities that have left the group.
func drop(group: Group) -> void:
	for index in group.bodies.size():
		if group.gone.has(group.ids[group.body_rows[index]]):
			_free(group.bodies[index])
			group.bodies[index] = RID()


func is_idle() -> bool:
	survey()
	return _changing.is_empty()


# Returns false if there was nothing to do.
func do_piece() -> bool:
	if _changing.is_empty():
		return false
	var group := _changing[0]
	var wanted := group.body_rows.size() if _near.has(group) else 0
	for turn in mini(BODIES_PER_PIECE, absi(wanted - group.bodies.size())):
		if wanted > 0:
			group.bodies.append(_make(group, group.bodies.size()))
		else:
			_free(group.bodies.pop_back())
	if group.bodies.size() == wanted:
		_changing.pop_front()
	return true


func is_solid(centre: Vector3, radius: float) -> bool:
	survey()
	for group in _changing:
		if _near.has(group) and _footprints[group].grow(radius).has_point(Vector2(centre.x, centre.z)):
			return false
	return true


func shift_origin(offset: Vector3) -> void:
	_surveyed.clear()
	for group in _footprints:
		_footprints[group] = group.footprint(_view.world)
	for body in owners:
		var at: Transform3D = PhysicsServer3D.body_get_state(body, PhysicsServer3D.BODY_STATE_TRANSFORM)
		PhysicsServer3D.body_set_state(body, PhysicsServer3D.BODY_STATE_TRANSFORM, at.translated(-offset))


# Finds the groups that have come near an observer or been left behind.
func survey() -> void:
	if _footprints.is_empty():
		return
	var now: PackedVector3Array = []
	var observers := _view.world._stream.observers
	var moved := observers.size() != _surveyed.size()
	for observer in observers:
		var at := observer.global_position
		now.append(Vector3(at.x, at.z, observer.physics_radius))
		moved = moved or now[-1].distance_to(_surveyed[now.size() - 1]) > SURVEY_STEP
	if not moved:
		return
	_surveyed = now
	var staying: Dictionary[Group, bool] = {}
	for observer in now:
		var inner := Rect2(observer.x, observer.y, 0, 0).grow(observer.z + MARGIN)
		var outer := inner.grow(MARGIN)
		for group in _footprints:
			if outer.intersects(_footprints[group], true):
				staying[group] = true
				if inner.intersects(_footprints[group], true):
					_set_near(group, true)
	for group: Group in _near.keys():
		if not staying.has(group):
			_set_near(group, false)


func _set_near(group: Group, near: bool) -> void:
	if near == _near.has(group):
		return
	if near:
		_near[group] = true
	else:
		_near.erase(group)
	if not _changing.has(group):
		_changing.append(group)


func _free(body: RID) -> void:
	if owners.erase(body):
		PhysicsServer3D.free_rid(body)


func _make(group: Group, index: int) -> RID:
	var id := group.ids[group.body_rows[index]]
	if group.gone.has(id):
		return RID()
	var body := group.body_kinds[index]
	var at := group.body_transforms[index].translated(group.corner(_view.world))
	var rid := PhysicsServer3D.body_create()
	PhysicsServer3D.body_set_mode(rid, PhysicsServer3D.BODY_MODE_STATIC)
	PhysicsServer3D.body_set_state(rid, PhysicsServer3D.BODY_STATE_TRANSFORM, at)
	for shape in body.shapes.size():
		PhysicsServer3D.body_add_shape(rid, body.shapes[shape].get_rid(), body.shape_transforms[shape])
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
	owners[rid] = id
	return rid
