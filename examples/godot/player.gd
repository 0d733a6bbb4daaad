class_name Player
extends CharacterBody3D
## Walks, flies and pushes things. It knows nothing of streaming: the observer under its camera does that.

const WALKING_SPEED: float = 5.0
const FLYING_SPEED: float = 50.0
const RUNNING_FACTOR: float = 3.0
const JUMPING_SPEED: float = 5.0
## In newtons.
const PUSHING_FORCE: float = 420.0
## How deep the player floats in the sea.
const DRAUGHT: float = 1.0
const RADIANS_PER_PIXEL: float = 0.0025

var flying: bool = false

@onready var camera: Camera3D = $Camera
@onready var observer: OwsObserver = $Camera/Observer


func _unhandled_input(event: InputEvent) -> void:
	var motion := event as InputEventMouseMotion
	if motion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		rotation.y -= motion.relative.x * RADIANS_PER_PIXEL
		camera.rotation.x = clampf(camera.rotation.x - motion.relative.y * RADIANS_PER_PIXEL, -1.5, 1.5)
	elif event is InputEventMouseButton:
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif event.is_action_pressed("ui_cancel"):
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	elif event.is_action_pressed("fly"):
		flying = not flying


func _physics_process(delta: float) -> void:
	var steer := Input.get_vector("left", "right", "forward", "back")
	var heading := Vector3(steer.x, 0, steer.y)
	var haste := RUNNING_FACTOR if Input.is_action_pressed("run") else 1.0
	if flying:
		var course := camera.global_basis * heading + Vector3.UP * Input.get_axis("down", "up")
		velocity = velocity.lerp(course * FLYING_SPEED * haste, 1 - exp(-4 * delta))
	else:
		velocity = global_basis * heading * WALKING_SPEED * haste + Vector3.UP * velocity.y + get_gravity() * delta
		if is_on_floor() and Input.is_action_pressed("up"):
			velocity.y = JUMPING_SPEED
	if position.y < -DRAUGHT:
		velocity.y = maxf(velocity.y, 0)
	# Should the ground be late, it is better to wait for it than to fall through.
	if flying or observer.is_ready():
		move_and_slide()
		_push(global_basis * heading * PUSHING_FORCE * delta)
	else:
		velocity = Vector3.ZERO


func _push(impulse: Vector3) -> void:
	for n: int in get_slide_collision_count():
		var body := get_slide_collision(n).get_collider() as RigidBody3D
		if body:
			body.apply_central_impulse(impulse)
			return
