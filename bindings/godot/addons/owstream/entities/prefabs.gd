extends RefCounted
# Makes prefabs of a world's assets and of the scenes that entities name, on workers. All entity views share it.

const Prefab := preload("prefab.gd")
const Gltf := preload("gltf.gd")

# A baked asset's name starts so, and its bytes are JSON with the `path` and perhaps the `uid` of a scene.
const SCENE_PREFIX := "godot/"

var by_asset: Dictionary[String, Prefab] = {}
var make_collision := false
# Counts the changes to `by_asset`.
var version := 0

var _world: OwsWorld
var _native: OwsNative
var _names: Dictionary[Vector4i, String] = {}
var _jobs: Dictionary[Vector4i, OwsJobs.Job] = {}
var _pictures: Dictionary[String, Texture2D] = {}
var _by_scene: Dictionary[int, WeakRef] = {}
# No event tells when the last user of one of these has gone, so they stay until the world closes.
var _by_path: Dictionary[String, Prefab] = {}
var _given: Dictionary[PackedScene, Prefab] = {}


func _init(world: OwsWorld, native: OwsNative) -> void:
	_world = world
	_native = native


func deliver(key: Vector4i, asset: String, bytes: PackedByteArray) -> void:
	_names[key] = asset
	if asset.begins_with(SCENE_PREFIX):
		var loaded: Array[Resource] = []
		var path := _locate(OwsLayer.parse_object(bytes))
		_jobs[key] = _world.jobs.add_for_renderer(_load.bind(path, loaded), _finish_scene.bind(key, path, loaded))
		return
	var reader := Gltf.new()
	var work := Callable()
	if Gltf.is_mesh(bytes):
		work = reader.read_mesh.bind(bytes, _pictures.duplicate(), make_collision)
	elif not Gltf.picture_reader(bytes).is_empty():
		work = reader.read_picture.bind(bytes)
	_jobs[key] = _world.jobs.add_for_renderer(work, _finish_gltf.bind(key, reader))


func evict(key: Vector4i) -> void:
	if _jobs.has(key):
		_jobs[key].cancel()
		_jobs.erase(key)
	by_asset.erase(_names[key])
	_pictures.erase(_names[key])
	_names.erase(key)
	version += 1


# For a scene that the game has given.
func of_type(scene: PackedScene) -> Prefab:
	if not _given.has(scene):
		_given[scene] = _of_scene(scene)
	return _given[scene]


func _of_scene(scene: PackedScene) -> Prefab:
	var known: WeakRef = _by_scene.get(scene.get_instance_id())
	var prefab: Prefab = known.get_ref() if known != null else null
	if prefab == null:
		prefab = Prefab.new()
		prefab.set_scene(scene)
		_by_scene[scene.get_instance_id()] = weakref(prefab)
	return prefab


# Returns a prefab that is `loading` until the scene is there, and then another; or null if it cannot be loaded.
func of_path(path: String) -> Prefab:
	if not _by_path.has(path):
		var loaded: Array[Resource] = []
		_by_path[path] = Prefab.new()
		_by_path[path].loading = true
		var finish := func() -> void: _by_path[path] = _accept(path, loaded)
		_world.jobs.add_for_renderer(_load.bind(path, loaded), finish)
	return _by_path[path]


static func _locate(locator: Dictionary) -> String:
	var uid := ResourceUID.text_to_id(locator.get("uid", ""))
	return ResourceUID.get_id_path(uid) if ResourceUID.has_id(uid) else locator.get("path", "")


static func _load(path: String, into: Array[Resource]) -> void:
	into.append(ResourceLoader.load(path, "PackedScene") if ResourceLoader.exists(path, "PackedScene") else null)


func _accept(path: String, loaded: Array[Resource]) -> Prefab:
	if loaded[0] is PackedScene:
		return _of_scene(loaded[0])
	_world._fail("%s needs the scene %s, which cannot be loaded. Put it back, or bake again." % [_world.pack, path])
	return null


func _finish_scene(key: Vector4i, path: String, loaded: Array[Resource]) -> void:
	by_asset[_names[key]] = _accept(path, loaded)
	_finish(key)


func _finish_gltf(key: Vector4i, reader: Gltf) -> void:
	var asset := _names[key]
	if reader.mesh != null:
		by_asset[asset] = Prefab.new()
		by_asset[asset].set_mesh(reader.mesh, reader.shape)
	elif reader.texture != null:
		_pictures[asset] = reader.texture
	elif not reader.problem.is_empty():
		by_asset[asset] = null
		_world._fail('The asset "%s" of %s: %s' % [asset, _world.pack, reader.problem])
	_finish(key)


func _finish(key: Vector4i) -> void:
	_jobs.erase(key)
	version += 1
	if not _native.set_usable(key, 0):
		_world._fail(_native.get_error())
