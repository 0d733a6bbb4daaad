extends Control
## A map of one layer's cells round a point, seen from above with north up, and coloured by their states.

## What a colour stands for, in the legend's order.
enum Kind { IN_USE, ON_ITS_WAY, LINGERING, CACHED, NO_ROOM, FAILED, EMPTY }

const COLORS: Array[Color] = [
	Color("4caf6d"), Color("f2c94c"), Color("56a8d8"), Color("7a6fb0"),
	Color("f08a3c"), Color("e5484d"), Color("474d57"),
]
const _KINDS: Dictionary[int, Kind] = {
	OwsChunk.State.RESIDENT: Kind.IN_USE,
	OwsChunk.State.LINGERING: Kind.LINGERING,
	OwsChunk.State.EVICTING: Kind.LINGERING,
	OwsChunk.State.CACHED: Kind.CACHED,
	OwsChunk.State.NO_ROOM: Kind.NO_ROOM,
	OwsChunk.State.RETRYING: Kind.FAILED,
	OwsChunk.State.CORRUPT: Kind.FAILED,
	OwsChunk.State.ABSENT: Kind.EMPTY,
	OwsChunk.State.UNWANTED: Kind.EMPTY,
}
# The numbers that OwsWorld.get_cells gives for each cell.
const _FIELDS: int = 6


class Square:
	var cell: Vector3i
	var lod: int
	var kind: Kind
	## In pixels.
	var rect: Rect2


## The cells that are on the map, coarsest first.
var squares: Array[Square] = []

var _world: OwsWorld
var _layer: OwsLayer
var _marks: PackedVector2Array


func _init(world: OwsWorld, layer: OwsLayer) -> void:
	_world = world
	_layer = layer
	clip_contents = true
	mouse_filter = Control.MOUSE_FILTER_PASS


## Lists the cells within [param reach] cells of [param middle], a point of the scene. Of a layer that is sliced in
## height too, it lists those at that point's height.
func refresh(middle: Vector3, reach: int) -> void:
	var centre := _world.to_world(middle)
	var cell_size := _layer.cell_size
	var pixels_per_unit := size.x / (2 * reach * maxf(cell_size.x, cell_size.z))
	var cells := _world.get_cells(_layer)
	squares.clear()
	for at: int in range(0, cells.size(), _FIELDS):
		var extent := cell_size * (1 << cells[at + 3])
		if extent.y != 0 and floori(centre[1] / extent.y) != cells[at + 1]:
			continue
		var corner := Vector2(cells[at] * extent.x - centre[0], cells[at + 2] * extent.z - centre[2])
		var rect := Rect2(size / 2 + corner * pixels_per_unit, Vector2(extent.x, extent.z) * pixels_per_unit)
		if extent.z == 0:
			rect = Rect2(rect.position.x, 0, rect.size.x, size.y)
		if rect.intersects(Rect2(Vector2.ZERO, size)):
			var square := Square.new()
			square.cell = Vector3i(cells[at], cells[at + 1], cells[at + 2])
			square.lod = cells[at + 3]
			square.kind = _KINDS.get(cells[at + 4], Kind.ON_ITS_WAY)
			# A cell with no entity in it is resident too, but takes no memory.
			if square.kind in [Kind.IN_USE, Kind.LINGERING, Kind.CACHED] and cells[at + 5] == 0:
				square.kind = Kind.EMPTY
			square.rect = rect
			squares.append(square)
	squares.sort_custom(func(a: Square, b: Square) -> bool: return a.lod > b.lod)
	_marks.clear()
	for observer: OwsObserver in _world.get_observers():
		var offset := observer.global_position - middle
		_marks.append(size / 2 + Vector2(offset.x, offset.z) * pixels_per_unit)
	queue_redraw()


func _draw() -> void:
	draw_rect(Rect2(Vector2.ZERO, size), Color(0, 0, 0, 0.5))
	for square: Square in squares:
		var color := COLORS[square.kind].darkened(minf(0.22 * square.lod, 0.66))
		draw_rect(square.rect, color.darkened(0.4))
		draw_rect(square.rect.grow_individual(0, 0, -1, -1), color)
	for mark: Vector2 in _marks:
		draw_circle(mark, 3, Color.WHITE)


func _get_tooltip(at_position: Vector2) -> String:
	for n: int in range(squares.size() - 1, -1, -1):
		var square := squares[n]
		if square.rect.has_point(at_position) and _world.is_open():
			var reason := _world.explain_cell(_layer, square.cell, square.lod)
			return "Cell %s of level %d\n%s" % [square.cell, square.lod, reason]
	return ""
