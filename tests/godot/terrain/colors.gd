extends "terrain_case.gd"
## Looks down on the whole map, and reports the colours at args.places with the usual material and then with another.


func run() -> void:
	await open_terrain()
	var camera := Camera3D.new()
	observer.add_child(camera)
	camera.rotation.x = -PI / 2
	camera.set_orthogonal(args.width, 1, 8000)
	camera.add_child(DirectionalLight3D.new())
	result.usual = await _look(camera)
	var red := StandardMaterial3D.new()
	red.albedo_color = Color.RED
	red.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	view.material = red
	result.replaced = await _look(camera)


func _look(camera: Camera3D) -> Array:
	await RenderingServer.frame_post_draw
	await RenderingServer.frame_post_draw
	var picture := camera.get_viewport().get_texture().get_image()
	var colors: Array = []
	for place: Array in args.places:
		var color := picture.get_pixelv(camera.unproject_position(Vector3(place[0], 0, place[1])))
		colors.append([color.r, color.g, color.b])
	return colors
