extends MultiMeshInstance3D
# Draws all the instances of one mesh in one group.

const Prefab := preload("prefab.gd")

const FLOATS := 12


# What a worker makes for a batch.
class Draw:
	extends RefCounted

	var part: Prefab.Part
	# The renderer reverses the winding only for a whole node, so mirrored instances go in a mirrored batch.
	var transform: Transform3D
	var buffer: PackedFloat32Array = []
	# The row of its group that each instance belongs to.
	var rows: PackedInt32Array = []

	func _init(of: Prefab.Part, mirrored: bool) -> void:
		part = of
		transform = Transform3D.FLIP_X if mirrored else Transform3D.IDENTITY

	func add(row: int, at: Transform3D) -> void:
		var t := transform * at
		var b := t.basis
		buffer.append_array([
			b.x.x, b.y.x, b.z.x, t.origin.x, b.x.y, b.y.y, b.z.y, t.origin.y, b.x.z, b.y.z, b.z.z, t.origin.z,
		])
		rows.append(row)


var _draw: Draw


func _init() -> void:
	# Instances change places in the buffer, and interpolation would draw that as motion.
	physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D


func fill(draw: Draw, corner: Vector3) -> void:
	_draw = draw
	transform = Transform3D(draw.transform.basis, corner)
	multimesh.mesh = draw.part.mesh
	multimesh.instance_count = draw.rows.size()
	multimesh.visible_instance_count = draw.rows.size()
	multimesh.buffer = draw.buffer
	for property in draw.part.properties:
		set(property, draw.part.properties[property])
	visible = true


# Hides it and lets go of its mesh, so that it can be filled again.
func empty() -> void:
	visible = false
	multimesh.visible_instance_count = 0
	multimesh.instance_count = 0
	multimesh.mesh = null
	for property in _draw.part.properties:
		set(property, ClassDB.class_get_property_default_value(&"MultiMeshInstance3D", property))
	_draw = null


# Stops drawing the entities in `gone`. `ids` has the id of each row.
func drop(ids: PackedInt64Array, gone: Dictionary[int, bool]) -> void:
	var rows := _draw.rows
	var buffer := _draw.buffer
	var before := rows.size()
	for index in range(before - 1, -1, -1):
		if gone.has(ids[rows[index]]):
			var last := rows.size() - 1
			for number in FLOATS:
				buffer[index * FLOATS + number] = buffer[last * FLOATS + number]
			rows[index] = rows[last]
			rows.resize(last)
	if rows.size() < before:
		multimesh.visible_instance_count = rows.size()
		multimesh.buffer = buffer
