class_name OwsChunk
extends RefCounted
## The bytes of one cell of a layer, as an [OwsLayerView] is given them.

## Where a cell is on its way into memory and out. See [method OwsWorld.get_cells].
enum State {
	UNWANTED, ## No observer wants it, and it is not in memory.
	LOCATING, ## It waits for its part of the index.
	ABSENT, ## The world has nothing there.
	QUEUED, ## It waits behind more urgent reads.
	NO_ROOM, ## It waits for room in the memory budget.
	LOADING, ## It is being read or decoded.
	UNDELIVERED, ## It is in memory, and waits for time in a frame.
	RESIDENT, ## It is in use.
	LINGERING, ## It is in use, and will leave unless an observer comes back.
	EVICTING, ## It is leaving.
	CACHED, ## It is in memory, and not in use.
	RETRYING, ## It could not be read, and will be tried again.
	CORRUPT, ## Its bytes are damaged.
	NEEDS_ASSETS, ## It waits for the assets that it needs.
	UPLOADING, ## Its view is preparing it.
}

## Differs for each cell, level and layer, so it suits a [Dictionary].
var key: Vector4i
## The cell, counted in cells of its own level.
var cell: Vector3i
## Its level of detail.
var lod: int
## Its bytes. A view may clear them once it has no more use for them.
var data: PackedByteArray
## Whatever the view has made of it.
var content: Variant
## The memory that [member content] takes, which counts against the world's budget.
var cost_bytes: int
## Whether it is being shown.
var shown: bool


func _init(chunk_key := Vector4i(), bytes := PackedByteArray()) -> void:
	key = chunk_key
	cell = Vector3i(key.x, key.y, key.z)
	lod = key.w & 0xFF
	data = bytes
