extends RefCounted
# The entities of one cell that have appeared together. A worker sorts them into instances and nodes, so that the main
# thread works for each mesh, and not for each instance.

const Entity := preload("entity.gd")
const Prefab := preload("prefab.gd")
const Kind := preload("kind.gd")
const Batch := preload("batch.gd")

# Each entity has this many in the column `numbers`: its position, two corners of its bounds, and its distance.
const NUMBERS := 10

var cell: Vector4i
var ids: PackedInt64Array
var kinds: Array[Kind] = []
# Where in the world its transforms and its bounds are measured from.
var anchor: PackedFloat64Array
var bounds: AABB

# The worker makes these. A row is an index into `ids`.
var nodes: Array[Entity] = []
var unshown: PackedInt64Array = []
var draws: Array[Batch.Draw] = []
var body_rows: PackedInt32Array = []
var body_kinds: Array[Prefab.Body] = []
var body_transforms: Array[Transform3D] = []

# The main thread keeps these. `gone` has the entities that are no longer the group's.
var gone: Dictionary[int, bool] = {}
var job: OwsJobs.Job
var batches: Array[Batch] = []
var shown := false
var bodies: Array[RID] = []

var _columns: Dictionary


func _init(columns: Dictionary) -> void:
	_columns = columns
	cell = columns.cell
	ids = columns.ids
	anchor = columns.numbers.slice(0, 3)
	bounds = columns.bounds


func has(id: int) -> bool:
	return ids.has(id) and not gone.has(id)


func corner(world: OwsWorld) -> Vector3:
	return world.to_scene(anchor[0], anchor[1], anchor[2])


# The ground that it covers in the scene.
func footprint(world: OwsWorld) -> Rect2:
	var low := corner(world) + bounds.position
	return Rect2(low.x, low.z, bounds.size.x, bounds.size.z)


func is_loading() -> bool:
	for kind in kinds:
		if kind.loading and kind.check_loading():
			return true
	return false


# Runs on a worker.
func prepare() -> void:
	var numbers: PackedFloat64Array = _columns.numbers
	var by_part: Array[Dictionary] = [{}, {}]
	for row in ids.size():
		var details := _details_of(row)
		var prefabs := kinds[_columns.kinds[row]].prefabs_for(details)
		if prefabs.is_empty():
			unshown.append(ids[row])
		elif Entity.needs_node(details, prefabs):
			nodes.append(entity(row))
		else:
			var at := row * NUMBERS
			var offset := Vector3(numbers[at] - anchor[0], numbers[at + 1] - anchor[1], numbers[at + 2] - anchor[2])
			var placed := Transform3D(Entity.read_basis(details), offset)
			for index in prefabs.size():
				_place(row, prefabs[index], placed * Entity.part_transform(details, index), by_part)


func entity(row: int) -> Entity:
	var kind := kinds[_columns.kinds[row]]
	var n: PackedFloat64Array = _columns.numbers.slice(row * NUMBERS, (row + 1) * NUMBERS)
	var low := Vector3(n[3], n[4], n[5])
	var made := Entity.new({
		"id": ids[row], "position": n.slice(0, 3), "bounds": AABB(low, Vector3(n[6], n[7], n[8]) - low),
		"distance": n[9], "type": kind.type, "assets": kind.assets,
	})
	made.details = _details_of(row)
	made.prefabs = kind.prefabs_for(made.details)
	return made


func _details_of(row: int) -> Dictionary:
	var ends: PackedInt64Array = _columns.ends
	return OwsLayer.parse_object(_columns.data.slice(ends[row - 1] if row > 0 else 0, ends[row]))


func _place(row: int, prefab: Prefab, placed: Transform3D, by_part: Array[Dictionary]) -> void:
	for part in prefab.parts:
		var drawn := placed * part.transform
		var mirrored := drawn.basis.determinant() < 0.0
		var draw: Batch.Draw = by_part[int(mirrored)].get(part)
		if draw == null:
			draw = Batch.Draw.new(part, mirrored)
			by_part[int(mirrored)][part] = draw
			draws.append(draw)
		draw.add(row, drawn)
	for body in prefab.bodies:
		body_rows.append(row)
		body_kinds.append(body)
		body_transforms.append(placed * body.transform)
