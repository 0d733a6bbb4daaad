extends RefCounted
## The flight that both ways of streaming are measured on: a gentle curve over the island's lowlands, at a steady speed.

const FRAMES_PER_S: int = 60
const FRAMES: int = 1800
const SPEED: float = 100.0
## These are the radii of the game's own observer.
const RADIUS: float = 700.0
const REQUIRED_RADIUS: float = 350.0
const CELL: float = 128.0

const _TURN_RADIUS: float = 3000.0
const _TURN_CENTRE := Vector3(0, 150, -1200)


static func position_at(frame: int) -> Vector3:
	var angle := (frame - FRAMES / 2.0) / FRAMES_PER_S * SPEED / _TURN_RADIUS
	return _TURN_CENTRE + Vector3(sin(angle), 0, cos(angle)) * _TURN_RADIUS


## How far a point is from the nearest part of a cell, on the ground.
static func distance_to(cell: Vector2i, point: Vector3) -> float:
	var flat := Vector2(point.x, point.z)
	return flat.distance_to(flat.clamp(Vector2(cell) * CELL, Vector2(cell + Vector2i.ONE) * CELL))


## The cells that come within a radius of a point.
static func cells_near(point: Vector3, radius: float) -> Array[Vector2i]:
	var cells: Array[Vector2i] = []
	for z: int in range(floori((point.z - radius) / CELL), floori((point.z + radius) / CELL) + 1):
		var gap := maxf(absf((z + 0.5) * CELL - point.z) - CELL / 2, 0)
		var reach := sqrt(maxf(radius * radius - gap * gap, 0))
		for x: int in range(floori((point.x - reach) / CELL), floori((point.x + reach) / CELL) + 1):
			cells.append(Vector2i(x, z))
	return cells
