extends Node
## Plays the game by its own input actions, and checks what it sees. The exit status is 0 if all is as it should be.
##
##     godot -- --tour=first FOLDER     pushes a crate, saves and loads, flies away and comes back
##     godot -- --tour=second FOLDER    finds the crate and the player where the first part left them
##
## The first part needs a game with no save. Pictures, and what the second part must find, go into FOLDER.

## The crate that stands before the player at the start.
const CRATE_ID: int = 1
const TOLERANCE: float = 0.1
const PATIENCE_S: float = 120.0

var _folder: String = OS.get_cmdline_user_args()[1]
var _failed: bool = false

@onready var _game: Game = get_parent()
@onready var _world: OwsWorld = _game.world
@onready var _player: Player = _game.player


func _ready() -> void:
	# A software renderer would take most of the time, so only the pictures are drawn.
	RenderingServer.render_loop_enabled = false
	Engine.max_fps = 60
	await _settle()
	if OS.get_cmdline_user_args()[0] == "--tour=first":
		await _play_first_part()
	else:
		await _play_second_part()
	print("The tour has failed." if _failed else "The tour has passed.")
	get_tree().quit(1 if _failed else 0)


func _play_first_part() -> void:
	await _until(_player.is_on_floor, "the player lands")
	await _take_picture("walking")
	var saved := await _push_crate()
	_tap("quick_save")
	_check(await _world.saved == OK, "the quick-save is written")
	await _push_crate()
	_tap("quick_load")
	_check(await _world.restored == OK, "the quick-save is loaded")
	await _settle()
	_check_crate(saved, "after a quick-load")

	var left := await _push_crate()
	var home := _in_world(_player)
	var origin := _world.origin.duplicate()
	_tap("fly")
	await _fly_to(home + Vector3(0, 420, 0))
	await _fly_to(home + Vector3(900, 420, 1500))
	await _until(func() -> bool: return _world.get_entity_node(CRATE_ID) == null, "the crate leaves memory")
	_check(_world.origin != origin, "the origin has followed the player")
	_look_at(home + Vector3(600, 0, 0))
	_game.get_node("Overlay").visible = true
	await _take_picture("far")
	_game.get_node("Overlay").visible = false
	await _fly_to(home + Vector3(0, 420, 0))
	await _fly_to(home + Vector3(0, 4, 4))
	_tap("fly")
	await _until(_player.is_on_floor, "the player lands again")
	await _settle()
	_check_crate(left, "after coming back")
	_look_at(left)
	await _take_picture("back")
	_player.rotate_y(PI)
	_tap("drop_crate")
	await _settle()
	FileAccess.open(_folder.path_join("left"), FileAccess.WRITE).store_var([left, _in_world(_player)])


func _play_second_part() -> void:
	var left: Array = FileAccess.open(_folder.path_join("left"), FileAccess.READ).get_var()
	_check_crate(left[0], "after a restart")
	_check(_in_world(_player).distance_to(left[1]) < TOLERANCE, "the player is where the first part ended")
	_check(_world.get_view("spawned").get_child_count() == 1, "the dropped crate is still there")
	_player.flying = true
	_player.global_position += Vector3(55, 40, -128)
	_look_at(_in_world(_player) + Vector3(-100, -4, 68))
	_game.get_node("Hud").visible = false
	await _take_picture("island")


## Walks into the crate until it has gone two metres, and returns where it comes to rest.
func _push_crate() -> Vector3:
	var crate: RigidBody3D = _world.get_entity_node(CRATE_ID)
	var before := _in_world(crate)
	var has_moved := func() -> bool:
		_look_at(_in_world(crate) + Vector3.UP)
		return _in_world(crate).distance_to(before) > 2
	Input.action_press("forward")
	await _until(has_moved, "the crate is pushed two metres")
	Input.action_release("forward")
	await _until(func() -> bool: return crate.sleeping, "the crate comes to rest")
	return _in_world(crate)


func _fly_to(goal: Vector3) -> void:
	var has_arrived := func() -> bool:
		var distance := _in_world(_player.camera).distance_to(goal)
		_look_at(goal)
		Input.action_press("forward", clampf(distance / 150, 0.25, 1))
		return distance < 2
	Input.action_press("run")
	await _until(has_arrived, "the player flies to %s" % goal.round())
	Input.action_release("forward")
	Input.action_release("run")
	_player.velocity = Vector3.ZERO


func _look_at(point: Vector3) -> void:
	var toward := point - _in_world(_player.camera)
	_player.rotation.y = atan2(-toward.x, -toward.z)
	_player.camera.rotation.x = atan2(toward.y, Vector2(toward.x, toward.z).length())


func _tap(action: StringName) -> void:
	for pressed: bool in [true, false]:
		var event := InputEventAction.new()
		event.action = action
		event.pressed = pressed
		Input.parse_input_event(event)


# The island is small enough for a Vector3 to hold any place on it to half a millimetre.
func _in_world(node: Node3D) -> Vector3:
	var place := _world.to_world(node.global_position)
	return Vector3(place[0], place[1], place[2])


func _check_crate(expected: Vector3, moment: String) -> void:
	var crate := _world.get_entity_node(CRATE_ID)
	var off := _in_world(crate).distance_to(expected) if crate else INF
	_check(off < TOLERANCE, "%s, the crate is %.3f m from where it was left" % [moment, off])


func _settle() -> void:
	await get_tree().process_frame
	await get_tree().process_frame
	await _until(func() -> bool: return _world.is_ready() and _world.is_idle(), "")


func _until(condition: Callable, what: String) -> void:
	var timer := get_tree().create_timer(PATIENCE_S)
	while not condition.call():
		if timer.time_left <= 0:
			_check(false, "the world loads" if what.is_empty() else what)
			get_tree().quit(1)
		await get_tree().physics_frame
	if not what.is_empty():
		_check(true, what)


func _check(holds: bool, what: String) -> void:
	print("ok      " if holds else "FAILED  ", what)
	_failed = _failed or not holds


func _take_picture(title: String) -> void:
	await _settle()
	if DisplayServer.get_name() == "headless":
		return
	RenderingServer.render_loop_enabled = true
	await RenderingServer.frame_post_draw
	await RenderingServer.frame_post_draw
	RenderingServer.render_loop_enabled = false
	var picture := get_viewport().get_texture().get_image()
	picture.save_png(_folder.path_join(title + ".png"))
	# The sky and the sea are blue, so this counts the ground and what stands on it.
	picture.resize(32, 18, Image.INTERPOLATE_NEAREST)
	var land := 0
	for n: int in 32 * 18:
		var color := picture.get_pixel(n & 31, n >> 5)
		land += int(color.g > color.b + 0.05)
	_check(land > 32 * 18 / 5.0, "%s.png shows land" % title)
