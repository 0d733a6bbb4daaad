extends RefCounted
## Tells where the samples of a layer of heights lie, and what they stand for.
##
## It is made from the layer's metadata and never changes, so any thread may use it.

const HeightPatch := preload("height_patch.gd")

const SAMPLE_BYTES: Dictionary[String, int] = {"u8": 1, "i8": 1, "u16": 2, "i16": 2, "u32": 4, "i32": 4, "f32": 4}

## The steps between samples along a cell, in X and Z.
var steps: Vector2i
## The columns and rows of the whole map.
var samples: Vector2i
## The length of a step at level 0. These are doubles, which a [Vector2] would round.
var spacing_x: float
var spacing_z: float

var _type: String
var _origin: PackedFloat64Array
var _first: Vector2i
var _scale: float
var _offset: float
var _void: float = NAN
var _parts: Array[Rect2i] = []


## Returns why a layer with this [param metadata] cannot be shown, or an empty string.
static func find_problem(metadata: Dictionary) -> String:
	if not SAMPLE_BYTES.has(str(metadata.get("type"))):
		return "its metadata has no known type of sample"
	for member: String in ["samples", "steps", "spacing"]:
		var pair: Variant = metadata.get(member)
		if pair is not Array or pair.size() != 2 or not pair.all(_is_positive):
			return 'its metadata lacks two positive numbers for "%s"' % member
	return ""


static func _is_positive(value: Variant) -> bool:
	return (value is float or value is int) and value > 0


static func _whole_pair(pair: Array) -> Vector2i:
	return Vector2i(int(pair[0]), int(pair[1]))


func _init(metadata: Dictionary) -> void:
	_type = metadata.type
	steps = _whole_pair(metadata.steps)
	samples = _whole_pair(metadata.samples)
	spacing_x = metadata.spacing[0]
	spacing_z = metadata.spacing[1]
	_origin = PackedFloat64Array(metadata.get("origin", [0, 0, 0]))
	_first = _whole_pair(metadata.get("first", [0, 0]))
	_scale = metadata.get("height_scale", 1.0)
	_offset = _origin[1] + metadata.get("height_offset", 0.0)
	if metadata.get("void") != null:
		_void = PackedFloat32Array([metadata["void"]])[0] if _type == "f32" else metadata["void"]
	for part: Array in metadata.get("parts", []):
		_parts.append(Rect2i(_whole_pair(part), _whole_pair(part.slice(2))))


## The size that every chunk of the layer has.
func chunk_bytes() -> int:
	return (steps.x + 1) * (steps.y + 1) * SAMPLE_BYTES[_type]


## The cell of level 0 whose mesh lies over a point of the world.
func cell_at(x: float, z: float) -> Vector2i:
	return Vector2i(
		floori(((x - _origin[0]) / spacing_x + _first.x) / steps.x),
		floori(((z - _origin[2]) / spacing_z + _first.y) / steps.y)
	)


## False outside the map, and in its gaps.
func has_sample(column: int, row: int) -> bool:
	if column < 0 or row < 0 or column >= samples.x or row >= samples.y:
		return false
	for part: Rect2i in _parts:
		if part.has_point(Vector2i(column, row)):
			return true
	return _parts.is_empty()


## True if a cell of level 0 has a square of the map.
func has_ground(cell: Vector2i) -> bool:
	var squares := Rect2i(cell * steps - _first, steps)
	for part: Rect2i in _parts:
		if squares.intersects(part.grow_individual(0, 0, -1, -1)):
			return true
	return _parts.is_empty() and squares.intersects(Rect2i(Vector2i.ZERO, samples - Vector2i.ONE))


