@tool
@icon("icons/world.svg")
class_name OwsWorld
extends Node
## Streams a world into the scene round each [OwsObserver], and saves what play changes in it.
##
## Set [member pack], or set [member source_scene] and press [b]Bake[/b]. Then put an [OwsObserver] under the camera.
## [br][br]Each object of the world is an [i]entity[/i], with an id that lasts. One that is only meshes and static
## collision is drawn as an instance. Any other is a node: move it or free it as usual, and it stays so across cells and
## restarts. If its script has [code]save_state() -> Variant[/code] and [code]load_state(state)[/code], that state is
## kept too.

@warning_ignore_start("unused_signal")
## Emitted when the world has opened, before anything is streamed. Read your records here.
signal opened
## Emitted just before a [method quick_save], a [method flush] and closing. Write your records here. At close, other
## nodes may have left the tree, so use their [member Node3D.position].
signal saving
## Emitted when the world has closed.
signal closed
## Emitted with a sentence for a person when something cannot be read, shown or saved. It is logged as an error too.
signal failed(message: String)
## Emitted when an entity's node has entered the tree.
signal entity_entered(node: Node3D, id: int)
## Emitted just before the world frees an entity's node.
signal entity_exiting(node: Node3D, id: int)
## Emitted when the floating origin has moved. Subtract [param offset] from any position that you hold in a variable.
signal origin_shifted(offset: Vector3)
## Emitted when a [method quick_save] is on the disk, or has failed.
signal saved(error: Error)
## Emitted when a [method quick_load] has taken effect, or has failed. Read your records again here.
signal restored(error: Error)
## Emitted when the states of [method set_layer_states] have taken effect.
signal layers_switched
@warning_ignore_restore("unused_signal")

const _Stream := preload("core/stream.gd")
const _Setup := preload("core/setup.gd")

## Every world is in this group.
const GROUP := &"owstream_worlds"
## Where [method quick_save] writes by default.
const QUICK_SAVE := "user://quick.save"

## The pack to stream, from a bake or from [code]owstream pack[/code]. It is read when the world opens.
@export_file("*.ows") var pack := "":
	set(value):
		pack = value
		update_configuration_warnings()
## Packs that are laid over [member pack]. They may add layers, and later ones win.
@export_file("*.ows") var patches := PackedStringArray()
## The scene that [b]Bake[/b] makes [member pack] from. The game does not load it.
@export_file("*.tscn", "*.scn") var source_scene := "":
	set(value):
		source_scene = value
		update_configuration_warnings()
@export_tool_button("Bake", "Bake") var _bake_button := bake

@export_group("Saving")
## The file that keeps what play changes. [code]{pack}[/code] stands for the pack's name. If this is empty, changes
## last only until the world closes.
@export var save_path := "user://{pack}.save":
	set(value):
		save_path = value
		update_configuration_warnings()
@export_tool_button("Delete Save", "Remove") var _delete_button := delete_save

@export_group("Streaming")
## The most time that streaming takes on the main thread in a frame. It takes less while it keeps up. A single node that
## takes longer still comes.
@export_range(0.1, 16, 0.1, "or_greater", "suffix:ms") var frame_budget_ms := 2.0
## The most memory for the packs' bytes and the costs that views declare. Nodes and scenes are not counted.
@export_range(1, 4096, 1, "or_greater", "suffix:MiB") var memory_budget_mib := 256:
	set(value):
		memory_budget_mib = value
		if is_open():
			_stream.check(_stream.native.set_budget(value << 20))
## How long a cell stays after the observers have left it behind. It is read when the world opens.
@export_range(0, 60, 0.1, "suffix:s") var linger_s := 2.0
## Holds back the first frame until the observers are ready, so that the player does not fall through the ground.
@export var wait_at_start := true
## The pack's space to play in, such as a dungeon. It is read when the world opens.
@export var space := "main"
## While this is set, the game is recorded to that file for [code]owstream replay[/code].
@export_placeholder("user://flight.csv") var recording_path := "":
	set(value):
		recording_path = value
		if is_open():
			_stream.check(_stream.native.set_recording(ProjectSettings.globalize_path(value)))

@export_group("Floating Origin")
## Keeps the scene's origin near the first observer, so that floats stay precise far from the world's. Each shift moves
## every [Node3D] under this node's parent, but for those in the group [code]owstream_fixed[/code].
@export var floating_origin := false:
	set(value):
		floating_origin = value
		if is_open():
			_stream.origin_outdated = true
## How far that observer may go from the scene's origin before a shift.
@export_range(64, 8192, 1, "or_greater", "suffix:m") var origin_distance := 1024.0:
	set(value):
		origin_distance = value
		if is_open():
			_stream.origin_outdated = true

## Where the scene's origin lies in the world: x, y and z. It cannot be set.
var origin: PackedFloat64Array:
	get:
		return _origin.duplicate()
## For a view's own work on workers.
var jobs := OwsJobs.new()

var _stream: _Stream
var _origin: PackedFloat64Array = [0.0, 0.0, 0.0]
var _frame_usec := 0


func _init() -> void:
	# After the game's own scripts, so that it streams for where the camera is in this frame.
	process_priority = 100


