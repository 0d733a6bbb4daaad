@tool
extends RefCounted
# What entities of one kind share: a scene or a mesh and, if that can be drawn as instances, its parts.

const STATIC_CLASSES: PackedStringArray = ["Node3D", "MeshInstance3D", "StaticBody3D", "CollisionShape3D"]
# What a batch takes over from a MeshInstance3D.
const DRAW_PROPERTIES: Array[StringName] = [
	&"material_override", &"material_overlay", &"cast_shadow", &"layers", &"gi_mode", &"transparency", &"lod_bias",
	&"extra_cull_margin",
]


class Part:
	extends RefCounted

	var mesh: Mesh
	var transform: Transform3D
	var properties: Dictionary[StringName, Variant] = {}


class Body:
	extends RefCounted

	var transform: Transform3D
	var collision_layer := 1
	var collision_mask := 1
	var material: PhysicsMaterial
	var shapes: Array[Shape3D] = []
	var shape_transforms: Array[Transform3D] = []


var loading := false
var is_static := false
var scene: PackedScene
var parts: Array[Part] = []
var bodies: Array[Body] = []


# Tells whether a tree is only meshes and static collision, so that no game could miss its nodes.
static func is_plain(node: Node) -> bool:
	if node.get_class() not in STATIC_CLASSES or node.get_script() != null or not node.get_groups().is_empty():
		return false
	if not node.visible or node.top_level or (node is MeshInstance3D and not _can_batch(node)):
		return false
	if node is StaticBody3D and (node.constant_linear_velocity or node.constant_angular_velocity):
		return false
	return node.get_children().all(is_plain)


func set_scene(from: PackedScene) -> void:
	scene = from
	if _has_script(scene.get_state()):
		return
	var root := instantiate()
	is_static = root != null and is_plain(root)
	if is_static:
		_collect(root, Transform3D.IDENTITY)
	if root != null:
		root.free()


func set_mesh(mesh: Mesh, shape: Shape3D) -> void:
	is_static = true
	parts.append(Part.new())
	parts[0].mesh = mesh
	if shape != null:
		bodies.append(Body.new())
		bodies[0].shapes.append(shape)
		bodies[0].shape_transforms.append(Transform3D.IDENTITY)


# Returns null for a scene whose root is not a Node3D.
func instantiate() -> Node3D:
	if scene == null:
		return _build()
	var root := scene.instantiate()
	# The baker can keep an instance's overrides only under a root of its own.
	if root != null and root.has_meta(&"owstream_holder"):
		var holder := root
		root = holder.get_child(0)
		for node: Node in holder.find_children("*", "", true, false):
			if node.owner == holder:
				node.owner = null
		holder.remove_child(root)
		holder.free()
	if root != null and root is not Node3D:
		root.free()
		return null
	return root


static func _can_batch(node: MeshInstance3D) -> bool:
	# A batch has one distance and one set of shader values for all its instances.
	if node.skin != null or node.visibility_range_begin > 0.0 or node.visibility_range_end > 0.0:
		return false
	for property: Dictionary in node.get_property_list():
		var own: bool = property.name.begins_with("blend_shapes/") or property.name.begins_with("instance_shader_par")
		if own and property.usage & PROPERTY_USAGE_STORAGE:
			return false
	return true


# Spares a game's scripts an instance that is made only to be looked at.
static func _has_script(state: SceneState) -> bool:
	for node in state.get_node_count():
		var inner := state.get_node_instance(node)
		if inner != null and _has_script(inner.get_state()):
			return true
		for property in state.get_node_property_count(node):
			if state.get_node_property_name(node, property) == &"script":
				return true
	return false


func _collect(node: Node3D, to_root: Transform3D) -> void:
	if node is MeshInstance3D and node.mesh != null:
		parts.append(_part_of(node, to_root))
	elif node is StaticBody3D:
		bodies.append(_body_of(node, to_root))
	for child: Node3D in node.get_children():
		_collect(child, to_root * child.transform)


static func _part_of(node: MeshInstance3D, to_root: Transform3D) -> Part:
	var part := Part.new()
	part.mesh = node.mesh
	part.transform = to_root
	for property in DRAW_PROPERTIES:
		if node.get(property) != ClassDB.class_get_property_default_value(&"MeshInstance3D", property):
			part.properties[property] = node.get(property)
	# A MultiMesh has no materials of its own for surfaces, so those go into a copy of the mesh.
	for surface in node.get_surface_override_material_count():
		var material := node.get_surface_override_material(surface)
		if material != null:
			part.mesh = part.mesh.duplicate() if part.mesh == node.mesh else part.mesh
			part.mesh.surface_set_material(surface, material)
			if part.mesh is PrimitiveMesh:
				part.mesh.material = material
	return part


static func _body_of(node: StaticBody3D, to_root: Transform3D) -> Body:
	var body := Body.new()
	body.transform = to_root
	body.collision_layer = node.collision_layer
	body.collision_mask = node.collision_mask
	body.material = node.physics_material_override
	for child: Node in node.get_children():
		if child is CollisionShape3D and child.shape != null and not child.disabled:
			body.shapes.append(child.shape)
			body.shape_transforms.append(child.transform)
	return body


func _build() -> Node3D:
	var drawn := MeshInstance3D.new()
	drawn.mesh = parts[0].mesh
	if not bodies.is_empty():
		var collision := CollisionShape3D.new()
		collision.shape = bodies[0].shapes[0]
		drawn.add_child(StaticBody3D.new())
		drawn.get_child(0).add_child(collision)
	return drawn
