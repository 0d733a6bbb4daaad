extends RefCounted
## The decoded heights of one chunk, inside a rim of one sample from its neighbours.

## The map's column and row of each sample, the rim's too. Where the map ends, the rim repeats the number beside it.
var columns := PackedInt32Array()
var rows := PackedInt32Array()
## Heights in world units, row by row. NAN is a void, or a part of the rim that is not known.
var heights := PackedFloat32Array()
## Where in the world the first sample inside the rim lies. Meshes and shapes are relative to it.
var corner_x: float
var corner_z: float


## The samples inside the rim, along X and Z.
func size() -> Vector2i:
	return Vector2i(columns.size() - 2, rows.size() - 2)


## The heights inside the rim, row by row.
func inner_heights() -> PackedFloat32Array:
	var inner := PackedFloat32Array()
	var pitch := columns.size()
	for j: int in range(1, rows.size() - 1):
		inner.append_array(heights.slice(j * pitch + 1, (j + 1) * pitch - 1))
	return inner
