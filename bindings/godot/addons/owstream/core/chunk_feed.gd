extends RefCounted
# Takes one layer's chunks from the library's events through the steps of its view.

var _view: OwsLayerView
var _native: OwsNative
var _jobs: OwsJobs
var _preparing: Dictionary[Vector4i, OwsJobs.Job] = {}
var _added: Dictionary[Vector4i, OwsChunk] = {}


func _init(view: OwsLayerView, native: OwsNative, jobs: OwsJobs) -> void:
	_view = view
	_native = native
	_jobs = jobs


func deliver(key: Vector4i, data: PackedByteArray) -> void:
	_cancel(key)
	var chunk := OwsChunk.new(key, data)
	_preparing[key] = _jobs.add(_view._prepare.bind(chunk), _add.bind(chunk))


func evict(key: Vector4i) -> void:
	_cancel(key)
	if _added.has(key):
		_retire(_added[key])
		_added.erase(key)


func set_shown(key: Vector4i, shown: bool) -> void:
	if _added.has(key):
		_show(_added[key], shown)


func _cancel(key: Vector4i) -> void:
	if _preparing.has(key):
		_preparing[key].cancel()
		_preparing.erase(key)


func _add(chunk: OwsChunk) -> void:
	_preparing.erase(chunk.key)
	_view._add_chunk(chunk)
	var old: OwsChunk = _added.get(chunk.key)
	_added[chunk.key] = chunk
	if old != null:
		_show(chunk, old.shown)
		_retire(old)
	if not _native.set_usable(chunk.key, chunk.cost_bytes):
		_view.world._fail(_native.get_error())


func _show(chunk: OwsChunk, shown: bool) -> void:
	if chunk.shown != shown:
		chunk.shown = shown
		_view._set_chunk_visible(chunk, shown)


func _retire(chunk: OwsChunk) -> void:
	_show(chunk, false)
	_jobs.add(Callable(), _view._remove_chunk.bind(chunk))
