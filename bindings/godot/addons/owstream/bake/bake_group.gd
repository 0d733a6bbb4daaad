@tool
class_name OwsBakeGroup
extends Node3D
## Tells the baker how to stream the objects under it.
##
## An instanced scene is baked as one object. If its root is an [OwsBakeGroup], each object in it streams by itself.

## The layer that they go in. If this is empty, it is that of the group above, or [code]objects[/code].
@export var layer_name := ""
## The state of that layer in a new game. See [method OwsWorld.set_layer_states].
@export var initial_state := OwsLayer.State.ON
## They appear from this much further off than an observer's radius, as a landmark should.
@export_range(0, 16000, 1, "suffix:m") var extra_distance := 0.0
