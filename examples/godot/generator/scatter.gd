extends RefCounted
## Decides where the generated island's objects stand: villages on level ground, forests in the lowlands, rocks above.

const Island := preload("island.gd")

const OBJECTS: int = 200_000
const VILLAGES: int = 70
const VILLAGE_RADIUS: float = 95.0
const TREE_LINE: float = 330.0


class Placed:
	var kind: String
	var position: Vector3
	var yaw: float
	var scale: float


var objects: Array[Placed] = []
## The middle of the village where the game starts.
var start: Vector3

var _island: Island
var _random := RandomNumberGenerator.new()
var _forests := Island.make_noise(11, 620.0, 3)
var _species := Island.make_noise(12, 380.0, 2)
# The squares of 16 m in which no tree or rock may stand.
var _cleared: Dictionary[Vector2i, bool] = {}


func _init(island: Island, start_near: Vector2) -> void:
	_island = island
	_random.seed = 1
	var villages: Array[Vector2] = [_find_site(start_near, 100.0)]
	while villages.size() < VILLAGES:
		var site := _find_site(Vector2.ZERO, Island.WIDTH / 2)
		if villages.all(func(other: Vector2) -> bool: return other.distance_to(site) > 4 * VILLAGE_RADIUS):
			villages.append(site)
	start = Vector3(villages[0].x, island.height_at(villages[0]), villages[0].y)
	for site: Vector2 in villages:
		_build_village(site)
	while objects.size() < OBJECTS:
		_try_nature(_random_point(Vector2.ZERO, Island.WIDTH / 2))


func _random_point(middle: Vector2, reach: float) -> Vector2:
	return middle + Vector2(_random.randf_range(-reach, reach), _random.randf_range(-reach, reach))


func _is_level(point: Vector2, steepest: float) -> bool:
	var height := _island.height_at(point)
	return height > 4 and height < 160 and _island.slope_at(point) < steepest


func _find_site(middle: Vector2, reach: float) -> Vector2:
	var site := _random_point(middle, reach)
	while not range(8).all(func(n: int) -> bool: return _is_level(site + Vector2.from_angle(n) * 5 * n, 0.13)):
		site = _random_point(middle, reach)
	return site


func _build_village(site: Vector2) -> void:
	for n: int in 6:
		_add("crate", site + Vector2.from_angle(n * TAU / 6 - PI / 2) * 7, 0.0, 1.0)
	_clear_round(site)
	# A sunflower's spiral keeps the houses apart. Their doors face the square.
	for n: int in _random.randi_range(12, 28):
		var outward := Vector2.from_angle(n * 2.4)
		var point := site + outward * sqrt(n + 2.5) * VILLAGE_RADIUS / 6
		if _is_level(point, 0.25):
			var kind := "tower" if n == 2 else "barn" if _random.randf() < 0.25 else "cottage"
			_add(kind, point, atan2(-outward.x, -outward.y), 1.0)
			_clear_round(point)


func _clear_round(point: Vector2) -> void:
	for z: int in range(-1, 2):
		for x: int in range(-1, 2):
			_cleared[Vector2i((point / 16).floor()) + Vector2i(x, z)] = true


func _try_nature(point: Vector2) -> void:
	var height := _island.height_at(point)
	if height < 2.5 or _cleared.has(Vector2i((point / 16).floor())):
		return
	var slope := _island.slope_at(point)
	var forest := smoothstep(-0.08, 0.2, _forests.get_noise_2dv(point))
	forest *= (1 - smoothstep(TREE_LINE - 110, TREE_LINE, height)) * (1 - smoothstep(0.55, 0.75, slope))
	var luck := _random.randf()
	var kind := ""
	if luck < 0.02 + 0.04 * minf(slope, 1.0):
		kind = "crag" if slope > 0.45 else "boulder"
	elif height < TREE_LINE and slope < 0.7 and luck < 0.11:
		kind = "bush" if _random.randf() < 0.6 else _tree_for(point, height)
	elif luck < forest:
		kind = _tree_for(point, height)
	if not kind.is_empty():
		_add(kind, point, _random.randf() * TAU, _random.randf_range(0.8, 1.5))


func _tree_for(point: Vector2, height: float) -> String:
	var cold := height / 130 + _species.get_noise_2dv(point) + _random.randf_range(-0.25, 0.25)
	if cold > 0.45:
		return "fir" if cold > 0.7 else "pine"
	return ["oak", "oak", "oak", "birch", "birch", "maple"][_random.randi() % 6]


func _add(kind: String, point: Vector2, yaw: float, scale: float) -> void:
	var placed := Placed.new()
	placed.kind = kind
	placed.position = Vector3(point.x, _island.height_at(point), point.y).snappedf(1.0 / 64)
	placed.yaw = snappedf(yaw, 1.0 / 64)
	placed.scale = snappedf(scale, 1.0 / 16)
	objects.append(placed)
