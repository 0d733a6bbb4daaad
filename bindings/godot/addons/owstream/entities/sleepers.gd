extends RefCounted
# Pauses streamed bodies where the ground under them may not be there, so that they do not fall out of the world.

const Entity := preload("entity.gd")

const LEAST_CHECKS := 2
const SHARE_PER_FRAME := 0.03

var _view: OwsEntityView
# In the order in which they are to be checked.
var _bodies: Dictionary[int, Entity] = {}


func _init(view: OwsEntityView) -> void:
	_view = view


func add(entity: Entity) -> void:
	_bodies[entity.id] = entity
	# A paused body is still in the way of others.
	for node: Node in [entity.node] + entity.node.find_children("*", "PhysicsBody3D", true, false):
		if node is PhysicsBody3D and node.disable_mode == CollisionObject3D.DISABLE_MODE_REMOVE:
			node.disable_mode = CollisionObject3D.DISABLE_MODE_MAKE_STATIC
	_pause(entity, true)


func remove(entity: Entity) -> void:
	_bodies.erase(entity.id)


func step(deadline_usec: int) -> void:
	var share := maxi(LEAST_CHECKS, int(_bodies.size() * SHARE_PER_FRAME))
	for turn in _bodies.size() if deadline_usec == OwsJobs.NO_DEADLINE else mini(_bodies.size(), share):
		if turn > 0 and Time.get_ticks_usec() >= deadline_usec:
			return
		_check_first()


func check(entity: Entity) -> void:
	if _bodies.has(entity.id):
		# One that the game has taken under a node of its own is the game's to look after.
		_pause(entity, entity.node.get_parent() == _view and not _is_safe(entity.node.position, entity.paused))


func _check_first() -> void:
	for id in _bodies:
		var entity := _bodies[id]
		_bodies.erase(id)
		_bodies[id] = entity
		check(entity)
		return


# A body wakes only near an observer that is ready, but a late cell elsewhere does not stop one that is moving.
func _is_safe(point: Vector3, waking: bool) -> bool:
	var stream := _view.world._stream
	var sliced := _view.layer.cell_size.sign()
	for observer in stream.observers:
		if ((observer.global_position - point) * sliced).length() > observer.physics_radius:
			continue
		for view in stream.views.all:
			if not view._is_solid_at(point):
				return false
		if not waking or observer.is_ready():
			return true
	return false


static func _pause(entity: Entity, paused: bool) -> void:
	if entity.paused == paused:
		return
	entity.paused = paused
	if paused:
		entity.process_mode = entity.node.process_mode
	entity.node.process_mode = Node.PROCESS_MODE_DISABLED if paused else entity.process_mode
