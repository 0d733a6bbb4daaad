extends SceneTree
## Generates the island, and packs it as res://generated/island.ows with the owstream command:
##
##     godot --headless --script generator/generate.gd -- [PATH OF OWSTREAM]
##
## The pack is made as any other would be: from a heightmap, and a table whose rows name scenes.

const Island := preload("island.gd")
const Models := preload("models.gd")
const Scatter := preload("scatter.gd")

const FOLDER: String = "res://generated/"
const INPUTS: String = FOLDER + "inputs/"
const CELL_STEPS: int = 32
const START_NEAR := Vector2(340, -1210)
const TREES: PackedStringArray = ["fir", "pine", "oak", "maple", "birch"]
const HOUSES: PackedStringArray = ["cottage", "barn", "tower"]


## The scene that an object of this kind is.
static func scene_of(kind: String) -> String:
	return "res://crate.tscn" if kind == "crate" else FOLDER + kind + ".tscn"


func _init() -> void:
	DirAccess.make_dir_recursive_absolute(INPUTS)
	# The editor would take the table for a translation, and an export needs none of the inputs.
	_write(".gdignore", PackedByteArray())
	var meshes := Models.new().make_all()
	for kind: String in meshes:
		_save_prop(kind, meshes[kind])
	var island := Island.new()
	var scatter := Scatter.new(island, START_NEAR)
	_write("heights.r16", island.raw)
	_write("objects.csv", _table(scatter).to_utf8_buffer())
	_write("island.json", JSON.stringify(_project(), "\t").to_utf8_buffer())
	var start := Marker3D.new()
	start.name = "Start"
	start.position = scatter.start
	_save_scene(start, FOLDER + "start.tscn")
	quit(_pack())


func _write(file_name: String, bytes: PackedByteArray) -> void:
	FileAccess.open(INPUTS + file_name, FileAccess.WRITE).store_buffer(bytes)


func _save_prop(kind: String, mesh: ArrayMesh) -> void:
	var look := MeshInstance3D.new()
	look.name = "Mesh"
	look.mesh = mesh
	var prop: Node3D = look
	if kind != "bush":
		prop = StaticBody3D.new()
		for part: Node in [look, _collider(kind, mesh)]:
			prop.add_child(part)
			part.owner = prop
	prop.name = kind.capitalize()
	_save_scene(prop, scene_of(kind))


func _save_scene(top: Node, path: String) -> void:
	var scene := PackedScene.new()
	scene.pack(top)
	ResourceSaver.save(scene, path)
	top.free()


func _collider(kind: String, mesh: ArrayMesh) -> CollisionShape3D:
	var collider := CollisionShape3D.new()
	collider.name = "Collider"
	if kind in TREES:
		var trunk := CapsuleShape3D.new()
		trunk.radius = 0.45
		trunk.height = 10.0
		collider.shape = trunk
		collider.position.y = 3.0
	else:
		collider.shape = mesh.create_convex_shape()
	return collider


func _table(scatter: Scatter) -> String:
	var rows := PackedStringArray(["id,type,x,y,z,yaw,scale,owstream_distance"])
	for placed: Scatter.Placed in scatter.objects:
		var at := placed.position
		var distance := 900 if placed.kind in HOUSES else 0
		var fields: Array = [rows.size(), scene_of(placed.kind), at.x, at.y, at.z, placed.yaw, placed.scale, distance]
		rows.append("%d,%s,%s,%s,%s,%s,%s,%d" % fields)
	return "\n".join(rows) + "\n"


func _project() -> Dictionary:
	var cell := CELL_STEPS * Island.SPACING
	var terrain := {
		"path": "heights.r16",
		"layer": "terrain",
		"raw-size": [Island.SAMPLES, Island.SAMPLES],
		"cell-size": [CELL_STEPS, 0, CELL_STEPS],
		"metres-per-sample": Island.SPACING,
		"height-scale": Island.HEIGHT_SCALE,
		"height-offset": Island.LOWEST,
		"offset": [-Island.WIDTH / 2, 0, -Island.WIDTH / 2],
	}
	var objects := {"path": "objects.csv", "layer": "objects", "cell-size": [cell, 0, cell], "angles": "radians"}
	objects["id-base"] = 0
	return {"name": "generated island", "inputs": [terrain, objects]}


func _pack() -> int:
	var arguments := OS.get_cmdline_user_args()
	var command := "owstream" if arguments.is_empty() else arguments[0]
	var project := ProjectSettings.globalize_path(INPUTS + "island.json")
	var pack := ProjectSettings.globalize_path(FOLDER + "island.ows")
	var output: Array = []
	var status := OS.execute(command, ["pack", project, "-o", pack, "--strict"], output, true)
	print("".join(output).strip_edges())
	if status != 0:
		printerr('"%s pack" failed. If owstream is not on the PATH, give its path after "--".' % command)
	return 0 if status == 0 else 1
