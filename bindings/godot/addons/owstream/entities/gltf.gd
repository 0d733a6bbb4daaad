extends RefCounted
# Makes the meshes and pictures of `owstream pack` into resources. It runs on workers.

const HEADER_BYTES := 20
const JSON_LENGTH_AT := 12
const MAGIC := 0x46546C67

var mesh: ArrayMesh
var shape: ConcavePolygonShape3D
var texture: Texture2D
var problem := ""


static func is_mesh(bytes: PackedByteArray) -> bool:
	return bytes.size() >= HEADER_BYTES and bytes.decode_u32(0) == MAGIC


# Returns the method of Image that reads these bytes, or an empty name.
static func picture_reader(bytes: PackedByteArray) -> StringName:
	var start := bytes.slice(0, 12).hex_encode()
	if start.begins_with("89504e47"):
		return &"load_png_from_buffer"
	if start.begins_with("ffd8ff"):
		return &"load_jpg_from_buffer"
	if start.begins_with("52494646") and start.ends_with("57454250"):
		return &"load_webp_from_buffer"
	if start.begins_with("ab4b5458"):
		return &"load_ktx_from_buffer"
	return &""


func read_picture(bytes: PackedByteArray) -> void:
	var image := Image.new()
	var error: Error = image.call(picture_reader(bytes), bytes)
	if error != OK:
		problem = "The picture is damaged."
		return
	if not image.is_compressed():
		image.generate_mipmaps()
	texture = ImageTexture.create_from_image(image)


# `pictures` has the textures by the names of their assets.
func read_mesh(bytes: PackedByteArray, pictures: Dictionary[String, Texture2D], with_shape: bool) -> void:
	var json_end := HEADER_BYTES + bytes.decode_u32(JSON_LENGTH_AT)
	var json := OwsLayer.parse_object(bytes.slice(HEADER_BYTES, json_end))
	var names := _stand_in_for_pictures(json)
	var state := GLTFState.new()
	state.handle_binary_image_mode = GLTFState.HANDLE_BINARY_IMAGE_MODE_EMBED_AS_UNCOMPRESSED
	var error := GLTFDocument.new().append_from_buffer(_with_json(bytes, json_end, json), "", state)
	if error != OK or state.get_meshes().is_empty():
		problem = "Godot cannot read it as a glTF mesh."
		return
	var stand_ins := state.get_images()
	for material: Material in state.get_materials():
		for slot in BaseMaterial3D.TEXTURE_MAX:
			var used: Texture2D = material.get_texture(slot) if material is BaseMaterial3D else null
			var index := stand_ins.find(used) if used != null else -1
			if index >= 0 and not names[index].is_empty():
				material.set_texture(slot, pictures.get(names[index]))
	var imported := state.get_meshes()[0].mesh
	_use_vertex_colours(imported)
	mesh = imported.get_mesh()
	if with_shape:
		shape = _shape_of(imported)


# Godot would look for each picture on the disk, and make a texture of it for each mesh. So it is given one pixel in
# the place of each, and the shared texture is put in afterwards. Returns the pictures' names.
static func _stand_in_for_pictures(json: Dictionary) -> PackedStringArray:
	var pixel := Image.create_empty(1, 1, false, Image.FORMAT_RGBA8).save_png_to_buffer()
	var names: PackedStringArray = []
	for image: Dictionary in json.get("images", []):
		var uri: String = image.get("uri", "data:")
		names.append("" if uri.begins_with("data:") else uri.uri_file_decode())
		if not names[-1].is_empty():
			image["uri"] = "data:image/png;base64," + Marshalls.raw_to_base64(pixel)
			image["mimeType"] = "image/png"
	return names


static func _with_json(bytes: PackedByteArray, json_end: int, json: Dictionary) -> PackedByteArray:
	var text := JSON.stringify(json, "", false, true).to_utf8_buffer()
	while text.size() % 4 != 0:
		text.append(ord(" "))
	var joined := bytes.slice(0, HEADER_BYTES) + text + bytes.slice(json_end)
	joined.encode_u32(JSON_LENGTH_AT - 4, joined.size())
	joined.encode_u32(JSON_LENGTH_AT, text.size())
	return joined


static func _use_vertex_colours(imported: ImporterMesh) -> void:
	for surface in imported.get_surface_count():
		var material := imported.get_surface_material(surface) as BaseMaterial3D
		if material != null and imported.get_surface_arrays(surface)[Mesh.ARRAY_COLOR] != null:
			material.vertex_color_use_as_albedo = true


# Mesh.create_trimesh_shape would read the vertices back from the renderer, on the main thread.
static func _shape_of(imported: ImporterMesh) -> ConcavePolygonShape3D:
	var faces: PackedVector3Array = []
	for surface in imported.get_surface_count():
		if imported.get_surface_primitive_type(surface) != Mesh.PRIMITIVE_TRIANGLES:
			continue
		var arrays := imported.get_surface_arrays(surface)
		var vertices: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
		if arrays[Mesh.ARRAY_INDEX] == null:
			faces.append_array(vertices)
			continue
		for index: int in arrays[Mesh.ARRAY_INDEX]:
			faces.append(vertices[index])
	if faces.is_empty():
		return null
	var made := ConcavePolygonShape3D.new()
	made.set_faces(faces)
	return made
