extends MultiMeshInstance3D
# Draws all the instances of one mesh in one block of the world.

const Prefab := preload("prefab.gd")

const FIRST_CAPACITY := 16


class Slot:
	extends RefCounted

	var batch: MultiMeshInstance3D
	var index: int
	var transform: Transform3D


var part: Prefab.Part
var block: Vector3i

var _slots: Array[Slot] = []


func _init(mesh: Mesh) -> void:
	# Instances change slots, and interpolation would draw that as motion.
	physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.mesh = mesh
	multimesh.instance_count = FIRST_CAPACITY


func add(at: Transform3D) -> Slot:
	var slot := Slot.new()
	slot.batch = self
	slot.index = _slots.size()
	slot.transform = at
	if slot.index == multimesh.instance_count:
		# Growing clears the buffer.
		multimesh.instance_count = slot.index * 2
		for other in _slots:
			multimesh.set_instance_transform(other.index, other.transform)
	_slots.append(slot)
	multimesh.set_instance_transform(slot.index, at)
	multimesh.visible_instance_count = _slots.size()
	return slot


# Returns whether any instance is left.
func remove(slot: Slot) -> bool:
	var last: Slot = _slots.pop_back()
	if last != slot:
		last.index = slot.index
		_slots[last.index] = last
		multimesh.set_instance_transform(last.index, last.transform)
	multimesh.visible_instance_count = _slots.size()
	return not _slots.is_empty()
