extends Node3D
# A hidden child of an entity's node, which tells when that moves or is freed. So a node at rest costs nothing.

signal moved
signal freed

# Where the node was when it left the tree.
var last_transform: Transform3D


func _init() -> void:
	set_notify_transform(true)


func _exit_tree() -> void:
	last_transform = global_transform


func _notification(what: int) -> void:
	if what == NOTIFICATION_TRANSFORM_CHANGED:
		moved.emit()
	elif what == NOTIFICATION_PREDELETE:
		freed.emit()


func where() -> Transform3D:
	return global_transform if is_inside_tree() else last_transform
