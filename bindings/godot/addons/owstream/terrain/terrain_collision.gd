extends RefCounted
## Keeps a static body for each tile of level 0 that is near an observer.

const HeightLayout := preload("height_layout.gd")
const TerrainBuilder := preload("terrain_builder.gd")
const TerrainTiles := preload("terrain_tiles.gd")
const Tile := preload("terrain_tile.gd")


class Ground:
	var tile: Tile
	var shape: Shape3D
	## Null once the shape has been made.
	var job: OwsJobs.Job
	## Null until then, and for a tile that is all voids.
	var body: StaticBody3D


var _view: OwsTerrainView
var _layout: HeightLayout
var _builder: TerrainBuilder
var _tiles: TerrainTiles
var _grounds: Dictionary[Vector2i, Ground] = {}
var _wanted: Array[Rect2i] = []
var _pending: int = 0


func _init(view: OwsTerrainView, layout: HeightLayout, builder: TerrainBuilder, tiles: TerrainTiles) -> void:
	_view = view
	_layout = layout
	_builder = builder
	_tiles = tiles


## Follows the observers. A body stays until it is a cell further off than where it was made.
func step() -> void:
	var wanted: Array[Rect2i] = []
	for observer: OwsObserver in _view.world.get_observers():
		if _view.collision_enabled and observer.physics_radius > 0:
			wanted.append(_cells_near(observer.global_position, observer.physics_radius + _view.collision_margin))
	if wanted == _wanted:
		return
	_wanted = wanted
	for cell: Vector2i in _grounds.keys():
		if not _is_wanted(cell, 1):
			_drop(cell)
	for cells: Rect2i in wanted:
		for z: int in range(cells.position.y, cells.end.y):
			for x: int in range(cells.position.x, cells.end.x):
				var tile := _tiles.find(Vector3i(x, z, 0))
				if tile and not _grounds.has(Vector2i(x, z)):
					_start(tile)


## A tile that replaces another takes over its body, which stays until the new shape is made.
func add_tile(tile: Tile) -> void:
	var cell := Vector2i(tile.place.x, tile.place.y)
	if tile.place.z == 0 and (_is_wanted(cell, 0) or _grounds.has(cell)):
		_start(tile)


func remove_tile(tile: Tile) -> void:
	var cell := Vector2i(tile.place.x, tile.place.y)
	if _grounds.has(cell) and _grounds[cell].tile == tile:
		_drop(cell)


## True if every tile within the observer's physics radius has its body.
func is_ready(observer: OwsObserver) -> bool:
	if not _view.collision_enabled or observer.physics_radius <= 0:
		return true
	var cells := _cells_near(observer.global_position, observer.physics_radius)
	for z: int in range(cells.position.y, cells.end.y):
		for x: int in range(cells.position.x, cells.end.x):
			if not _is_made(Vector2i(x, z)) and _tiles.find(Vector3i(x, z, 0)):
				return false
	return true


func is_idle() -> bool:
	return _pending == 0


## False where the map has ground whose body is not there.
func is_solid_at(point: Vector3) -> bool:
	var place := _view.world.to_world(point)
	var cell := _layout.cell_at(place[0], place[2])
	return not _view.collision_enabled or _is_made(cell) or not _layout.has_ground(cell)


## Gives each body its place and the view's settings anew.
func refresh() -> void:
	for ground: Ground in _grounds.values():
		if ground.body:
			_set_up(ground)


func _cells_near(point: Vector3, reach: float) -> Rect2i:
	var place := _view.world.to_world(point)
	var first := _layout.cell_at(place[0] - reach, place[2] - reach)
	return Rect2i(first, _layout.cell_at(place[0] + reach, place[2] + reach) - first + Vector2i.ONE)


func _is_wanted(cell: Vector2i, slack: int) -> bool:
	for cells: Rect2i in _wanted:
		if cells.grow(slack).has_point(cell):
			return true
	return false


func _is_made(cell: Vector2i) -> bool:
	var ground: Ground = _grounds.get(cell)
	return ground != null and (ground.job == null or ground.body != null)


func _start(tile: Tile) -> void:
	var cell := Vector2i(tile.place.x, tile.place.y)
	var ground := Ground.new()
	ground.tile = tile
	if _grounds.has(cell):
		ground.body = _grounds[cell].body
		_grounds[cell].body = null
		_drop(cell)
	_grounds[cell] = ground
	_pending += 1
	ground.job = _view.world.jobs.add(_make_shape.bind(ground), _make_body.bind(ground))


func _make_shape(ground: Ground) -> void:
	ground.shape = _builder.build_shape(ground.tile.patch)


func _make_body(ground: Ground) -> void:
	_pending -= 1
	ground.job = null
	if ground.body:
		ground.body.free()
		ground.body = null
	if ground.shape == null:
		return
	var collider := CollisionShape3D.new()
	collider.shape = ground.shape
	collider.transform = _builder.shape_transform(ground.tile.patch)
	ground.body = StaticBody3D.new()
	ground.body.add_child(collider)
	_set_up(ground)
	_view.add_child(ground.body)


func _set_up(ground: Ground) -> void:
	ground.body.position = _view.world.to_scene(ground.tile.patch.corner_x, 0, ground.tile.patch.corner_z)
	ground.body.collision_layer = _view.collision_layer
	ground.body.physics_material_override = _view.physics_material


func _drop(cell: Vector2i) -> void:
	var ground := _grounds[cell]
	_grounds.erase(cell)
	if ground.job:
		ground.job.cancel()
		ground.job = null
		_pending -= 1
	if ground.body:
		ground.body.free()
