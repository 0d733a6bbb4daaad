extends SceneTree
## Saves a binary scene for each cell along the route, from the inputs of the island's pack, for scene_loader.gd.
##
## A scene has the cell's ground with its collision, and an instance of a scene for each of its objects.

const Generate := preload("../generator/generate.gd")
const Island := preload("../generator/island.gd")
const HeightLayout := preload("res://addons/owstream/terrain/height_layout.gd")
const TerrainBuilder := preload("res://addons/owstream/terrain/terrain_builder.gd")
const Route := preload("route.gd")
const SceneLoader := preload("scene_loader.gd")

const STEPS: int = Generate.CELL_STEPS
const FIRST: int = -(Island.SAMPLES >> 1)

var _heights := FileAccess.get_file_as_bytes(Generate.INPUTS + "heights.r16")
var _layout := HeightLayout.new({
	"type": "u16",
	"samples": [Island.SAMPLES, Island.SAMPLES],
	"steps": [STEPS, STEPS],
	"spacing": [Island.SPACING, Island.SPACING],
	"height_scale": Island.HEIGHT_SCALE,
	"height_offset": Island.LOWEST,
	"origin": [-Island.WIDTH / 2, 0, -Island.WIDTH / 2],
	"first": [FIRST, FIRST],
})
var _builder := TerrainBuilder.new(_layout)
var _scenes: Dictionary[String, PackedScene] = {}


func _init() -> void:
	var cells: Dictionary[Vector2i, Node3D] = {}
	for frame: int in Route.FRAMES + 1:
		for cell: Vector2i in Route.cells_near(Route.position_at(frame), Route.RADIUS):
			if not cells.has(cell):
				cells[cell] = _make_ground(cell)
	var table := FileAccess.open(Generate.INPUTS + "objects.csv", FileAccess.READ)
	table.get_line()
	while table.get_position() < table.get_length():
		var row := table.get_line().split(",")
		var cell := Vector2i(floori(float(row[2]) / Route.CELL), floori(float(row[4]) / Route.CELL))
		if cells.has(cell):
			_add_object(cells[cell], row)
	DirAccess.make_dir_recursive_absolute(SceneLoader.path_of(Vector2i.ZERO).get_base_dir())
	for cell: Vector2i in cells:
		var scene := PackedScene.new()
		scene.pack(cells[cell])
		ResourceSaver.save(scene, SceneLoader.path_of(cell))
		cells[cell].free()
	quit()


func _chunk(cell: Vector2i) -> PackedByteArray:
	var bytes := PackedByteArray()
	for row: int in STEPS + 1:
		var start := 2 * ((cell.y * STEPS + row - FIRST) * Island.SAMPLES + cell.x * STEPS - FIRST)
		bytes.append_array(_heights.slice(start, start + 2 * (STEPS + 1)))
	return bytes


func _make_ground(cell: Vector2i) -> Node3D:
	var beside: Array[PackedByteArray] = []
	for side: Vector2i in [Vector2i.LEFT, Vector2i.RIGHT, Vector2i.UP, Vector2i.DOWN]:
		beside.append(_chunk(cell + side))
	var patch := _layout.decode(cell, 0, _chunk(cell), beside)
	var ground := StaticBody3D.new()
	ground.name = "Cell"
	ground.position = Vector3(patch.corner_x, 0, patch.corner_z)
	var look := MeshInstance3D.new()
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, _builder.build_arrays(patch))
	look.mesh = mesh
	look.material_override = preload("res://ground.tres")
	var collider := CollisionShape3D.new()
	collider.shape = _builder.build_shape(patch)
	collider.transform = _builder.shape_transform(patch)
	for part: Node in [look, collider]:
		ground.add_child(part, true)
		part.owner = ground
	return ground


# The columns are id, type, x, y, z, yaw and scale.
func _add_object(ground: Node3D, row: PackedStringArray) -> void:
	if not _scenes.has(row[1]):
		_scenes[row[1]] = load(row[1])
	var object: Node3D = _scenes[row[1]].instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE)
	object.name = row[0]
	object.position = Vector3(float(row[2]), float(row[3]), float(row[4])) - ground.position
	object.rotation.y = float(row[5])
	object.scale = Vector3.ONE * float(row[6])
	ground.add_child(object)
	object.owner = ground
