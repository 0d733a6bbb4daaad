@tool
extends RefCounted
# Measures a tree of nodes, which need not be in the scene.

# How far an endless plane is taken to reach.
const PLANE_REACH := 16000.0


# Returns the box round all that `root` draws or collides with, in its own space. It always holds the origin.
static func bounds_of(root: Node3D) -> AABB:
	return _merge(root, Transform3D.IDENTITY, AABB())


# Whether gravity may pull `root` or one of its parts.
static func can_fall(root: Node) -> bool:
	if root is RigidBody3D or root is CharacterBody3D:
		return true
	return root.get_children().any(can_fall)


static func _merge(node: Node, to_root: Transform3D, so_far: AABB) -> AABB:
	var own := _own_bounds(node)
	var merged := so_far.merge(to_root * own) if own.has_surface() else so_far
	for child: Node in node.get_children():
		merged = _merge(child, to_root * child.transform if child is Node3D else to_root, merged)
	return merged


static func _own_bounds(node: Node) -> AABB:
	if node is CSGShape3D and not node.is_inside_tree():
		# Outside the tree, a CSG shape has not been built.
		node.call(&"_update_shape")
	if node is VisualInstance3D:
		return node.get_aabb()
	if node is CollisionShape3D and node.shape != null:
		return _shape_bounds(node.shape)
	if node is GridMap:
		var box := AABB()
		for cell: Vector3i in node.get_used_cells():
			box = box.merge(AABB(node.map_to_local(cell) - node.cell_size, node.cell_size * 2.0))
		return box
	return AABB()


static func _shape_bounds(shape: Shape3D) -> AABB:
	if shape is BoxShape3D:
		return AABB(-shape.size / 2.0, shape.size)
	if shape is WorldBoundaryShape3D:
		return AABB(Vector3(-PLANE_REACH, 0, -PLANE_REACH), Vector3(PLANE_REACH, 0, PLANE_REACH) * 2.0)
	return shape.get_debug_mesh().get_aabb()
