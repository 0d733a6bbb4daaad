extends RefCounted
# A type of entity with its assets, and the prefabs that show it. Once it has loaded, workers may read it.

const Prefab := preload("prefab.gd")
const Prefabs := preload("prefabs.gd")

const SEPARATOR := "\u001f"

var type: String
var assets: PackedStringArray
var is_known := true
var loading := false

var _prefabs: Prefabs
var _whole: Prefab
var _by_asset: Dictionary[String, Prefab] = {}


# `name` is the type and the assets, as the extension joins them.
func _init(name: String, scenes: Dictionary[String, PackedScene], prefabs: Prefabs) -> void:
	_prefabs = prefabs
	assets = name.split(SEPARATOR)
	type = assets[0]
	assets.remove_at(0)
	if scenes.get(type) != null:
		_whole = prefabs.of_type(scenes[type])
	elif not assets.is_empty() and prefabs.by_asset.has(assets[0]):
		_whole = prefabs.by_asset[assets[0]]
		for asset in assets:
			_by_asset[asset] = prefabs.by_asset.get(asset)
	elif type.begins_with("res://") or type.begins_with("uid://"):
		check_loading()
	else:
		is_known = false


# For a type that is the path of a scene. Returns `loading`, brought up to date.
func check_loading() -> bool:
	_whole = _prefabs.of_path(type)
	loading = _whole != null and _whole.loading
	return loading


# Returns one prefab for each of the entity's `parts`, or else one; or none if it cannot be shown.
func prefabs_for(details: Dictionary) -> Array[Prefab]:
	var found: Array[Prefab] = []
	if _by_asset.is_empty() or details.get("parts") is not Array:
		details.erase("parts")
		found.append(_whole)
	else:
		for part: Dictionary in details.parts:
			found.append(_by_asset.get(part.get("mesh", "")))
	if found.has(null):
		found.clear()
	return found