func _enter_tree() -> void:
	add_to_group(GROUP)
	if not Engine.is_editor_hint():
		get_tree().process_frame.connect(_stream_while_paused)


func _ready() -> void:
	if not Engine.is_editor_hint() and not pack.is_empty() and not is_open():
		open()


func _process(delta: float) -> void:
	stream(delta)


func _exit_tree() -> void:
	if not Engine.is_editor_hint():
		get_tree().process_frame.disconnect(_stream_while_paused)
		_close()
		request_ready()


func _get_configuration_warnings() -> PackedStringArray:
	return _Setup.warnings(self)


## Opens [member pack] and the save. The world does this by itself when it is ready, if it has a pack.
func open() -> Error:
	close()
	if not is_inside_tree() or is_open():
		_fail("A world can be opened only inside the tree, and not by a node that it is streaming in.")
		return ERR_UNCONFIGURED
	var opening := _Stream.new()
	var error := opening.open(self, _Setup.settings(self))
	if error != OK:
		return error
	_stream = opening
	_stream.reset_origin()
	_stream.views.open(self, _stream.native)
	recording_path = recording_path
	get_tree().call_group(OwsObserver._GROUP, &"_join")
	# The rest of the scene is ready by then, so it can listen, and can place the player before the wait.
	_start.call_deferred(_stream)
	return OK


## Saves, and removes all that was streamed. The world does this by itself when it leaves the tree.
func close() -> void:
	if is_open() and _stream.busy:
		_close.call_deferred()
	else:
		_close()


## Tells whether the world is open.
func is_open() -> bool:
	return _stream != null


## Tells whether there is an observer, and all of them are ready. See [method OwsObserver.is_ready].
func is_ready() -> bool:
	return is_open() and _stream.is_ready()


## Tells whether everything that any observer wants is in the scene, and nothing is waiting to enter or leave it.
func is_idle() -> bool:
	return not is_open() or _stream.is_idle()


## Blocks, with no frame budget, until the observers are ready. Returns [code]false[/code] if they are not by the
## time-out, or cannot be.
func wait_until_ready(timeout_s := 30.0) -> bool:
	return is_open() and not _stream.busy and _stream.wait(timeout_s)


## Does one frame's streaming. Call it yourself only after [code]set_process(false)[/code].
func stream(delta: float) -> void:
	if _stream != null and not _stream.busy:
		var start := Time.get_ticks_usec()
		_stream.step(delta, false)
		_frame_usec = Time.get_ticks_usec() - start


## Bakes [member source_scene] into [member pack], which is set to a file beside the scene if it is empty.
func bake() -> Error:
	return _Setup.bake(self)


## Deletes the save, for a new game. The world must be closed.
func delete_save() -> Error:
	return _Setup.delete_save(self)


## Turns a position in the world into one in the scene. They differ once the floating origin has moved.
func to_scene(x: float, y: float, z: float) -> Vector3:
	return Vector3(x - _origin[0], y - _origin[1], z - _origin[2])


## Turns a position in the scene into x, y and z in the world. Save these, and not the position in the scene.
func to_world(point: Vector3) -> PackedFloat64Array:
	return [point.x + _origin[0], point.y + _origin[1], point.z + _origin[2]]


## Adds an instance of a saved scene to the world for good, and returns its node, which is in the tree.
func spawn(scene: PackedScene, at: Transform3D) -> Node3D:
	return _stream.views.find(_Stream.SPAWN_LAYER)._roster.spawn(scene, at) if _require_open() else null


## Returns the ids of the entities that are in the scene, as nodes or as instances.
func get_entity_ids() -> PackedInt64Array:
	return _stream.views.get_entity_ids() if is_open() else PackedInt64Array()


## Returns the id of the entity that a node is, or is part of, or 0.
func get_entity_id(node: Node) -> int:
	return OwsEntityView._Roster.Nodes.id_of(node)


## Returns the id of the instance whose collision a ray or a body has hit, by the hit's [RID], or 0.
func get_entity_of_body(body: RID) -> int:
	return _stream.views.get_entity_of_body(body) if is_open() else 0


## Returns an entity's node, or [code]null[/code] if it is an instance or is not in the scene.
func get_entity_node(id: int) -> Node3D:
	var view := _view_of(id)
	return view._node_of(id) if view != null else null


## Returns where an entity is in the scene, or the identity if it is not there.
func get_entity_transform(id: int) -> Transform3D:
	var view := _view_of(id)
	return view._transform_of(id) if view != null else Transform3D()


## Turns an instance into a node for good, so that it can be moved. Returns [code]null[/code] if it is not in the scene.
func make_node(id: int) -> Node3D:
	var view := _view_of(id)
	return view._make_node(id) if view != null else null


## Saves a node's place and state in this frame, so that no crash parts them from a record that is written with them.
func save_entity(node: Node) -> void:
	var id := get_entity_id(node)
	var view := _view_of(id)
	if view != null and view._roster.shown.has(id):
		view._roster.nodes.save(view._roster.shown[id])


