@tool
class_name OwsBaker
extends RefCounted
## Makes a pack of a scene that was built in the editor. The [b]Bake[/b] button of an [OwsWorld] uses it.
##
## Plain [Node] and [Node3D] nodes and [OwsBakeGroup]s are folders. Any other node, with all that is under it, becomes
## one entity, which streams by its bounds. Beside the pack it writes the folder [code]NAME_baked[/code], with a scene
## for each object that is not just an instance. Beside the scene it writes [code]NAME.ids[/code], which keeps the
## entities' ids the same when nodes are renamed or regrouped. It needs Godot's editor build, but not its window.

const _Entity := preload("../entities/entity.gd")
const _Shapes := preload("../entities/shapes.gd")
const _Ids := preload("ids.gd")
const _Survey := preload("survey.gd")
const _SceneStore := preload("scene_store.gd")

## The width of the cells that the world is divided into.
var cell_size := 64.0
## The world's identity: a save opens only on a world of the same name. If this is empty, it is the pack's file name.
var world_name := ""

var _scene_path: String


## Returns the path that a scene's pack has by default.
static func pack_beside(scene_path: String) -> String:
	return scene_path.get_basename() + ".ows"


## Bakes the scene as it is on the disk. After an error, which is logged, the old pack is still there.
func bake(scene_path: String, pack_path: String) -> Error:
	_scene_path = scene_path
	if not pack_path.begins_with("res://") or pack_path.get_extension() != "ows":
		return _fail("The pack must be a .ows file under res://, and %s is not." % pack_path, ERR_FILE_BAD_PATH)
	if not ResourceLoader.exists(scene_path, "PackedScene"):
		return _fail("There is no such scene.", ERR_FILE_NOT_FOUND)
	var scene := ResourceLoader.load(scene_path, "", ResourceLoader.CACHE_MODE_REPLACE) as PackedScene
	var root := scene.instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE) if scene != null else null
	if root == null:
		return _fail("Godot cannot load it as a scene.", ERR_FILE_CORRUPT)
	var error := _bake_tree(root, pack_path)
	root.free()
	return error


func _bake_tree(root: Node, pack_path: String) -> Error:
	if root is OwsWorld or not root.find_children("*", "OwsWorld", true, false).is_empty():
		return _fail("It holds an OwsWorld. Build the level in a scene of its own.", ERR_INVALID_DATA)
	var survey := _Survey.new(root)
	for warning in survey.warnings:
		push_warning("owstream: %s: %s" % [_scene_path, warning])
	if not survey.problem.is_empty():
		return _fail(survey.problem, ERR_INVALID_DATA)
	if survey.objects.is_empty():
		return _fail("It has no objects under its root.", ERR_INVALID_DATA)

	var ids := _Ids.new()
	var ids_path := _scene_path.get_basename() + ".ids"
	if not ids.read(ids_path):
		return _fail("%s is damaged. Mend it, or take it from version control." % ids_path, ERR_FILE_CORRUPT)
	ids.assign(survey.objects)

	var store := _SceneStore.new(pack_path.get_basename() + "_baked")
	var cells := _make_cells(survey, store)
	if not store.problem.is_empty():
		return _fail(store.problem, ERR_CANT_CREATE)
	var pack := OwsNativePack.new()
	if not _write(pack, pack_path, survey.layer_states, store.assets, cells):
		return _fail(pack.get_error(), ERR_CANT_CREATE)
	store.remove_unused()
	var error := ids.write(ids_path, survey.objects)
	if error != OK:
		return _fail("%s cannot be written: %s." % [ids_path, error_string(error)], error)
	print("owstream: Baked %d objects of %s into %s." % [survey.objects.size(), _scene_path, pack_path])
	return OK


func _make_cells(survey: _Survey, store: _SceneStore) -> Dictionary[Vector4i, Array]:
	var layers := survey.layer_states.keys()
	var cells: Dictionary[Vector4i, Array] = {}
	# From the end, since a parent renumbers the children that follow one that is taken out.
	for index in range(survey.objects.size() - 1, -1, -1):
		var object := survey.objects[index]
		var at := object.transform
		var bounds := Transform3D(at.basis) * _Shapes.bounds_of(object.node)
		var details := {"name": String(object.node.name)}
		_Entity.write_basis(details, at.basis)
		var stored := store.take(object.node, object.id)
		if not stored.overrides.is_empty():
			details["overrides"] = stored.overrides
		var cell := Vector4i(floori(at.origin.x / cell_size), 0, floori(at.origin.z / cell_size), 0)
		cell.w = layers.find(object.layer) << 8
		cells.get_or_add(cell, []).append({
			"id": object.id, "position": [at.origin.x, at.origin.y, at.origin.z], "bounds": bounds,
			"distance": object.distance, "type": stored.type, "assets": [stored.asset], "data": _Entity.encode(details),
		})
	return cells


func _write(pack: OwsNativePack, path: String, layers: Dictionary, assets: Dictionary, cells: Dictionary) -> bool:
	var scenes := {}
	for scene: String in assets.values():
		scenes[scene] = true
	var name := world_name if not world_name.is_empty() else path.get_file().get_basename()
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	if not pack.create(ProjectSettings.globalize_path(path), name, JSON.stringify({"godot_scenes": scenes.keys()})):
		return false
	for layer: String in layers:
		if not pack.add_layer(layer, cell_size, layers[layer]):
			return false
	for asset: String in assets:
		var locator := {"path": assets[asset]}
		# The unique id still finds a scene that has been moved. The baker's own scenes stay where they are.
		var uid := ResourceLoader.get_resource_uid(assets[asset])
		if uid != ResourceUID.INVALID_ID and not assets[asset].begins_with(path.get_basename() + "_baked/"):
			locator["uid"] = ResourceUID.id_to_text(uid)
		if not pack.add_asset(asset, JSON.stringify(locator)):
			return false
	for cell: Vector4i in cells:
		if not pack.add_entities(cell, cells[cell]):
			return false
	return pack.finish()


func _fail(reason: String, error: Error) -> Error:
	push_error("owstream: %s cannot be baked. %s" % [_scene_path, reason])
	return error
