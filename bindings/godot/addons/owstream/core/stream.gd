extends RefCounted
# One opening of a world: its observers, its frame, and the events that concern it as a whole.

const Views := preload("views.gd")
const Pace := preload("pace.gd")
const Origin := preload("origin.gd")

enum Event {
	FAIL = 3, OVER_BUDGET = 5, SAVED = 8, ORIGIN_SHIFT = 10, RECORDING_FAILED = 14, SAVE_DAMAGED = 15, RESTORED = 18,
	SWITCHED = 19,
}

const SPAWN_LAYER := "spawned"
const SPAWN_CELL_SIZE := 64.0
const FLUSH_TIMEOUT_S := 30.0
const ERRORS: Dictionary[int, Error] = {
	0: OK, -1: ERR_INVALID_PARAMETER, -4: ERR_FILE_NOT_FOUND, -5: ERR_FILE_CORRUPT, -6: ERR_UNAVAILABLE,
	-7: ERR_FILE_UNRECOGNIZED, -8: ERR_INVALID_DATA, -9: ERR_OUT_OF_MEMORY, -14: ERR_ALREADY_IN_USE,
}

var world: OwsWorld
var native := OwsNative.new()
var views := Views.new()
var observers: Array[OwsObserver] = []
var origin_outdated := true
var busy := false

var _time_s := 0.0
var _restores := 0
var _library_usec := 0
var _pace := Pace.new()
# The library refuses some calls inside its callbacks, so the game hears of things once the update is over.
var _signals: Array[Callable] = []


func open(owner: OwsWorld, settings: Dictionary) -> Error:
	world = owner
	_library_usec = int(settings.frame_budget_s * 1e6)
	var status := native.open(settings, _on_event)
	if status != 0:
		world._fail(native.get_error())
		return ERRORS.get(status, FAILED)
	var added := native.add_entity_layer(SPAWN_LAYER, SPAWN_CELL_SIZE) and native.remove_edge()
	return OK if check(added) else ERR_INVALID_DATA


func close() -> void:
	busy = true
	_save_all()
	# The game's listeners may still write to the world as its nodes go.
	for view in views.of_entities:
		view._clear()
	for observer: OwsObserver in observers.duplicate():
		remove_observer(observer)
	check(native.close())
	world.jobs._drain()
	views.close()


# The library starts with the origin at zero, so a scene that an earlier opening has shifted goes back.
func reset_origin() -> void:
	if world._origin != PackedFloat64Array([0.0, 0.0, 0.0]):
		_shift_origin([-world._origin[0], -world._origin[1], -world._origin[2]])


# Reports the library's last error unless `succeeded`.
func check(succeeded: bool) -> bool:
	if not succeeded:
		world._fail(native.get_error())
	return succeeded


func add_observer(observer: OwsObserver) -> void:
	observers.append(observer)
	observer._stream = self
	observer._outdated = true
	observer._send()
	origin_outdated = true


func remove_observer(observer: OwsObserver) -> void:
	observers.erase(observer)
	if observer._handle != 0:
		native.remove_observer(observer._handle)
	observer._stream = null
	observer._handle = 0
	observer._was_ready = false
	origin_outdated = true


func step(delta: float, hurried: bool) -> void:
	var start_usec := Time.get_ticks_usec()
	busy = true
	_time_s += delta
	for observer in observers:
		observer._send()
	if _pace.is_strained() and observers.any(_is_pending):
		_pace.spend_all()
	var deadline_usec := OwsJobs.NO_DEADLINE if hurried else start_usec + _pace.allow_usec(world.frame_budget_ms)
	if origin_outdated:
		_follow_with_origin()
	# A restore leaves alone what the library takes to be as in the snapshot, so it must know of every move. It sends no
	# event for an inactive entity, so the nodes of those go.
	if _restores > 0:
		for view in views.of_entities:
			view._roster.nodes.save_all()
			view._roster.drop_inactive()
	world.jobs._holding = true
	check(native.update(_time_s))
	# No observer is ready while any entity's event waits, however far off that is. So what ran over gets a second turn.
	if Time.get_ticks_usec() - start_usec > _library_usec and _waits_only_for_events():
		check(native.update(_time_s))
	world.jobs._holding = false
	world.jobs._step(deadline_usec)
	for view in views.all:
		view._step(deadline_usec)
	_pace.note(Time.get_ticks_usec() >= deadline_usec)
	busy = false
	if not _signals.is_empty():
		emit_signals()
	for observer in observers:
		observer._announce()


