extends StaticBody3D

@export var gold := 10
@export var key_holder: Node3D

var opened_at := Vector3.ZERO


func save_state() -> Variant:
	return {"gold": gold, "opened_at": opened_at}


func load_state(state: Variant) -> void:
	gold = state.gold
	opened_at = state.opened_at
