extends RefCounted
## The generated meshes of trees, rocks and houses, with flat faces and a colour at each vertex.

const BARK := Color("5b4330")
const STONE := Color("8a867e")

var _surface: SurfaceTool
var _random := RandomNumberGenerator.new()


## Returns each mesh by its name. All stand on their origin, and reach a little below it, for slopes.
func make_all() -> Dictionary[String, ArrayMesh]:
	_random.seed = 1
	return {
		"fir": _make(_conifer.bind(Color("2c5536"), 4, 3.1, 15.0)),
		"pine": _make(_conifer.bind(Color("44693a"), 3, 3.4, 12.0)),
		"oak": _make(_broadleaf.bind(BARK, Color("5a8235"), Vector3(3.6, 2.9, 3.6))),
		"maple": _make(_broadleaf.bind(BARK, Color("c2913a"), Vector3(3.1, 2.9, 3.1))),
		"birch": _make(_broadleaf.bind(Color("dedad0"), Color("9bb04a"), Vector3(2.0, 3.5, 2.0))),
		"bush": _make(_lump.bind(Vector3(0, 0.5, 0), Vector3(1.4, 1.0, 1.4), Color("4f7a38"))),
		"boulder": _make(_lump.bind(Vector3(0, 0.4, 0), Vector3(1.8, 1.3, 1.4), STONE)),
		"crag": _make(_lump.bind(Vector3(0, 1.0, 0), Vector3(1.6, 3.0, 2.1), STONE.darkened(0.15))),
		"cottage": _make(_house.bind(Vector3(9, 3.4, 6), Color("efe4cc"), Color("b1503a"))),
		"barn": _make(_house.bind(Vector3(12, 4.4, 8), Color("9c4434"), Color("575a62"))),
		"tower": _make(_house.bind(Vector3(5.5, 15, 5.5), Color("d9d0bd"), Color("4c6670"))),
	}


func _make(draw: Callable) -> ArrayMesh:
	_surface = SurfaceTool.new()
	_surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	draw.call()
	var material := StandardMaterial3D.new()
	material.vertex_color_use_as_albedo = true
	material.vertex_color_is_srgb = true
	_surface.set_material(material)
	return _surface.commit()


func _conifer(needles: Color, tiers: int, radius: float, height: float) -> void:
	_cone(-1.5, height * 0.6, 0.5, BARK)
	for tier: int in tiers:
		var part := float(tier) / tiers
		var base := lerpf(2.4, height * 0.88, part)
		_cone(base, minf(base + height * 0.45, height), radius * (1 - 0.75 * part), needles.lightened(0.1 * part))


func _broadleaf(bark: Color, leaves: Color, crown: Vector3) -> void:
	var middle := Vector3(0, 3.4 + crown.y, 0)
	_cone(-1.5, middle.y + 1, 0.16 * crown.x, bark)
	_lump(middle, crown, leaves)
	_lump(middle + crown * Vector3(0.65, -0.4, 0.3), crown * 0.62, leaves.darkened(0.08))
	_lump(middle + crown * Vector3(-0.6, -0.25, -0.35), crown * 0.66, leaves.lightened(0.06))


func _house(size: Vector3, walls: Color, roof: Color) -> void:
	_box(Vector3(0, -0.9, 0), Vector3(size.x + 0.2, 2.6, size.z + 0.2), STONE)
	_box(Vector3(0, size.y / 2, 0), size, walls)
	var ridge := Vector3(0, size.y + size.z * 0.45, 0)
	var inside := Vector3(0, size.y - 1, 0)
	var half := Vector3(size.x / 2 + 0.5, 0, 0)
	for side: int in [-1, 1]:
		var eave := Vector3(0, size.y - 0.45, side * (size.z / 2 + 0.5))
		var slope: Array[Vector3] = [eave - half, eave + half, ridge + half, ridge - half]
		_face(slope, inside, roof)
		_face(slope, ridge + Vector3.UP, BARK)
		var gable := Vector3(side * size.x / 2, size.y, 0)
		var depth := Vector3(0, 0, size.z / 2)
		_face([gable - depth, gable + depth, Vector3(gable.x, ridge.y, 0)], inside, walls)
		_box(Vector3(side * size.x * 0.3, size.y - 1.5, 0), Vector3(1.0, 1.1, size.z + 0.1), Color("36495a"))
	_box(Vector3(0, size.y - 1.5, 0), Vector3(size.x + 0.1, 1.1, 1.0), Color("36495a"))
	_box(Vector3(0, 1.4, size.z / 2), Vector3(1.2, 2.1, 0.25), BARK)
	_box(Vector3(size.x * 0.25, ridge.y - 0.2, 0.6), Vector3(0.7, 1.8, 0.7), STONE)


func _cone(base: float, top: float, radius: float, color: Color) -> void:
	var turn := _random.randf() * TAU
	var rim: Array[Vector3] = []
	for n: int in 6:
		rim.append(Vector3(radius, base, 0).rotated(Vector3.UP, turn + n * TAU / 6))
	var inside := Vector3(0, base + 0.1, 0)
	for n: int in 6:
		_face([rim[n - 1], rim[n], Vector3(0, top, 0)], inside, color.darkened(_random.randf() * 0.1))
	_face(rim, inside, color.darkened(0.3))


# An icosahedron with uneven corners.
func _lump(middle: Vector3, radii: Vector3, color: Color) -> void:
	var ring: Array[Vector3] = []
	for n: int in 10:
		var direction := Vector3(0.9, 0.45 if n % 2 == 0 else -0.45, 0).rotated(Vector3.UP, n * TAU / 10)
		ring.append(middle + direction * radii * _random.randf_range(0.85, 1.15))
	for n: int in 10:
		var pole := middle + Vector3(0, radii.y if n % 2 == 0 else -radii.y, 0)
		_face([ring[n - 2], ring[n - 1], ring[n]], middle, color.darkened(_random.randf() * 0.12))
		_face([ring[n - 2], ring[n], pole], middle, color.darkened(_random.randf() * 0.12))


func _box(middle: Vector3, size: Vector3, color: Color) -> void:
	var half := Basis.from_scale(size / 2)
	for axis: int in 3:
		var u := half[(axis + 1) % 3]
		var v := half[(axis + 2) % 3]
		for centre: Vector3 in [middle - half[axis], middle + half[axis]]:
			_face([centre - u - v, centre + u - v, centre + u + v, centre - u + v], middle, color)


# Adds a convex polygon that faces away from a point.
func _face(corners: Array[Vector3], inside: Vector3, color: Color) -> void:
	var ordered := PackedVector3Array(corners)
	if Plane(ordered[0], ordered[1], ordered[2]).is_point_over(inside):
		ordered.reverse()
	_surface.set_normal(Plane(ordered[0], ordered[1], ordered[2]).normal)
	_surface.set_color(color)
	for n: int in range(2, ordered.size()):
		for corner: int in [0, n - 1, n]:
			_surface.add_vertex(ordered[corner])
