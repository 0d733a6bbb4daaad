extends RefCounted
## One chunk of a layer of heights, with what is drawn of it.

const HeightPatch := preload("height_patch.gd")

## The cell's X and Z, and its level of detail.
var place: Vector3i
var bytes: PackedByteArray
var patch: HeightPatch
## Null if the chunk is all voids.
var mesh: ArrayMesh
## The instance ids of the neighbours that the mesh's normals took in, or 0 for one that was not there.
var made_beside: PackedInt64Array
## Set while the tile is in the tree.
var node: MeshInstance3D
