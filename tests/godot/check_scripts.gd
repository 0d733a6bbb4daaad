extends "res://tests/case.gd"
# Compiles every script in a folder, which is the add-on unless another is given.


func run() -> void:
	result.count = compile(args.get("folder", "res://addons/owstream"))


func compile(folder: String) -> int:
	var count := 0
	for file in DirAccess.get_files_at(folder):
		if file.get_extension() == "gd":
			check(load(folder.path_join(file)).get_instance_base_type() != &"", file)
			count += 1
	for inner in DirAccess.get_directories_at(folder):
		count += compile(folder.path_join(inner))
	return count