## Removes an entity for good, whether it is in the scene or not. For a node, freeing it does the same.
func destroy_entity(id: int) -> void:
	if _require_open() and _stream.check(_stream.native.destroy_entity(id)):
		_stream.retire(id)


## Forgets what play has done to an entity, so that it is as the pack has it. A spawned one is gone.
func revert_entity(id: int) -> void:
	if _require_open() and _stream.check(_stream.native.revert_entity(id)):
		_stream.retire(id)


## Saves a value that belongs to no place, such as the player. It cannot hold objects. [code]null[/code] deletes it.
func write_record(record: String, value: Variant) -> void:
	if _require_open():
		_stream.check(_stream.native.write_record(record, var_to_bytes(value) if value != null else PackedByteArray()))


## Returns what [method write_record] last saved under a name, or [param default].
func read_record(record: String, default: Variant = null) -> Variant:
	var bytes := _stream.native.read_record(record) if _require_open() else PackedByteArray()
	return default if bytes.is_empty() else bytes_to_var(bytes)


## Blocks until all changes are on the disk. Without this, they get there in the background within about a second.
func flush() -> Error:
	return _stream.flush() if _require_open() else ERR_UNCONFIGURED


## Starts to write the whole game, as it is now, to a file of its own. [signal saved] follows.
func quick_save(path := QUICK_SAVE) -> Error:
	return _stream.snapshot(_Setup.writable(path)) if _require_open() else ERR_UNCONFIGURED


## Starts to make the running world, and its save, as [method quick_save] wrote it. [signal restored] follows.
func quick_load(path := QUICK_SAVE) -> Error:
	return _stream.restore(ProjectSettings.globalize_path(path)) if _require_open() else ERR_UNCONFIGURED


## Switches layers on and off together, by their names, once those that come on have loaded. The states are saved.
## [signal layers_switched] follows.
## [codeblock]
## world.set_layer_states({"village": OwsLayer.State.OFF, "ruins": OwsLayer.State.ON})
## [/codeblock]
func set_layer_states(states: Dictionary) -> Error:
	return _stream.switch_layers(states) if _require_open() else ERR_UNCONFIGURED


## Returns a layer's state, which is [constant OwsLayer.OFF] if there is no such layer.
func get_layer_state(layer_name: String) -> OwsLayer.State:
	for layer in get_layers():
		if layer.name == layer_name:
			return _stream.native.get_layer_state(layer.index) as OwsLayer.State
	return OwsLayer.State.OFF


## Returns the world's layers, whether they have a view or not.
func get_layers() -> Array[OwsLayer]:
	return _stream.views.layers.duplicate() if is_open() else Array([], TYPE_OBJECT, &"RefCounted", OwsLayer)


## Returns the view that shows a layer, or [code]null[/code].
func get_view(layer_name: String) -> OwsLayerView:
	return _stream.views.find(layer_name) if is_open() else null


## Returns the observers, in the order in which they joined.
func get_observers() -> Array[OwsObserver]:
	return _stream.observers.duplicate() if is_open() else Array([], TYPE_OBJECT, &"Node3D", OwsObserver)


## Asks the views again what each observer wants. See [method OwsLayerView._get_window].
func refresh_windows() -> void:
	for observer in get_observers():
		observer._outdated = true


## Returns the fields of the C API's [code]ows_stats[/code], such as [code]used_bytes[/code], and also
## [code]nodes[/code], [code]instances[/code], [code]jobs[/code] and the last frame's [code]frame_usec[/code].
func get_stats() -> Dictionary:
	return _stream.get_stats().merged({"frame_usec": _frame_usec}) if is_open() else {}


## Returns the fields of the C API's [code]ows_layer_stats[/code], such as [code]resident_chunks[/code].
func get_layer_stats(layer: OwsLayer) -> Dictionary:
	return _stream.native.get_layer_stats(layer.index) if is_open() else {}


## Returns six numbers for each cell of a layer that is wanted or in memory: its x, y and z, its level of detail, its
## [enum OwsChunk.State] and its bytes.
func get_cells(layer: OwsLayer) -> PackedInt32Array:
	return _stream.native.get_cells(layer.index) if is_open() else PackedInt32Array()


## Says why a cell is or is not in memory, and who wants it.
func explain_cell(layer: OwsLayer, cell: Vector3i, lod := 0) -> String:
	return _stream.native.explain_cell(layer.index, Vector4i(cell.x, cell.y, cell.z, lod)) if is_open() else ""


func _close() -> void:
	if is_open():
		var closing := _stream
		closing.close()
		_stream = null
		closing.emit_signals()
		closed.emit()


func _start(opening: _Stream) -> void:
	if opening == _stream:
		opened.emit()
	if opening == _stream and wait_at_start:
		wait_until_ready()


# Saving goes on behind a pause menu.
func _stream_while_paused() -> void:
	if get_tree().paused and is_processing() and not can_process():
		stream(get_process_delta_time())


func _view_of(id: int) -> OwsEntityView:
	return _stream.views.find_entity(id) if is_open() else null


func _require_open() -> bool:
	if not is_open():
		_fail("The world %s is not open." % name)
	return is_open()


func _fail(message: String) -> void:
	push_error("owstream: ", message)
	failed.emit(message)
