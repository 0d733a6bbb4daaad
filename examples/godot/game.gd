class_name Game
extends Node3D
## The island game. The world node keeps the crates by itself, so this only has to keep the player's place.
##
## After "--" on the command line, --tour=PART plays a scripted part: see tour.gd.

const START: String = "res://generated/start.tscn"
const CRATE: PackedScene = preload("res://crate.tscn")

@onready var world: OwsWorld = $World
@onready var player: Player = $Player
@onready var _message: Label = $Hud/Message


func _ready() -> void:
	if not world.is_open():
		player.process_mode = Node.PROCESS_MODE_DISABLED
		_message.text = "There is no island yet. generator/generate.gd says how to make it."
		return
	world.saving.connect(remember_player)
	world.saved.connect(_on_saved)
	world.restored.connect(_on_restored)
	_place_player()
	var arguments := OS.get_cmdline_user_args()
	if not arguments.is_empty() and arguments[0].begins_with("--tour="):
		add_child(load("res://tour.gd").new())


func _unhandled_input(event: InputEvent) -> void:
	if not world.is_open():
		return
	if event.is_action_pressed("quick_save"):
		world.quick_save()
	elif event.is_action_pressed("quick_load"):
		world.quick_load()
	elif event.is_action_pressed("drop_crate"):
		world.spawn(CRATE, player.global_transform.translated_local(Vector3(0, 1.5, -3)))
	elif event.is_action_pressed("restart"):
		get_tree().reload_current_scene()


## Writes the player's place into the save, also each second in case of a crash. It is a place in the world, since the
## scene's origin floats.
func remember_player() -> void:
	if world.is_open():
		var place := world.to_world(player.position)
		world.write_record("player", {"place": place, "yaw": player.rotation.y, "flying": player.flying})


func _place_player() -> void:
	var start: Node3D = load(START).instantiate()
	var first_place := PackedFloat64Array([start.position.x, start.position.y + 0.5, start.position.z])
	start.free()
	var record: Dictionary = world.read_record("player", {"place": first_place, "yaw": 0.0, "flying": false})
	player.global_position = world.to_scene(record.place[0], record.place[1], record.place[2])
	player.rotation.y = record.yaw
	player.flying = record.flying
	player.velocity = Vector3.ZERO
	player.observer.teleported()


func _on_saved(error: Error) -> void:
	_say("Saved" if error == OK else "Could not save")


func _on_restored(error: Error) -> void:
	if error == OK:
		_place_player()
	_say("Loaded" if error == OK else "Could not load")


func _say(text: String) -> void:
	_message.text = text
	_message.modulate.a = 1
	create_tween().tween_property(_message, "modulate:a", 0.0, 0.5).set_delay(1.5)
