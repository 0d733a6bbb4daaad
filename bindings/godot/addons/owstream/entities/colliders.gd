extends RefCounted
# Gives instances their collision, in the physics server, while their group is near an observer.

const Group := preload("group.gd")

# A group is made solid this far outside an observer's physics radius, and stays so for as far again.
const MARGIN := 32.0
# It is made solid this much earlier in the direction in which the observer is going.
const LOOK_AHEAD := 96.0
# The groups are looked over when an observer has moved this far.
const SURVEY_STEP := 16.0
const BODIES_PER_PIECE := 6

# The entity that each body belongs to.
var owners: Dictionary[RID, int] = {}

var _view: OwsEntityView
var _space: RID
var _footprints: Dictionary[Group, Rect2] = {}
var _near: Dictionary[Group, bool] = {}
# Those that have too few bodies, nearest first, and those that have too many.
var _making: Array[Group] = []
var _freeing: Array[Group] = []
# The ground that is to be solid for each observer.
var _wanted: Array[Rect2] = []
# Each observer's x, z and physics radius at the last survey.
var _surveyed: PackedVector3Array = []


func _init(view: OwsEntityView) -> void:
	_view = view
	_space = view.get_world_3d().space


func add(group: Group) -> void:
	if _view.collision and not group.body_rows.is_empty():
		_footprints[group] = group.footprint(_view.world)
		for area in _wanted:
			if area.intersects(_footprints[group], true):
				_set_near(group, true)


func remove(group: Group) -> void:
	_footprints.erase(group)
	_near.erase(group)
	_making.erase(group)
	_freeing.erase(group)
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
	return _making.is_empty() and _freeing.is_empty()


# Returns false if there was nothing to do.
func do_piece() -> bool:
	var queue := _freeing if _making.is_empty() else _making
	if queue.is_empty():
		return false
	var group := queue[0]
	var wanted := group.body_rows.size() if _near.has(group) else 0
	for turn in mini(BODIES_PER_PIECE, absi(wanted - group.bodies.size())):
		if wanted > 0:
			group.bodies.append(_make(group, group.bodies.size()))
		else:
			_free(group.bodies.pop_back())
	if group.bodies.size() == wanted:
		queue.pop_front()
	return true


func is_solid(centre: Vector3, radius: float) -> bool:
	survey()
	for group in _making:
		if _footprints[group].grow(radius).has_point(Vector2(centre.x, centre.z)):
			return false
	return true


func shift_origin(offset: Vector3) -> void:
	_surveyed.clear()
	_wanted.clear()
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
	if moved:
		_wanted.clear()
		for index in now.size():
			_wanted.append(_area_of(now[index], _surveyed[index] if now.size() == _surveyed.size() else now[index]))
		_surveyed = now
		_sort_groups()


static func _area_of(observer: Vector3, before: Vector3) -> Rect2:
	var area := Rect2(observer.x, observer.y, 0, 0).grow(observer.z + MARGIN)
	var ahead := Vector2(observer.x - before.x, observer.y - before.y).normalized() * LOOK_AHEAD
	return area.merge(Rect2(area.position + ahead, area.size))


func _sort_groups() -> void:
	var staying: Dictionary[Group, bool] = {}
	for area in _wanted:
		var outer := area.grow(MARGIN)
		for group in _footprints:
			if outer.intersects(_footprints[group], true):
				staying[group] = true
				if area.intersects(_footprints[group], true):
					_set_near(group, true)
	for group: Group in _near.keys():
		if not staying.has(group):
			_set_near(group, false)
	_making.sort_custom(func(a: Group, b: Group) -> bool: return _distance_to(a) < _distance_to(b))


func _distance_to(group: Group) -> float:
	var least := INF
	for observer in _surveyed:
		var point := Vector2(observer.x, observer.y)
		least = minf(least, point.distance_to(point.clamp(_footprints[group].position, _footprints[group].end)))
	return least


func _set_near(group: Group, near: bool) -> void:
	if near and not _near.has(group):
		_near[group] = true
		_freeing.erase(group)
		_making.append(group)
	elif not near and _near.erase(group):
		_making.erase(group)
		_freeing.append(group)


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
