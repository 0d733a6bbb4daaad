@tool
class_name OwsPackLoader
extends ResourceFormatLoader
## Makes Godot count [code].ows[/code] files as resources, so that they are listed in the editor and exported.
##
## Godot registers it by itself. An [OwsWorld] streams from the file, so the resource that it loads is empty.


func _get_recognized_extensions() -> PackedStringArray:
	return ["ows"]


func _handles_type(type: StringName) -> bool:
	return type == &"Resource"


func _get_resource_type(path: String) -> String:
	return "Resource" if path.get_extension().to_lower() == "ows" else ""


# A baked pack lists its scenes, which an export of selected resources must take along.
func _get_dependencies(path: String, _add_types: bool) -> PackedStringArray:
	var native := OwsNative.new()
	if native.open({"path": path}, Callable()) != 0:
		return []
	var scenes: Variant = OwsLayer.parse_object(native.get_metadata()).get("godot_scenes")
	return PackedStringArray(scenes) if scenes is Array else PackedStringArray()


func _load(_path: String, _original_path: String, _use_sub_threads: bool, _cache_mode: int) -> Variant:
	return Resource.new()
