extends RefCounted
## Makes the meshes and the collision shapes of a layer of heights. Any thread may use it.

const HeightLayout := preload("height_layout.gd")
const HeightPatch := preload("height_patch.gd")

var _layout: HeightLayout
var _whole_size: Vector2i
var _whole_triangles: PackedInt32Array


func _init(layout: HeightLayout) -> void:
	_layout = layout
	_whole_size = layout.steps + Vector2i.ONE
	var level := PackedFloat32Array()
	level.resize(_whole_size.x * _whole_size.y)
	_whole_triangles = _list_triangles(level, _whole_size)


## Returns the arrays of the patch's mesh, relative to its corner, or none if it has no ground.
func build_arrays(patch: HeightPatch) -> Array:
	var indices := _triangles(patch)
	if indices.is_empty():
		return []
	var arrays := _surface(patch)
	arrays[Mesh.ARRAY_INDEX] = indices
	_hang_skirt(patch, arrays)
	return arrays


## Returns the shape of a patch of level 0, or null if it has no ground. Place it by [method shape_transform].
func build_shape(patch: HeightPatch) -> Shape3D:
	var indices := _triangles(patch)
	if indices.is_empty():
		return null
	if _has_square_steps():
		var heights := patch.inner_heights()
		for n: int in heights.size():
			heights[n] /= _layout.spacing_x
		var map := HeightMapShape3D.new()
		map.map_width = patch.size().x
		map.map_depth = patch.size().y
		map.map_data = heights
		return map
	var points: PackedVector3Array = _surface(patch)[Mesh.ARRAY_VERTEX]
	var faces := PackedVector3Array()
	for index: int in indices:
		faces.append(points[index])
	var triangles := ConcavePolygonShape3D.new()
	triangles.set_faces(faces)
	return triangles


## Where the patch's shape lies, relative to its corner.
func shape_transform(patch: HeightPatch) -> Transform3D:
	if not _has_square_steps():
		return Transform3D.IDENTITY
	var middle := Vector3(patch.size().x - 1, 0, patch.size().y - 1) / 2
	return Transform3D(Basis.IDENTITY, middle).scaled(Vector3.ONE * _layout.spacing_x)


# A height map is far cheaper than triangles, but Godot's own physics can only scale it evenly.
func _has_square_steps() -> bool:
	return _layout.spacing_x == _layout.spacing_z


func _triangles(patch: HeightPatch) -> PackedInt32Array:
	var heights := patch.inner_heights()
	var sum := 0.0
	for height: float in heights:
		sum += height
	if patch.size() == _whole_size and not is_nan(sum):
		return _whole_triangles.duplicate()
	return _list_triangles(heights, patch.size())


# Each square is cut along the diagonal that HeightMapShape3D uses. A triangle that touches a void is left out.
static func _list_triangles(heights: PackedFloat32Array, size: Vector2i) -> PackedInt32Array:
	var indices := PackedInt32Array()
	for j: int in size.y - 1:
		for at: int in range(j * size.x, (j + 1) * size.x - 1):
			var below := at + size.x
			if is_nan(heights[at + 1] + heights[below]):
				continue
			if not is_nan(heights[at]):
				indices.append_array([at, at + 1, below])
			if not is_nan(heights[below + 1]):
				indices.append_array([at + 1, below + 1, below])
	return indices


