class_name OwsLayerView
extends Node3D
## Shows one layer of an [OwsWorld]. Extend it to show chunks of your own.
##
## A view is a child of the world, and keeps the identity transform. Each layer goes to the child whose
## [member layer_name] is the layer's, or else to one with no name that [method _accepts] it. The world makes views
## itself for entities and heights, and does not stream any other layer that has none.[br][br]
## A chunk is prepared on a worker, added hidden, shown and hidden any number of times, and then removed. If its bytes
## change, a new [OwsChunk] with the same key takes its place.

## The layer to show. If this is empty, it shows the first that it accepts and that has no other view.
@export var layer_name := ""

## The world, while it is open.
var world: OwsWorld
## The layer, while the world is open.
var layer: OwsLayer


## Tells whether this view can show a layer. It is asked only if [member layer_name] is empty.
func _accepts(_candidate: OwsLayer) -> bool:
	return false


## Called when the world opens, once [member world] and [member layer] are set.
func _open() -> void:
	pass


## Called when the world closes, after all chunks have been removed.
func _close() -> void:
	pass


## Returns what an observer wants of the layer: [code]radius[/code] and [code]required_radius[/code], and perhaps
## [code]priority[/code], [code]lod_count[/code], [code]lod_radii[/code] (how far each level reaches, from level 1) and
## [code]ground[/code] (a [Vector2] of the lowest and the highest ground, so that height counts as distance).
## An empty dictionary wants nothing. Call [method OwsWorld.refresh_windows] when the answer changes.
func _get_window(observer: OwsObserver) -> Dictionary:
	var radius: float = observer.layer_radii.get(layer.name, observer.radius)
	if radius <= 0.0:
		return {}
	return {"radius": radius, "required_radius": minf(radius, observer.required_radius)}


## Makes [member OwsChunk.content] from [member OwsChunk.data]. [b]It runs on a worker[/b], so it must not touch the
## scene tree. If the game may run headless, see also [method OwsJobs.add_for_renderer].
func _prepare(_chunk: OwsChunk) -> void:
	pass


## Puts a prepared chunk into the scene, hidden. It is called within the frame budget.
func _add_chunk(_chunk: OwsChunk) -> void:
	pass


## Shows or hides a chunk. One level of detail gives way to another within a single frame, so keep this short.
func _set_chunk_visible(_chunk: OwsChunk, _shown: bool) -> void:
	pass


## Takes a hidden chunk out of the scene. It is called within the frame budget, once for each that was added.
func _remove_chunk(_chunk: OwsChunk) -> void:
	pass


## Does the view's own work for a frame, until [method Time.get_ticks_usec] reaches the deadline. The deadline may have
## passed already, so do one piece of it now and then all the same.
func _step(_deadline_usec: int) -> void:
	pass


## Tells whether all that an observer requires of this view is in the scene, given that its chunks have been added.
func _is_ready(_observer: OwsObserver) -> bool:
	return true


## Tells whether [method _step] has nothing left to do.
func _is_idle() -> bool:
	return true


## Returns [code]false[/code] where this view's collision is not there yet. Streamed bodies wait there, and do not fall.
func _is_solid_at(_point: Vector3) -> bool:
	return true


## Called when the floating origin has moved by [param offset]. By default it moves each child back by as much.
func _shift_origin(offset: Vector3) -> void:
	for child: Node in get_children():
		if child is Node3D:
			child.position -= offset
