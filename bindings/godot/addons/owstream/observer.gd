@tool
@icon("icons/observer.svg")
class_name OwsObserver
extends Node3D
## Makes an [OwsWorld] stream the part of it that is near this node.
##
## Put one under the camera, and one under anything else that needs the world round it.

## Emitted when all within [member required_radius] has come into the scene, after some of it was missing.
signal became_ready

const _Stream := preload("core/stream.gd")

const _GROUP := &"owstream_observers"
const _PENDING := 0
const _READY := 1

## The world to stream. If this is empty, it is the first one that is open in the same viewport.
@export var world: OwsWorld:
	set(value):
		if _stream != null:
			_stream.remove_observer(self)
		world = value
		_join()
## Everything this near is streamed in. It comes in whole cells, so some that is further off comes too.
@export_range(0, 4096, 1, "or_greater", "suffix:m") var radius := 256.0:
	set(value):
		radius = value
		_changed()
## The part that loads first, and that [method is_ready] counts.
@export_range(0, 4096, 1, "or_greater", "suffix:m") var required_radius := 128.0:
	set(value):
		required_radius = value
		_changed()
## Terrain and instances have collision at least this near, and streamed bodies move only this near.
@export_range(0, 1024, 1, "or_greater", "suffix:m") var physics_radius := 48.0:
	set(value):
		physics_radius = value
		_changed()
## A higher priority loads first, and keeps its memory when the budget is short.
@export_range(-100, 100) var priority := 0:
	set(value):
		priority = value
		_changed()
## Takes the place of [member radius] in the layers that it names. A radius of 0 wants nothing of that layer.
## After changing it in place, call [method OwsWorld.refresh_windows].
@export var layer_radii: Dictionary[String, float] = {}:
	set(value):
		layer_radii = value
		_changed()

var _stream: _Stream
var _handle := 0
var _outdated := true
var _jumped := false
var _was_ready := false
var _sent_position := Vector3.INF


func _enter_tree() -> void:
	add_to_group(_GROUP)
	_join()
	_refresh_warnings_of_worlds()


func _exit_tree() -> void:
	_refresh_warnings_of_worlds()
	if _stream != null:
		_stream.remove_observer(self)


func _get_configuration_warnings() -> PackedStringArray:
	var warnings: PackedStringArray = []
	if radius <= 0.0 and layer_radii.is_empty():
		warnings.append("Radius is 0, so this observer streams nothing.")
	elif required_radius >= radius:
		warnings.append("Required Radius is not less than Radius, so cells are late as soon as this observer moves.")
	if physics_radius > required_radius:
		warnings.append("Physics Radius is more than Required Radius, so a body may move where nothing has loaded.")
	return warnings


## Tells whether everything within [member required_radius] is in the scene.
func is_ready() -> bool:
	if _handle == 0:
		return false
	_send()
	if _stream.native.get_readiness(_handle) != _READY:
		return false
	for view in _stream.views.all:
		if not view._is_ready(self):
			return false
	return true


## Returns the share of the required cells that have loaded, from 0 to 1, for a loading screen.
func get_progress() -> float:
	return get_info().get("progress", 0.0)


## Returns [code]progress[/code], [code]required_cells[/code], [code]missing_cells[/code] and [code]readiness[/code],
## which is 0 while it loads, 1 when it has loaded, 2 if a required cell is damaged, and 3 if they do not all fit in the
## memory budget. It is empty until the observer has joined an open world.
func get_info() -> Dictionary:
	if _handle == 0:
		return {}
	_send()
	return _stream.native.get_observer_info(_handle)


## Says that the observer has just jumped, so that the jump is not taken for speed and nothing is read ahead of it.
func teleported() -> void:
	_jumped = true


func _changed() -> void:
	_outdated = true
	update_configuration_warnings()


func _refresh_warnings_of_worlds() -> void:
	if Engine.is_editor_hint():
		get_tree().call_group_flags(SceneTree.GROUP_CALL_DEFERRED, OwsWorld.GROUP, &"update_configuration_warnings")


func _join() -> void:
	if _stream != null or not is_inside_tree() or Engine.is_editor_hint():
		return
	for candidate: OwsWorld in get_tree().get_nodes_in_group(OwsWorld.GROUP):
		var suits := candidate == world if world != null else candidate.get_viewport().find_world_3d() == get_world_3d()
		if suits and candidate.is_open():
			candidate._stream.add_observer(self)
			return


# Gives the library whatever has changed.
func _send() -> void:
	var here := global_position
	if here == _sent_position and not _outdated and not _jumped:
		return
	var native := _stream.native
	var at := _stream.world.to_world(here)
	var sent := true
	if _outdated:
		var settings := {"name": String(name), "position": at, "priority": priority, "windows": _windows()}
		var handle := native.put_observer(_handle, settings)
		sent = handle != 0
		_handle = handle if sent else _handle
	if sent and _handle != 0:
		sent = native.move_observer(_handle, at[0], at[1], at[2], _jumped)
	_outdated = false
	_jumped = false
	_sent_position = here
	if not sent:
		_stream.world._fail("The observer %s: %s" % [get_path(), native.get_error()])


func _windows() -> Array[Dictionary]:
	var windows: Array[Dictionary] = []
	for view in _stream.views.all:
		var window := view._get_window(self)
		if window.is_empty():
			continue
		window["layer"] = view.layer.index
		if window.get("ground") is Vector2:
			window["ground"] = [window.ground.x, window.ground.y]
		windows.append(window)
	return windows


# Readiness takes time to work out, so that is done only for a listener.
func _announce() -> void:
	var now_ready := has_connections(&"became_ready") and is_ready()
	var rose := now_ready and not _was_ready
	_was_ready = now_ready
	if rose:
		became_ready.emit()