func _surface(patch: HeightPatch) -> Array:
	var points := PackedVector3Array()
	var normals := PackedVector3Array()
	var tangents := PackedFloat32Array()
	var uvs := PackedVector2Array()
	var places := PackedVector2Array()
	var heights := patch.heights
	var xs := _distances(patch.columns, _layout.spacing_x)
	var zs := _distances(patch.rows, _layout.spacing_z)
	var pitch := xs.size()
	var uv_step := Vector2.ONE / Vector2((_layout.samples - Vector2i.ONE).maxi(1))
	var spacing := Vector2(_layout.spacing_x, _layout.spacing_z)
	var any_height := _lowest_and_highest(heights).x
	for j: int in range(1, zs.size() - 1):
		for i: int in range(1, pitch - 1):
			var at := j * pitch + i
			var height := heights[at]
			var rise_x := (heights[at + 1] - heights[at - 1]) / (xs[i + 1] - xs[i - 1])
			var rise_z := (heights[at + pitch] - heights[at - pitch]) / (zs[j + 1] - zs[j - 1])
			if is_nan(rise_x):
				rise_x = _one_sided_rise(heights, at, 1, xs, i)
			if is_nan(rise_z):
				rise_z = _one_sided_rise(heights, at, pitch, zs, j)
			# No triangle uses a void's vertex, but it counts for the mesh's bounds.
			points.append(Vector3(xs[i], any_height if is_nan(height) else height, zs[j]))
			normals.append(Vector3(-rise_x, 1, -rise_z).normalized())
			var tangent := Vector2(1, rise_x).normalized()
			tangents.append(tangent.x)
			tangents.append(tangent.y)
			tangents.append(0)
			tangents.append(1)
			var sample := Vector2(patch.columns[i], patch.rows[j])
			uvs.append(sample * uv_step)
			places.append(sample * spacing)
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = points
	arrays[Mesh.ARRAY_NORMAL] = normals
	arrays[Mesh.ARRAY_TANGENT] = tangents
	arrays[Mesh.ARRAY_TEX_UV] = uvs
	arrays[Mesh.ARRAY_TEX_UV2] = places
	return arrays


static func _distances(numbers: PackedInt32Array, spacing: float) -> PackedFloat64Array:
	var distances := PackedFloat64Array()
	for number: int in numbers:
		distances.append((number - numbers[1]) * spacing)
	return distances


static func _one_sided_rise(
	heights: PackedFloat32Array, at: int, stride: int, distances: PackedFloat64Array, n: int
) -> float:
	for side: int in [1, -1]:
		var rise := (heights[at + side * stride] - heights[at]) / (distances[n + side] - distances[n])
		if not is_nan(rise):
			return rise
	return 0.0


static func _lowest_and_highest(heights: PackedFloat32Array) -> Vector2:
	var lowest := INF
	var highest := -INF
	for height: float in heights:
		if height < lowest:
			lowest = height
		if height > highest:
			highest = height
	return Vector2(lowest, highest)


# A wall under each edge closes the crack beside a neighbour of another level. It needs to know nothing of that
# neighbour, so levels can swap without a mesh being made again. Where the map ends there is no wall.
func _hang_skirt(patch: HeightPatch, arrays: Array) -> void:
	var points: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	var tangents: PackedFloat32Array = arrays[Mesh.ARRAY_TANGENT]
	var indices: PackedInt32Array = arrays[Mesh.ARRAY_INDEX]
	var size := patch.size()
	var heights := patch.inner_heights()
	var extremes := _lowest_and_highest(heights)
	var bottom := extremes.x - (extremes.y - extremes.x) - maxf(points[-1].x, points[-1].z)
	var here := Vector2i.ZERO
	for along: Vector2i in [Vector2i.RIGHT, Vector2i.DOWN, Vector2i.LEFT, Vector2i.UP]:
		var outward := Vector2i(along.y, -along.x)
		var length := size.x if along.x != 0 else size.y
		var before := -1
		for n: int in length:
			var sample := here + along * n
			var top := sample.y * size.x + sample.x
			var beyond := Vector2i(patch.columns[sample.x + 1], patch.rows[sample.y + 1]) + outward
			if is_nan(heights[top]) or not _layout.has_sample(beyond.x, beyond.y):
				before = -1
				continue
			var foot := points.size()
			points.append(Vector3(points[top].x, bottom, points[top].z))
			tangents.append_array(tangents.slice(4 * top, 4 * top + 4))
			for kind: int in [Mesh.ARRAY_NORMAL, Mesh.ARRAY_TEX_UV, Mesh.ARRAY_TEX_UV2]:
				arrays[kind].append(arrays[kind][top])
			if before >= 0:
				indices.append_array([top, before, foot - 1, top, foot - 1, foot])
			before = top
		here += along * (length - 1)
