class_name OwsTerrainView
extends OwsLayerView
## Shows a layer of heights, with levels of detail, and with collision near observers.
##
## An [OwsWorld] makes one for each such layer by itself. Add one as its child to choose the material or the collision.
## The layer must have Y up: pack it with [code]--cell-size 32,0,32[/code] or the like.

const HeightLayout := preload("height_layout.gd")
const TerrainBuilder := preload("terrain_builder.gd")
const TerrainCollision := preload("terrain_collision.gd")
const TerrainTiles := preload("terrain_tiles.gd")
const Tile := preload("terrain_tile.gd")

# A sample's share of a mesh: its position, normal, tangent and UVs, six 16-bit indices, and its decoded height.
const _BYTES_PER_SAMPLE: int = 52

## Any material. UV runs from 0 to 1 over the whole map, and UV2 is in world units from the map's first sample. Without
## one, [code]terrain.gdshader[/code] colours the ground by height and slope.
@export var material: Material:
	set(value):
		material = value
		_refresh_nodes()
## Whether the ground casts shadows.
@export var cast_shadows: bool = true:
	set(value):
		cast_shadows = value
		_refresh_nodes()

@export_group("Detail")
## The most levels of detail to use. Level 0 reaches as far as an observer's radius, and each other level twice as far
## as the one before.
@export_range(1, 16) var levels: int = 16:
	set(value):
		levels = value
		_refresh_windows()
## Level 0 reaches at least this many cells, however small an observer's radius is.
@export_range(0, 16, 0.1) var least_radius_cells: float = 2.0:
	set(value):
		least_radius_cells = value
		_refresh_windows()
## The lowest and the highest ground. If they are given, an observer that is far above it gets only coarse levels.
@export var height_range := Vector2.ZERO:
	set(value):
		height_range = value
		_refresh_windows()

@export_group("Collision")
## Gives the ground collision within each observer's [member OwsObserver.physics_radius].
@export var collision_enabled: bool = true
## Collision is made this much further out, so that it is there in time. Fast observers need more.
@export_range(0, 256, 1, "or_greater", "suffix:m") var collision_margin: float = 32.0:
	set(value):
		collision_margin = value
		_refresh_windows()
## The physics layers that the ground is in.
@export_flags_3d_physics var collision_layer: int = 1:
	set(value):
		collision_layer = value
		_refresh_nodes()
## The ground's friction and bounce.
@export var physics_material: PhysicsMaterial:
	set(value):
		physics_material = value
		_refresh_nodes()

# These are null unless a layer is open that can be shown.
var _layout: HeightLayout
var _tiles: TerrainTiles
var _collision: TerrainCollision

var _drawn: Dictionary[Tile, bool] = {}
var _default_material: ShaderMaterial
var _frames_waited: int = 0


func _accepts(candidate: OwsLayer) -> bool:
	return candidate.format == "owstream.heights"


func _open() -> void:
	var problem := HeightLayout.find_problem(layer.metadata)
	if problem.is_empty() and layer.cell_size.y != 0:
		problem = "it has Z up, and Godot has Y up. Pack it with --cell-size X,0,Z"
	if not problem.is_empty():
		push_error('owstream: the layer "%s" is not shown, since %s.' % [layer.name, problem])
		return
	physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	_layout = HeightLayout.new(layer.metadata)
	var builder := TerrainBuilder.new(_layout)
	_tiles = TerrainTiles.new(_layout, builder, world.jobs)
	_collision = TerrainCollision.new(self, _layout, builder, _tiles)


func _close() -> void:
	if _tiles:
		_tiles.cancel()
	_layout = null
	_tiles = null
	_collision = null


func _get_window(observer: OwsObserver) -> Dictionary:
	var window: Dictionary = super(observer) if _layout else {}
	if window.is_empty():
		return window
	var least := least_radius_cells * maxf(layer.cell_size.x, layer.cell_size.z)
	window.radius = maxf(window.radius, maxf(least, observer.physics_radius + collision_margin))
	window.required_radius = maxf(window.required_radius, observer.physics_radius)
	window.lod_count = mini(levels, layer.lod_count)
	if height_range != Vector2.ZERO:
		window.ground = height_range
	return window


func _prepare(chunk: OwsChunk) -> void:
	if chunk.data.size() != _layout.chunk_bytes():
		var facts: Array = [chunk.cell, layer.name, chunk.data.size(), _layout.chunk_bytes()]
		push_error('owstream: chunk %s of the layer "%s" is not shown, since it has %d bytes and not %d.' % facts)
		return
	var tile := Tile.new()
	tile.place = Vector3i(chunk.cell.x, chunk.cell.z, chunk.lod)
	tile.bytes = chunk.data
	_tiles.build(tile)
	chunk.content = tile
	chunk.cost_bytes = tile.bytes.size() + _BYTES_PER_SAMPLE * tile.patch.heights.size()


func _add_chunk(chunk: OwsChunk) -> void:
	var tile: Tile = chunk.content
	if tile == null:
		return
	tile.node = MeshInstance3D.new()
	tile.node.visible = false
	tile.node.mesh = _tiles.finish(tile)
	_set_up(tile)
	add_child(tile.node)
	_drawn[tile] = true
	_tiles.add(tile)
	_collision.add_tile(tile)


func _set_chunk_visible(chunk: OwsChunk, shown: bool) -> void:
	var tile: Tile = chunk.content
	if tile:
		tile.node.visible = shown
		_tiles.check_normals(tile)


func _remove_chunk(chunk: OwsChunk) -> void:
	var tile: Tile = chunk.content
	if tile == null:
		return
	_collision.remove_tile(tile)
	_tiles.remove(tile)
	_drawn.erase(tile)
	tile.node.free()
	tile.node = null


func _step(deadline_usec: int) -> void:
	_frames_waited += 1
	if _layout and (_frames_waited > OwsJobs._MOST_FRAMES_SKIPPED or Time.get_ticks_usec() < deadline_usec):
		_frames_waited = 0
		_collision.step()
		_tiles.step(deadline_usec)


func _is_ready(observer: OwsObserver) -> bool:
	return _layout == null or _collision.is_ready(observer)


func _is_idle() -> bool:
	return _layout == null or (_tiles.is_idle() and _collision.is_idle())


func _is_solid_at(point: Vector3) -> bool:
	return _layout == null or _collision.is_solid_at(point)


# Positions are worked out afresh from doubles, so that no rounding builds up and opens a seam.
func _shift_origin(_offset: Vector3) -> void:
	_refresh_nodes()


func _refresh_nodes() -> void:
	for tile: Tile in _drawn:
		_set_up(tile)
	if _collision:
		_collision.refresh()


func _refresh_windows() -> void:
	if _layout:
		world.refresh_windows()


func _set_up(tile: Tile) -> void:
	if material == null and _default_material == null:
		_default_material = ShaderMaterial.new()
		_default_material.shader = preload("terrain.gdshader")
	tile.node.position = world.to_scene(tile.patch.corner_x, 0, tile.patch.corner_z)
	tile.node.material_override = material if material else _default_material
	tile.node.cast_shadow = (
		GeometryInstance3D.SHADOW_CASTING_SETTING_ON if cast_shadows else GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	)
