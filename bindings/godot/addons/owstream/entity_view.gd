class_name OwsEntityView
extends OwsLayerView
## Shows a layer of entities: a baked scene, or a glTF scene or a table from [code]owstream pack[/code].
##
## An [OwsWorld] makes one for each such layer. Add one under it yourself to change these settings.[br][br]
## An entity that is only [Node3D], [MeshInstance3D], [StaticBody3D] and [CollisionShape3D] nodes, with no script and no
## group, is drawn with a [MultiMesh]. A ray that hits one has this view as its collider: see
## [method OwsWorld.get_entity_of_body]. Any other entity is a child of this view.

const _Group := preload("entities/group.gd")
const _Kind := preload("entities/kind.gd")
const _Prefabs := preload("entities/prefabs.gd")
const _Instances := preload("entities/instances.gd")
const _Roster := preload("entities/roster.gd")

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
var _roster: _Roster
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
	_roster = null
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
		var worked := _nodes_first and _roster.move_one(may_free)
		worked = worked or _instances.do_piece() or _roster.move_one(may_free)
		if not worked or Time.get_ticks_usec() >= deadline_usec:
			break
	_roster.step(deadline_usec)


func _is_ready(observer: OwsObserver) -> bool:
	var here := observer.global_position
	var required := minf(observer.layer_radii.get(layer.name, observer.radius), observer.required_radius)
	if required <= 0.0:
		return true
	return (_instances.has_all_within(here, required) and _roster.has_all_within(here, required)
			and _instances.colliders.is_solid(here, observer.physics_radius))


func _is_idle() -> bool:
	return _roster.is_idle() and _instances.is_idle()


func _is_solid_at(point: Vector3) -> bool:
	return _instances.has_all_within(point, 0.0) and _instances.colliders.is_solid(point, 0.0)


func _shift_origin(offset: Vector3) -> void:
	super(offset)
	_instances.colliders.shift_origin(offset)
	_roster.nodes.shift_origin(offset)


func _connect(native: OwsNative, prefabs: _Prefabs) -> void:
	_native = native
	_prefabs = prefabs
	_instances = _Instances.new(self)
	_roster = _Roster.new(self)


func _clear() -> void:
	_instances.clear()
	_roster.clear()


func _appear(columns: Dictionary) -> void:
	var group := _Group.new(columns)
	if _kinds_version != _prefabs.version:
		_kinds_version = _prefabs.version
		_kinds.clear()
	for kind_name: String in columns.names:
		group.kinds.append(_kinds[kind_name] if _kinds.has(kind_name) else _add_kind(kind_name))
	_instances.add(group)
	for id in _roster.activate(group.ids):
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
	if not _roster.let_go(id, lasts):
		_instances.remove(id)


func _has(id: int) -> bool:
	return _roster.shown.has(id) or _instances.has(id)


func _node_of(id: int) -> Node3D:
	return _roster.shown[id].node if _roster.shown.has(id) else null


func _make_node(id: int) -> Node3D:
	if not _roster.shown.has(id):
		var entity := _instances.entity(id)
		_instances.remove(id)
		_instances.redraw()
		entity.details["node"] = true
		_roster.add(entity)
		_roster.nodes.save(entity, true)
	return _node_of(id)


func _transform_of(id: int) -> Transform3D:
	if _roster.shown.has(id):
		return _roster.shown[id].anchor.where()
	return _instances.entity(id).placement(world)