## Decodes a chunk. [param beside] has the bytes of the chunks to its west, east, north and south, or empty arrays.
func decode(cell: Vector2i, lod: int, bytes: PackedByteArray, beside: Array[PackedByteArray]) -> HeightPatch:
	var across := _span(cell.x * steps.x, steps.x, lod, _first.x, samples.x)
	var down := _span(cell.y * steps.y, steps.y, lod, _first.y, samples.y)
	var patch := HeightPatch.new()
	for i: int in range(across.x - 1, across.y + 2):
		patch.columns.append(clampi((cell.x * steps.x + i) * (1 << lod) - _first.x, 0, samples.x - 1))
	for j: int in range(down.x - 1, down.y + 2):
		patch.rows.append(clampi((cell.y * steps.y + j) * (1 << lod) - _first.y, 0, samples.y - 1))
	patch.corner_x = _origin[0] + patch.columns[1] * spacing_x
	patch.corner_z = _origin[2] + patch.rows[1] * spacing_z

	var pitch := steps.x + 1
	var width := across.y - across.x + 1
	var none := PackedByteArray()
	var west := beside[0] if patch.columns[0] != patch.columns[1] else none
	var east := beside[1] if patch.columns[-1] != patch.columns[-2] else none
	var north := beside[2] if patch.rows[0] != patch.rows[1] else none
	var south := beside[3] if patch.rows[-1] != patch.rows[-2] else none
	_append(patch, none, 0, 1)
	_append(patch, north, (steps.y - 1) * pitch + across.x, width)
	_append(patch, none, 0, 1)
	for j: int in range(down.x, down.y + 1):
		_append(patch, west, j * pitch + steps.x - 1, 1)
		_append(patch, bytes, j * pitch + across.x, width)
		_append(patch, east, j * pitch + 1, 1)
	_append(patch, none, 0, 1)
	_append(patch, south, pitch + across.x, width)
	_append(patch, none, 0, 1)
	if not _parts.is_empty():
		_cut_gaps(patch)
	return patch


# The first and the last of a chunk's samples along one axis, without those that repeat the map's edge.
func _span(start: int, count: int, lod: int, first: int, total: int) -> Vector2i:
	var stride := float(1 << lod)
	return Vector2i(
		clampi(floori(first / stride) - start, 0, count), clampi(ceili((first + total - 1) / stride) - start, 0, count)
	)


func _append(patch: HeightPatch, bytes: PackedByteArray, from: int, count: int) -> void:
	var heights := patch.heights
	if bytes.is_empty():
		for n: int in count:
			heights.append(NAN)
		return
	for value: float in _values(bytes, from, count):
		heights.append(_offset + _scale * value if value != _void and is_finite(value) else NAN)


func _values(bytes: PackedByteArray, from: int, count: int) -> PackedFloat64Array:
	var values := PackedFloat64Array()
	var indices := range(from, from + count)
	match _type:
		"u8":
			for n: int in indices:
				values.append(bytes[n])
		"i8":
			for n: int in indices:
				values.append(bytes.decode_s8(n))
		"u16":
			for n: int in indices:
				values.append(bytes.decode_u16(2 * n))
		"i16":
			for n: int in indices:
				values.append(bytes.decode_s16(2 * n))
		"u32":
			for n: int in indices:
				values.append(bytes.decode_u32(4 * n))
		"i32":
			for n: int in indices:
				values.append(bytes.decode_s32(4 * n))
		"f32":
			for n: int in indices:
				values.append(bytes.decode_float(4 * n))
	return values


func _cut_gaps(patch: HeightPatch) -> void:
	var low := Vector2i(patch.columns[0], patch.rows[0])
	var reach := Rect2i(low, Vector2i(patch.columns[-1], patch.rows[-1]) - low + Vector2i.ONE)
	var near: Array[Rect2i] = []
	for part: Rect2i in _parts:
		if part.encloses(reach):
			return
		if part.intersects(reach):
			near.append(part)
	var at := 0
	for row: int in patch.rows:
		for column: int in patch.columns:
			var covered := false
			for part: Rect2i in near:
				covered = covered or part.has_point(Vector2i(column, row))
			if not covered:
				patch.heights[at] = NAN
			at += 1
