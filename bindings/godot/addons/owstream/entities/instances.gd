extends RefCounted
# Takes each group from its appearance, through a worker, into the scene and out again, one batch at a time.

const Entity := preload("entity.gd")
const Group := preload("group.gd")
const Batch := preload("batch.gd")
const Colliders := preload("colliders.gd")

# Making and freeing a node costs several times as much as filling one again.
const MOST_SPARES := 128

var colliders: Colliders

var _view: OwsEntityView
# An index of all ids would cost the main thread for each instance, so an entity is found by its cell or by a search.
var _by_cell: Dictionary[Vector4i, Array] = {}
var _groups: Dictionary[Group, bool] = {}
var _last_found: Group
# These still draw some that have gone. The rest of a cell often follows in the next event, so that work waits.
var _outdated: Dictionary[Group, bool] = {}
# A group waits for its scenes, and is then prepared, drawn and at last cleared. It is pending until it is drawn.
var _pending: Array[Group] = []
var _waiting: Array[Group] = []
var _drawing: Array[Group] = []
var _clearing: Array[Group] = []
var _spares: Array[Batch] = []


func _init(view: OwsEntityView) -> void:
	_view = view
	colliders = Colliders.new(view)


func add(group: Group) -> void:
	_groups[group] = true
	_by_cell.get_or_add(group.cell, []).append(group)
	_pending.append(group)
	if group.is_loading():
		_waiting.append(group)
	else:
		_prepare(group)


# Takes out those of `ids` that the groups of a cell have, and returns the others.
func remove_from(cell: Vector4i, ids: PackedInt64Array) -> PackedInt64Array:
	for group: Group in _by_cell.get(cell, []).duplicate():
		if group.ids == ids:
			_remove_group(group)
			return group.gone.keys()
		var others: PackedInt64Array = []
		for id in ids:
			if group.ids.has(id) and not group.gone.has(id):
				group.gone[id] = true
			else:
				others.append(id)
		if others.size() < ids.size():
			_shrink(group)
		ids = others
	return ids


func remove(id: int) -> void:
	var group := _find(id)
	if group != null:
		group.gone[id] = true
		_shrink(group)


# Takes the instances that have been removed out of their batches and the physics server.
func redraw() -> void:
	for group in _outdated:
		colliders.drop(group)
		for batch in group.batches:
			batch.drop(group.ids, group.gone)
	_outdated.clear()


func clear() -> void:
	for group: Group in _groups.keys():
		_remove_group(group)
	while do_piece():
		pass
	while not _spares.is_empty():
		_spares.pop_back().free()


func has(id: int) -> bool:
	var group := _find(id)
	return group != null and group.shown


func entity(id: int) -> Entity:
	var group := _find(id)
	return group.entity(group.ids.find(id))


func get_ids() -> PackedInt64Array:
	var ids: PackedInt64Array = []
	for group in _groups:
		if group.shown:
			ids.append_array(Array(group.ids).filter(func(id: int) -> bool: return not group.gone.has(id)))
	return ids


func size() -> int:
	var count := 0
	for group in _groups:
		count += group.ids.size() - group.gone.size() if group.shown else 0
	return count


func is_idle() -> bool:
	return _pending.is_empty() and _clearing.is_empty() and _outdated.is_empty() and colliders.is_idle()


func has_all_within(centre: Vector3, radius: float) -> bool:
	var point := Vector2(centre.x, centre.z)
	for group in _pending:
		var footprint := group.footprint(_view.world)
		if point.distance_to(point.clamp(footprint.position, footprint.end)) <= radius:
			return false
	return true


# Finds the work that has become possible or needed since the last frame.
func look_round() -> void:
	colliders.survey()
	if not _outdated.is_empty():
		redraw()
	for index in range(_waiting.size() - 1, -1, -1):
		if not _waiting[index].is_loading():
			_prepare(_waiting.pop_at(index))


# Does the most urgent piece of work. Returns false if there was none.
func do_piece() -> bool:
	if colliders.do_piece():
		return true
	if not _drawing.is_empty() and _drawing.size() >= _clearing.size():
		_draw_one(_drawing[0])
	elif not _clearing.is_empty():
		_clear_one(_clearing[0])
	else:
		return false
	return true


func _find(id: int) -> Group:
	if _last_found != null and _last_found.has(id):
		return _last_found
	for group in _groups:
		if group.ids.has(id) and not group.gone.has(id):
			_last_found = group
			return group
	return null


func _prepare(group: Group) -> void:
	group.job = _view.world.jobs.add(group.prepare, _on_prepared.bind(group))


func _on_prepared(group: Group) -> void:
	group.job = null
	colliders.add(group)
	if group.draws.is_empty():
		_finish(group)
	else:
		_drawing.append(group)
	for id in group.unshown:
		group.gone[id] = true
	for node_entity in group.nodes:
		if not group.gone.has(node_entity.id):
			group.gone[node_entity.id] = true
			_view._roster.queue(node_entity)
	group.nodes.clear()
	if group.gone.size() == group.ids.size():
		_remove_group(group)


func _draw_one(group: Group) -> void:
	var batch: Batch = _spares.pop_back()
	if batch == null:
		batch = Batch.new()
		_view.add_child(batch)
	batch.fill(group.draws[group.batches.size()], group.corner(_view.world))
	if not group.gone.is_empty():
		batch.drop(group.ids, group.gone)
	group.batches.append(batch)
	if group.batches.size() == group.draws.size():
		_drawing.erase(group)
		_finish(group)


func _clear_one(group: Group) -> void:
	var batch: Batch = group.batches.pop_back()
	if _spares.size() < MOST_SPARES:
		batch.empty()
		_spares.append(batch)
	else:
		batch.free()
	if group.batches.is_empty():
		_clearing.pop_front()


func _finish(group: Group) -> void:
	group.shown = true
	_pending.erase(group)


func _shrink(group: Group) -> void:
	if group.gone.size() == group.ids.size():
		_remove_group(group)
	else:
		_outdated[group] = true


func _remove_group(group: Group) -> void:
	_groups.erase(group)
	_last_found = null
	_outdated.erase(group)
	_by_cell[group.cell].erase(group)
	if _by_cell[group.cell].is_empty():
		_by_cell.erase(group.cell)
	if group.job != null:
		group.job.cancel()
		group.job = null
	if not group.shown:
		_pending.erase(group)
		_waiting.erase(group)
		_drawing.erase(group)
	colliders.remove(group)
	if not group.batches.is_empty():
		_clearing.append(group)
