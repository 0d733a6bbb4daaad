extends "res://tests/case.gd"


class Labels:
	extends OwsLayerView

	var calls: Dictionary[Vector3i, Array] = {}

	func _prepare(chunk: OwsChunk) -> void:
		var on_worker := OS.get_thread_caller_id() != OS.get_main_thread_id()
		chunk.content = chunk.data.get_string_from_utf8() if on_worker else "prepared on the main thread"
		chunk.cost_bytes = 1000

	func _add_chunk(chunk: OwsChunk) -> void:
		calls.get_or_add(chunk.cell, []).append(chunk.content)

	func _set_chunk_visible(chunk: OwsChunk, shown: bool) -> void:
		calls[chunk.cell].append("show" if shown else "hide")

	func _remove_chunk(chunk: OwsChunk) -> void:
		calls[chunk.cell].append("remove")


func run() -> void:
	var view := Labels.new()
	view.layer_name = "labels"
	var world := open_world("res://labels.ows", {"views": [view]})
	var observer := add_observer(Vector3(5, 0, 5), {"radius": 25.0, "required_radius": 10.0})
	await settle(world)
	result.host_bytes = world.get_stats().host_bytes
	result.resident = world.get_layer_stats(view.layer).resident_chunks
	result.cells = Array(world.get_cells(view.layer))
	result.reason = world.explain_cell(view.layer, Vector3i.ZERO)
	await jump(observer, world, Vector3(95, 0, 95))
	world.close()
	result.calls = {}
	for cell in view.calls:
		result.calls["%d %d" % [cell.x, cell.z]] = view.calls[cell]
