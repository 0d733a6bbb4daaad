class_name OwsLayer
extends RefCounted
## What a world's packs say of one layer. See [method OwsWorld.get_layers].

## What a layer is for the whole world. See [method OwsWorld.set_layer_states].
enum State {
	ON, ## It streams and is shown.
	PRELOADED, ## It streams but is not shown, so that it can come on quickly.
	OFF, ## It does not stream.
}

## Its number in this opening of the world.
var index: int
## Its name in the pack.
var name: String
## What its chunks hold, such as [code]owstream.heights[/code]. May be empty.
var format: String
## Its metadata, if that is a JSON object.
var metadata: Dictionary
## The size of a cell at level 0, which is 0 on an axis that is not sliced.
var cell_size: Vector3
## How many levels of detail it has. Each has cells twice as wide as the last.
var lod_count: int
## The least corner of the box round its level 0 cells.
var min_cell: Vector3i
## The greatest corner of that box, inclusive.
var max_cell: Vector3i


func _init(info: Dictionary) -> void:
	index = info.index
	name = info.name
	format = info.format
	metadata = parse_object(info.metadata)
	cell_size = Vector3(info.cell_size[0], info.cell_size[1], info.cell_size[2])
	lod_count = info.lod_count
	min_cell = Vector3i(info.min_cell[0], info.min_cell[1], info.min_cell[2])
	max_cell = Vector3i(info.max_cell[0], info.max_cell[1], info.max_cell[2])


## Reads bytes as a JSON object. Anything else gives an empty dictionary.
static func parse_object(bytes: PackedByteArray) -> Dictionary:
	if bytes.is_empty() or bytes[0] != ord("{") or bytes.has(0):
		return {}
	var json := JSON.new()
	return json.data if json.parse(bytes.get_string_from_utf8()) == OK else {}
