extends RefCounted
# Moves a scene's own nodes when the floating origin moves.

const FIXED_GROUP := &"owstream_fixed"


# Moves the nodes under `parent` back by `offset`. `carried` says that something above them has been moved already.
static func shift(parent: Node, offset: Vector3, carried := false) -> void:
	for child: Node in parent.get_children():
		# Views move their own content, and a viewport may hold another scene.
		if child is OwsLayerView or child is Viewport or child.is_in_group(FIXED_GROUP):
			continue
		if child is Node3D and (child.top_level or not carried):
			child.global_position -= offset
		shift(child, offset, child is Node3D)


# Keeps the physics server and the interpolation from taking the jump for speed.
static func settle(scene: Node) -> void:
	for body: PhysicsBody3D in scene.find_children("*", "PhysicsBody3D", true, false):
		var rid := body.get_rid()
		if PhysicsServer3D.body_get_mode(rid) == PhysicsServer3D.BODY_MODE_KINEMATIC:
			PhysicsServer3D.body_set_mode(rid, PhysicsServer3D.BODY_MODE_STATIC)
			body.force_update_transform()
			PhysicsServer3D.body_set_mode(rid, PhysicsServer3D.BODY_MODE_KINEMATIC)
		else:
			body.force_update_transform()
	scene.reset_physics_interpolation()
