extends RefCounted
## Empty meshes that the main thread has made, for workers to fill.
##
## Godot's headless renderer has no lock round its list of meshes, so making one on a worker can corrupt that list.
## Filling one is safe, since that only queues a command.

const _SIZE: int = 64

var _meshes: Array[ArrayMesh] = []
var _lock := Mutex.new()


func _init() -> void:
	refill()


## Returns an empty mesh, or null if none is left. Any thread may call it.
func take() -> ArrayMesh:
	_lock.lock()
	var mesh: ArrayMesh = _meshes.pop_back()
	_lock.unlock()
	return mesh


## Only the main thread may call this.
func refill() -> void:
	_lock.lock()
	while _meshes.size() < _SIZE:
		var mesh := ArrayMesh.new()
		# A mesh joins the renderer's list when it is first asked for this.
		mesh.get_rid()
		_meshes.append(mesh)
	_lock.unlock()
