class_name OwsOverlay
extends CanvasLayer
## A debug overlay of an [OwsWorld]: its memory, its work, and a map of the states of each layer's cells.
##
## Add it anywhere in the scene. Point at a cell to read why it is, or is not, in memory. It costs nothing while hidden.

const CellMap := preload("cell_map.gd")

const _MAP_PIXELS: int = 120
const _FONT_SIZE: int = 12

## The world to show. Default: the first in the scene tree.
@export var world: OwsWorld
## The key that shows and hides the overlay.
@export var toggle_key: Key = KEY_F3
## How many cells of level 0 each map shows on each side of the first observer.
@export_range(1, 64) var reach_cells: int = 12
## The time between two refreshes.
@export_range(0, 2, 0.05, "suffix:s") var interval_s: float = 0.25

var _summary := Label.new()
var _memory := ProgressBar.new()
var _row := HFlowContainer.new()
var _layers: Array[OwsLayer] = []
var _maps: Array[CellMap] = []
var _captions: Array[Label] = []
var _since_refresh_s: float = INF
var _worst_usec: int = 0


func _init() -> void:
	var column := VBoxContainer.new()
	_memory.show_percentage = false
	_memory.max_value = 1
	_memory.step = 0
	_memory.custom_minimum_size = Vector2(3 * _MAP_PIXELS + 8, 6)
	for part: Control in [_summary, _memory, _row, _make_legend()]:
		column.add_child(part)
	var backdrop := StyleBoxFlat.new()
	backdrop.bg_color = Color(0.07, 0.08, 0.1, 0.78)
	backdrop.set_content_margin_all(8)
	var panel := PanelContainer.new()
	panel.position = Vector2(8, 8)
	panel.theme = Theme.new()
	panel.theme.default_font_size = _FONT_SIZE
	panel.add_theme_stylebox_override("panel", backdrop)
	panel.add_child(column)
	add_child(panel, false, Node.INTERNAL_MODE_FRONT)
	for control: Control in [panel, column, _memory, _row]:
		control.mouse_filter = Control.MOUSE_FILTER_IGNORE
	process_mode = Node.PROCESS_MODE_ALWAYS
	visibility_changed.connect(func() -> void: set_process(visible))


func _ready() -> void:
	set_process(visible)


func _unhandled_key_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	if key and key.pressed and not key.echo and key.keycode == toggle_key:
		visible = not visible
		_since_refresh_s = INF


func _process(delta: float) -> void:
	if is_instance_valid(world) and world.is_open():
		_worst_usec = maxi(_worst_usec, world.get_stats().frame_usec)
	_since_refresh_s += delta
	if _since_refresh_s >= interval_s:
		refresh()


## Brings the text and the maps up to date now.
func refresh() -> void:
	_since_refresh_s = 0
	if not is_instance_valid(world):
		world = get_tree().get_first_node_in_group(OwsWorld.GROUP)
	var is_open := world != null and world.is_open()
	var layers: Array[OwsLayer] = []
	if is_open:
		layers = world.get_layers()
	if layers != _layers:
		_make_maps(layers)
	if not is_open:
		_summary.text = "No world is open."
		_memory.value = 0
		return
	var stats := world.get_stats()
	_summary.text = _describe(stats)
	_memory.value = float(stats.used_bytes) / stats.budget_bytes
	_worst_usec = 0
	var observers := world.get_observers()
	for n: int in layers.size():
		var own := world.get_layer_stats(layers[n])
		_captions[n].text = "%s\n%d chunks\n%s" % [layers[n].name, own.resident_chunks, _size(own.resident_bytes)]
		_maps[n].refresh(Vector3.ZERO if observers.is_empty() else observers[0].global_position, reach_cells)


func _describe(stats: Dictionary) -> String:
	var lines := PackedStringArray()
	lines.append("Memory %s of %s, peak %s" % [stats.used_bytes, stats.budget_bytes, stats.peak_bytes].map(_size))
	if stats.shortfall_bytes > 0:
		lines.append("The budget is short by %s" % _size(stats.shortfall_bytes))
	lines.append("%d chunks, %d loading, %d failures" % [stats.resident_chunks, stats.loading_chunks, stats.failures])
	lines.append("%d instances, %d nodes, %d jobs" % [stats.instances, stats.nodes, stats.jobs])
	lines.append("Streaming takes up to %.2f ms a frame" % (maxi(_worst_usec, stats.frame_usec) / 1000.0))
	for observer: OwsObserver in world.get_observers().slice(0, 4):
		if observer.is_ready():
			lines.append("%s is ready" % observer.name)
		else:
			lines.append("%s has %d%% of what it requires" % [observer.name, 100 * observer.get_progress()])
	return "\n".join(lines)


func _size(bytes: int) -> String:
	return String.humanize_size(bytes)


func _make_maps(layers: Array[OwsLayer]) -> void:
	for child: Node in _row.get_children():
		child.free()
	_layers = layers.duplicate()
	_maps.clear()
	_captions.clear()
	for shown: OwsLayer in layers:
		var map := CellMap.new(world, shown)
		map.custom_minimum_size = Vector2.ONE * _MAP_PIXELS
		map.size = map.custom_minimum_size
		var caption := Label.new()
		caption.clip_text = true
		var column := VBoxContainer.new()
		column.add_child(map)
		column.add_child(caption)
		_row.add_child(column)
		_maps.append(map)
		_captions.append(caption)


func _make_legend() -> Control:
	var legend := HFlowContainer.new()
	for kind: String in CellMap.Kind:
		var label := Label.new()
		label.text = kind.to_lower().replace("_", " ")
		label.add_theme_color_override("font_color", CellMap.COLORS[CellMap.Kind[kind]].lightened(0.25))
		legend.add_child(label)
	legend.add_theme_constant_override("h_separation", 10)
	legend.add_theme_constant_override("v_separation", 0)
	return legend
