extends RefCounted
## The generated ground: an island of 8 × 8 km round the world's origin, with the sea at a height of 0.

const WIDTH: float = 8192.0
const SPACING: float = 4.0
const SAMPLES: int = 2049
## A stored sample v stands for LOWEST + HEIGHT_SCALE × v metres.
const LOWEST: float = -64.0
const HEIGHT_SCALE: float = 1.0 / 64.0

## The samples, as unsigned 16-bit numbers, row by row.
var raw := PackedByteArray()

var _coast := make_noise(1, 2600.0, 5)
var _hills := make_noise(2, 700.0, 5)
var _ranges := make_noise(3, 3000.0, 2)
var _ridges := make_noise(4, 1700.0, 6)


## Fractal noise whose largest features are about [param size] metres wide.
static func make_noise(noise_seed: int, size: float, octaves: int) -> FastNoiseLite:
	var noise := FastNoiseLite.new()
	noise.seed = noise_seed
	noise.frequency = 1.0 / size
	noise.fractal_octaves = octaves
	return noise


func _init() -> void:
	_ridges.fractal_type = FastNoiseLite.FRACTAL_RIDGED
	_ridges.fractal_gain = 0.46
	# The noise is taken at half the resolution and then enlarged, which is four times as quick.
	var side := (SAMPLES + 1) >> 1
	var coarse := PackedFloat32Array()
	for row: int in side:
		for column: int in side:
			coarse.append(_shape(Vector2(column, row) * 2 * SPACING - Vector2.ONE * WIDTH / 2))
	var picture := Image.create_from_data(side, side, false, Image.FORMAT_RF, coarse.to_byte_array())
	picture.resize(SAMPLES, SAMPLES, Image.INTERPOLATE_CUBIC)
	raw.resize(2 * SAMPLES * SAMPLES)
	var at := 0
	for height: float in picture.get_data().to_float32_array():
		raw.encode_u16(at, clampi(roundi((height - LOWEST) / HEIGHT_SCALE), 0, 65535))
		at += 2


## The height of the ground at a point, on the same triangles as the terrain's mesh.
func height_at(point: Vector2) -> float:
	var place := ((point + Vector2.ONE * WIDTH / 2) / SPACING).clampf(0, SAMPLES - 1.001)
	var corner := Vector2i(place)
	var part := place - Vector2(corner)
	var east := _sample(corner.x + 1, corner.y)
	var south := _sample(corner.x, corner.y + 1)
	if part.x + part.y <= 1:
		return _sample(corner.x, corner.y) * (1 - part.x - part.y) + east * part.x + south * part.y
	return _sample(corner.x + 1, corner.y + 1) * (part.x + part.y - 1) + east * (1 - part.y) + south * (1 - part.x)


## How far the ground rises in a metre, in its steepest direction.
func slope_at(point: Vector2) -> float:
	var corner := Vector2i((point + Vector2.ONE * WIDTH / 2) / SPACING).clampi(0, SAMPLES - 2)
	var here := _sample(corner.x, corner.y)
	return Vector2(_sample(corner.x + 1, corner.y) - here, _sample(corner.x, corner.y + 1) - here).length() / SPACING


func _sample(column: int, row: int) -> float:
	return LOWEST + HEIGHT_SCALE * raw.decode_u16(2 * (row * SAMPLES + column))


func _shape(point: Vector2) -> float:
	var from_middle := lerpf(point.length(), maxf(absf(point.x), absf(point.y)), 0.6) / (WIDTH / 2)
	var land := 0.3 + 0.75 * _coast.get_noise_2dv(point) - 0.95 * smoothstep(0.62, 1.0, from_middle)
	var lowland := 75.0 * land + 42.0 * _hills.get_noise_2dv(point) * smoothstep(-0.4, 0.5, land)
	var alpine := smoothstep(-0.15, 0.5, _ranges.get_noise_2dv(point) - point.y / 9000.0) * smoothstep(0.0, 0.5, land)
	var ridge := 0.5 + 0.5 * _ridges.get_noise_2dv(point)
	return lowland + 720.0 * alpine * ridge * ridge
