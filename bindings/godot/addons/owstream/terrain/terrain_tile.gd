extends RefCounted
## One chunk of a layer of heights, with what is drawn of it.

const HeightPatch := preload("height_patch.gd")

## The cell's X and Z, and its level of detail.
var place: Vector3i
var bytes: PackedByteArray
var patch: HeightPatch
## Null if the chunk is all voids.
var mesh: ArrayMesh
## The mesh's arrays, while they wait for the main thread to make a mesh for them.
var arrays: Array = []
## The instance ids of the neighbours that the mesh's normals took in, or 0 for one that was not there.
var made_beside: PackedInt64Array
## Set while the tile is in the tree.
var node: MeshInstance3D


## Moves the arrays into an empty mesh, which becomes the tile's. With null, they go on waiting.
func fill(empty: ArrayMesh) -> void:
	mesh = empty
	if mesh:
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
		arrays = []
