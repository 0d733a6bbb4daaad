extends "res://tests/case.gd"
## Reports what the overlay says and draws of terrain.ows, before and after a jump, and once the world has closed.

const CellMap := preload("res://addons/owstream/overlay/cell_map.gd")

var _overlay := OwsOverlay.new()


func run() -> void:
	var world := open_world("res://terrain.ows", {"linger_s": 600})
	var view: OwsTerrainView = world.get_view("heights")
	view.levels = 1
	var observer := add_observer(Vector3(args.at[0], 0, args.at[1]), {"radius": args.radius, "required_radius": 50})
	stage.add_child(_overlay)
	await settle(world)
	result.before = await _read()
	result.used = String.humanize_size(world.get_stats().used_bytes)
	var map := _find_map()
	result.tooltip = map.get_tooltip(map.size / 2)

	observer.position.x += args.jump
	observer.teleported()
	world.stream(0)
	result.after = await _read()

	var key := InputEventKey.new()
	key.keycode = KEY_F3
	key.pressed = true
	world.get_viewport().push_input(key)
	result.hidden_by_key = not _overlay.visible and not _overlay.is_processing()
	world.close()
	_overlay.refresh()
	result.closed = _text()


func _read() -> Dictionary:
	_overlay.refresh()
	var map := _find_map()
	var squares: Array = []
	for square: CellMap.Square in map.squares:
		squares.append([square.cell.x, square.cell.z, CellMap.Kind.find_key(square.kind)])
	var seen := {"text": _text(), "squares": squares}
	if DisplayServer.get_name() != "headless":
		_overlay.interval_s = INF
		await RenderingServer.frame_post_draw
		await RenderingServer.frame_post_draw
		var picture := _overlay.get_viewport().get_texture().get_image()
		seen.colors = []
		for square: CellMap.Square in map.squares:
			var pixel := map.global_position + square.rect.position + Vector2(2, 2)
			seen.colors.append(picture.get_pixelv(pixel).to_html(false))
	return seen


func _find_map() -> CellMap:
	for control: Node in _overlay.find_children("*", "Control", true, false):
		if control is CellMap:
			return control
	return null


func _text() -> String:
	var lines := PackedStringArray()
	for label: Label in _overlay.find_children("*", "Label", true, false):
		lines.append(label.text)
	return "\n".join(lines)
