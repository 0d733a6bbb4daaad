extends SceneTree
# Bakes a scene with no window.

const USAGE := "usage: godot --headless -s addons/owstream/bake/command.gd -- SCENE [PACK]"


func _initialize() -> void:
	var paths := Array(OS.get_cmdline_user_args()).map(ProjectSettings.localize_path)
	if paths.size() not in [1, 2]:
		printerr(USAGE)
		quit(2)
		return
	var pack: String = paths[1] if paths.size() == 2 else OwsBaker.pack_beside(paths[0])
	quit(0 if OwsBaker.new().bake(paths[0], pack) == OK else 1)
