extends RefCounted
## The tiles that are in the tree, and the making of their meshes.
##
## A normal on a chunk's edge depends on the neighbour's samples. A mesh is first made with the neighbours that are
## there, so that it waits for none, and is made again in the background once others have come.

const HeightLayout := preload("height_layout.gd")
const MeshStock := preload("mesh_stock.gd")
const TerrainBuilder := preload("terrain_builder.gd")
const Tile := preload("terrain_tile.gd")

const SIDES: Array[Vector3i] = [Vector3i(-1, 0, 0), Vector3i(1, 0, 0), Vector3i(0, -1, 0), Vector3i(0, 1, 0)]

var _layout: HeightLayout
var _builder: TerrainBuilder
var _jobs: OwsJobs
var _stock := MeshStock.new()
# Only the main thread writes this, so only its writes and the workers' reads take the lock.
var _tiles: Dictionary[Vector3i, Tile] = {}
var _lock := Mutex.new()
var _to_smooth: Dictionary[Vector3i, bool] = {}
var _smoothing: OwsJobs.Job


func _init(layout: HeightLayout, builder: TerrainBuilder, jobs: OwsJobs) -> void:
	_layout = layout
	_builder = builder
	_jobs = jobs


## Decodes a tile's bytes and makes its mesh. It runs on a worker.
func build(tile: Tile) -> void:
	var beside: Array[PackedByteArray] = []
	_lock.lock()
	for side: Vector3i in SIDES:
		var other: Tile = _tiles.get(tile.place + side)
		beside.append(other.bytes if other else PackedByteArray())
		tile.made_beside.append(other.get_instance_id() if other else 0)
	_lock.unlock()
	tile.patch = _layout.decode(Vector2i(tile.place.x, tile.place.y), tile.place.z, tile.bytes, beside)
	tile.arrays = _builder.build_arrays(tile.patch)
	if not tile.arrays.is_empty():
		tile.fill(_stock.take())


## Ends [method build] on the main thread, and returns the mesh.
func finish(tile: Tile) -> ArrayMesh:
	if not tile.arrays.is_empty():
		tile.fill(ArrayMesh.new())
	_stock.refill()
	return tile.mesh


## Returns the tile at a cell's X and Z and a level, or null.
func find(place: Vector3i) -> Tile:
	return _tiles.get(place)


## Takes the place of any older tile of the same chunk.
func add(tile: Tile) -> void:
	_lock.lock()
	_tiles[tile.place] = tile
	_lock.unlock()
	for side: Vector3i in SIDES:
		check_normals(_tiles.get(tile.place + side))


func remove(tile: Tile) -> void:
	if _tiles.get(tile.place) == tile:
		_lock.lock()
		_tiles.erase(tile.place)
		_lock.unlock()
		_to_smooth.erase(tile.place)


## Has a tile's mesh made again if it is shown and lacks a neighbour that is now there. The tile may be null.
func check_normals(tile: Tile) -> void:
	if tile and tile.node.visible:
		_to_smooth[tile.place] = true


## Starts the next of those meshes. One is made at a time, and only while no new chunk waits for a worker.
func step(deadline_usec: int) -> void:
	while not _to_smooth.is_empty() and _jobs.size() == 0:
		var tile := _tiles[_take_next()]
		if tile.node.visible and _lacks_a_neighbour(tile):
			var fresh := Tile.new()
			fresh.place = tile.place
			fresh.bytes = tile.bytes
			_smoothing = _jobs.add(build.bind(fresh), _swap_mesh.bind(tile, fresh))
		elif Time.get_ticks_usec() >= deadline_usec:
			return


func is_idle() -> bool:
	return _smoothing == null and _to_smooth.is_empty()


func cancel() -> void:
	if _smoothing:
		_smoothing.cancel()
		_smoothing = null


func _take_next() -> Vector3i:
	for place: Vector3i in _to_smooth:
		_to_smooth.erase(place)
		return place
	return Vector3i.ZERO


func _lacks_a_neighbour(tile: Tile) -> bool:
	for n: int in SIDES.size():
		var other: Tile = _tiles.get(tile.place + SIDES[n])
		if other and other.get_instance_id() != tile.made_beside[n]:
			return true
	return false


func _swap_mesh(tile: Tile, fresh: Tile) -> void:
	_smoothing = null
	if tile.node:
		tile.mesh = finish(fresh)
		tile.node.mesh = tile.mesh
		tile.made_beside = fresh.made_beside
