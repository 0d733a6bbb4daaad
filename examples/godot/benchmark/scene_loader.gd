extends Node3D
## The usual way to stream in Godot: a scene for each cell, loaded on a thread, added when ready and freed when left.
##
## It takes the usual care. It looks for new cells only every few metres, adds or frees at most one scene in a frame,
## and keeps a scene until it is a cell beyond the radius.

const Route := preload("route.gd")

const _RESCAN_DISTANCE: float = 16.0

## Whose surroundings are loaded.
var target: Node3D

var _scanned_at := Vector3.INF
var _loading: Array[Vector2i] = []
var _leaving: Array[Node] = []
# A cell that is loading has null here.
var _cells: Dictionary[Vector2i, Node] = {}


static func path_of(cell: Vector2i) -> String:
	return "res://generated/cells/%d_%d.scn" % [cell.x, cell.y]


func _process(_delta: float) -> void:
	if target.position.distance_to(_scanned_at) >= _RESCAN_DISTANCE:
		_scan(target.position)
	for cell: Vector2i in _loading:
		if ResourceLoader.load_threaded_get_status(path_of(cell)) == ResourceLoader.THREAD_LOAD_LOADED:
			var scene: PackedScene = ResourceLoader.load_threaded_get(path_of(cell))
			_cells[cell] = scene.instantiate()
			add_child(_cells[cell])
			_loading.erase(cell)
			return
	if not _leaving.is_empty():
		_leaving.pop_front().queue_free()


## True if each cell within the required radius is in the tree.
func is_ready() -> bool:
	for cell: Vector2i in Route.cells_near(target.position, Route.REQUIRED_RADIUS):
		if _cells.get(cell) == null:
			return false
	return true


func is_idle() -> bool:
	return _loading.is_empty() and _leaving.is_empty()


## How many objects are in the tree. A cell's other two children are its ground.
func count_objects() -> int:
	var count := 0
	for cell: Node in get_children():
		count += cell.get_child_count() - 2
	return count


func _scan(point: Vector3) -> void:
	_scanned_at = point
	for cell: Vector2i in Route.cells_near(point, Route.RADIUS):
		if not _cells.has(cell):
			_cells[cell] = null
			_loading.append(cell)
			ResourceLoader.load_threaded_request(path_of(cell))
	for cell: Vector2i in _cells.keys():
		if _cells[cell] and Route.distance_to(cell, point) > Route.RADIUS + Route.CELL:
			_leaving.append(_cells[cell])
			_cells.erase(cell)