func wait(timeout_s: float) -> bool:
	var end_usec := Time.get_ticks_usec() + timeout_s * 1e6
	while true:
		step(0.0, true)
		busy = true
		var pending := false
		for observer in observers:
			if observer._handle != 0:
				native.hurry_observer(observer._handle)
				# One that is damaged or over the budget never gets ready, but is given all that has loaded.
				var hopeless := native.get_readiness(observer._handle) > OwsObserver._READY
				pending = pending or not (_has_shown_all() if hopeless else observer.is_ready())
		busy = false
		if not pending or Time.get_ticks_usec() >= end_usec:
			break
		OwsJobs._pause()
	emit_signals()
	return is_ready()


func is_ready() -> bool:
	for observer in observers:
		if not observer.is_ready():
			return false
	return not observers.is_empty()


func is_idle() -> bool:
	for observer in observers:
		observer._send()
	return _has_shown_all() and _restores == 0 and not native.is_loading()


func get_stats() -> Dictionary:
	var stats := native.get_stats().merged({"jobs": world.jobs.size(), "nodes": 0, "instances": 0})
	for view in views.of_entities:
		stats.nodes += view._roster.nodes.size()
		stats.instances += view._instances.size()
	return stats


func flush() -> Error:
	_save_all()
	return OK if check(native.flush(FLUSH_TIMEOUT_S)) else FAILED


func snapshot(path: String) -> Error:
	_save_all()
	return OK if check(native.snapshot(path)) else FAILED


func restore(path: String) -> Error:
	if not check(native.restore(path)):
		return FAILED
	_restores += 1
	return OK


# Lets go of an entity ahead of its event, so that nothing more of its node is saved.
func retire(id: int) -> void:
	for view in views.of_entities:
		view._let_go(id, false)


func switch_layers(states: Dictionary) -> Error:
	var pairs: PackedInt32Array = []
	for layer_name: String in states:
		var index := views.layers.find_custom(func(layer: OwsLayer) -> bool: return layer.name == layer_name)
		if index < 0:
			world._fail('%s has no layer "%s". Its layers are: %s.' % [world.pack, layer_name, views.list_layers()])
			return ERR_DOES_NOT_EXIST
		pairs.append_array([index, states[layer_name]])
	return OK if check(native.switch_layers(pairs)) else ERR_INVALID_PARAMETER


func _is_pending(observer: OwsObserver) -> bool:
	return observer._handle != 0 and native.get_readiness(observer._handle) == OwsObserver._PENDING


func _waits_only_for_events() -> bool:
	return observers.any(func(observer: OwsObserver) -> bool:
		var info := observer.get_info()
		return info.get("readiness") == OwsObserver._PENDING and info.missing_cells == 0)


func _has_shown_all() -> bool:
	for view in views.all:
		if not view._is_idle():
			return false
	return world.jobs.size() == 0


func _save_all() -> void:
	world.saving.emit()
	for view in views.of_entities:
		view._roster.nodes.save_all()


func _follow_with_origin() -> void:
	origin_outdated = false
	var followed := observers[0]._handle if world.floating_origin and not observers.is_empty() else 0
	check(native.follow_with_origin(followed, views.find(SPAWN_LAYER).layer.index, world.origin_distance))


func _on_event(kind: int, key: Vector4i, value: Variant) -> void:
	if views.handle(kind, key, value):
		return
	match kind:
		Event.ORIGIN_SHIFT:
			_shift_origin(value)
		Event.FAIL, Event.RECORDING_FAILED, Event.SAVE_DAMAGED:
			_signals.append(world._fail.bind(value.text))
		Event.OVER_BUDGET:
			var message := "What the observers require of %s is %s over Memory Budget. Raise it, or lower a radius."
			_signals.append(world._fail.bind(message % [world.pack, String.humanize_size(value.size)]))
		Event.SAVED:
			_end(value, world.saved if value.handle != 0 else Signal())
		Event.RESTORED:
			_restores -= 1
			_end(value, world.restored)
		Event.SWITCHED:
			_signals.append(world.layers_switched.emit)


func _end(event: Dictionary, outcome: Signal) -> void:
	if event.status != 0:
		_signals.append(world._fail.bind(event.text))
	if not outcome.is_null():
		_signals.append(outcome.emit.bind(ERRORS.get(event.status, FAILED)))


func _shift_origin(by: PackedFloat64Array) -> void:
	for axis in 3:
		world._origin[axis] += by[axis]
	var offset := Vector3(by[0], by[1], by[2])
	for view in views.all:
		view._shift_origin(offset)
	Origin.shift(world.get_parent(), offset)
	Origin.settle(world.get_parent())
	for observer in observers:
		observer._sent_position = Vector3.INF
	_signals.append(world.origin_shifted.emit.bind(offset))


func emit_signals() -> void:
	while not _signals.is_empty():
		_signals.pop_front().call()
