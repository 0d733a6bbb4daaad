@tool
extends RefCounted
# An entity that is to be a node, until that has left the scene. Its bytes are the JSON that `owstream pack` writes for
# a scene's objects. The add-on adds `overrides` of an instance's properties, the node's own `state`, and `node` for one
# that must not be drawn in a batch.

const Prefab := preload("prefab.gd")

var id: int
# As the library gave it, or was last given it: id, position, bounds, distance, type, assets and data.
var record: Dictionary
# Its bytes, parsed.
var details: Dictionary
# One prefab, or one for each of its `parts`.
var prefabs: Array[Prefab] = []
# False while the library counts it as not loaded, though the game has its node: it is newly spawned, or carried.
var active := true

var node: Node3D
var anchor: Node3D
var saved_transform: Transform3D
var local_bounds: AABB
var measured := false
var paused := false
var process_mode := Node.PROCESS_MODE_INHERIT


func _init(from: Dictionary) -> void:
	record = from
	id = from.id


func placement(world: OwsWorld) -> Transform3D:
	var at: PackedFloat64Array = record.position
	return Transform3D(read_basis(details), world.to_scene(at[0], at[1], at[2]))


# Where one of an entity's prefabs lies within it.
static func part_transform(of: Dictionary, index: int) -> Transform3D:
	if not of.has("parts"):
		return Transform3D.IDENTITY
	var part: Dictionary = of.parts[index]
	var at: Array = part.get("position", [0, 0, 0])
	return Transform3D(read_basis(part), Vector3(at[0], at[1], at[2]))


static func needs_node(of: Dictionary, shown_as: Array[Prefab]) -> bool:
	for prefab in shown_as:
		if not prefab.is_static:
			return true
	return of.has("node") or of.has("overrides")


# How far a point in the world is from its box, on the axes that `sliced` has a size for.
func distance_to(point: PackedFloat64Array, sliced: Vector3) -> float:
	var at: PackedFloat64Array = record.position
	var bounds: AABB = record.bounds
	var relative := Vector3(point[0] - at[0], point[1] - at[1], point[2] - at[2])
	return ((relative - relative.clamp(bounds.position, bounds.end)) * sliced.sign()).length()


static func read_basis(from: Dictionary) -> Basis:
	var m: Variant = from.get("basis")
	if m is Array and m.size() == 9:
		return Basis(Vector3(m[0], m[1], m[2]), Vector3(m[3], m[4], m[5]), Vector3(m[6], m[7], m[8]))
	var q: Variant = from.get("rotation")
	var basis := Basis(Quaternion(q[0], q[1], q[2], q[3]).normalized()) if q is Array and q.size() == 4 else Basis()
	var s: Variant = from.get("scale")
	return basis.scaled_local(Vector3(s[0], s[1], s[2])) if s is Array and s.size() == 3 else basis


static func write_basis(into: Dictionary, basis: Basis) -> void:
	var q := basis.get_rotation_quaternion() if basis.determinant() != 0.0 else Quaternion.IDENTITY
	var s := basis.get_scale()
	into["rotation"] = [q.x, q.y, q.z, q.w]
	into["scale"] = [s.x, s.y, s.z]
	into.erase("basis")
	if not read_basis(into).is_equal_approx(basis):
		var m := basis
		into["basis"] = [m.x.x, m.x.y, m.x.z, m.y.x, m.y.y, m.y.z, m.z.x, m.z.y, m.z.z]


static func encode(from: Dictionary) -> PackedByteArray:
	return JSON.stringify(from, "", true, true).to_utf8_buffer()
