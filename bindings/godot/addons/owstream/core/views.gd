extends RefCounted
# Chooses a view for each layer, and hands the library's events to it.

const ChunkFeed := preload("chunk_feed.gd")
const Prefabs := preload("../entities/prefabs.gd")

enum Event {
	LOAD = 1, EVICT = 2, CHANGE = 4, ASSET_LOAD = 6, ASSET_EVICT = 7, SHOW = 11, HIDE = 12, APPEAR = 100,
	DISAPPEAR = 101,
}

const ASSET_LAYER := 255
const HEIGHTS := "owstream.heights"

var layers: Array[OwsLayer] = []
var all: Array[OwsLayerView] = []
var of_entities: Array[OwsEntityView] = []

var _world: OwsWorld
var _native: OwsNative
var _prefabs: Prefabs
var _made: Array[OwsLayerView] = []
# These two are by the layer's number.
var _feeds: Dictionary[int, ChunkFeed] = {}
var _entity_views: Dictionary[int, OwsEntityView] = {}


func open(world: OwsWorld, native: OwsNative) -> void:
	_world = world
	_native = native
	_prefabs = Prefabs.new(world, native)
	native.wait_for_uploads(ASSET_LAYER)
	var unused: Array[OwsLayerView] = []
	for child: Node in world.get_children():
		if child is OwsLayerView:
			unused.append(child)
	for info: Dictionary in native.get_layers():
		var layer := OwsLayer.new(info)
		layers.append(layer)
		var view := _choose(layer, unused)
		if view != null:
			unused.erase(view)
			_attach(view, layer)
	for view in unused:
		push_warning("owstream: %s has no layer for the view %s. Its layers are: %s."
				% [world.pack, view.name, list_layers()])
	for view in all:
		view._open()


func close() -> void:
	for view in all:
		view._close()
		view.world = null
		view.layer = null
	for view in _made:
		_world.remove_child(view)
		view.queue_free()
	all.clear()
	of_entities.clear()


func find(layer_name: String) -> OwsLayerView:
	for view in all:
		if view.layer.name == layer_name:
			return view
	return null


# Returns the view that has an entity in the scene, or null.
func find_entity(id: int) -> OwsEntityView:
	for view in of_entities:
		if view._has(id):
			return view
	return null


func get_entity_ids() -> PackedInt64Array:
	var ids: PackedInt64Array = []
	for view in of_entities:
		ids.append_array(view._roster.shown.keys())
		ids.append_array(view._instances.get_ids())
	return ids


func get_entity_of_body(body: RID) -> int:
	for view in of_entities:
		if view._instances.colliders.owners.has(body):
			return view._instances.colliders.owners[body]
	return 0


func list_layers() -> String:
	return ", ".join(layers.map(func(layer: OwsLayer) -> String: return layer.name))


# Returns false for an event that does not concern the views.
func handle(kind: int, key: Vector4i, value: Variant) -> bool:
	var layer := _layer_of(key)
	match kind:
		Event.LOAD, Event.CHANGE:
			if _feeds.has(layer):
				_feeds[layer].deliver(key, value)
		Event.EVICT:
			if _feeds.has(layer):
				_feeds[layer].evict(key)
		Event.SHOW, Event.HIDE:
			if _feeds.has(layer):
				_feeds[layer].set_shown(key, kind == Event.SHOW)
		Event.APPEAR:
			for columns: Dictionary in value:
				_entity_views[_layer_of(columns.cell)]._appear(columns)
		Event.DISAPPEAR:
			for notice: Dictionary in value:
				_entity_views[_layer_of(notice.cell)]._disappear(notice.cell, notice.ids, notice.lasts)
		Event.ASSET_LOAD:
			_prefabs.deliver(key, value.name, value.data)
		Event.ASSET_EVICT:
			_prefabs.evict(key)
		_:
			return false
	return true


static func _layer_of(key: Vector4i) -> int:
	return (key.w >> 8) & 0xFF


func _choose(layer: OwsLayer, unused: Array[OwsLayerView]) -> OwsLayerView:
	for view in unused:
		if view.layer_name == layer.name:
			return view
	for view in unused:
		if view.layer_name.is_empty() and view._accepts(layer):
			return view
	var made: OwsLayerView
	match layer.format:
		OwsEntityView.FORMAT:
			made = OwsEntityView.new()
		HEIGHTS:
			made = load(get_script().resource_path.get_base_dir().path_join("../terrain/terrain_view.gd")).new()
		_:
			return null
	made.name = layer.name.validate_node_name()
	_made.append(made)
	_world.add_child(made)
	return made


func _attach(view: OwsLayerView, layer: OwsLayer) -> void:
	if (view is OwsEntityView) != (layer.format == OwsEntityView.FORMAT):
		_world._fail('The view %s cannot show the layer "%s" of %s: an OwsEntityView, and no other, shows entities.'
				% [view.name, layer.name, _world.pack])
		return
	view.world = _world
	view.layer = layer
	all.append(view)
	if view is OwsEntityView:
		view._connect(_native, _prefabs)
		_prefabs.make_collision = _prefabs.make_collision or view.mesh_collision
		of_entities.append(view)
		_entity_views[layer.index] = view
	else:
		_native.wait_for_uploads(layer.index)
		_feeds[layer.index] = ChunkFeed.new(view, _native, _world.jobs)
