-- Writes packs and updates, as a game's own editor would. Layers and spaces are the numbers that adding them returns.
local ffi = require("ffi")
local here = (...):match("^.*%.")
local native, keys, World = require(here .. "native"), require(here .. "keys"), require(here .. "world")
local Callbacks, describe = require(here .. "callbacks"), require(here .. "describe")
local C, failure = native.C, native.error

local packs, Pack = {}, {}
Pack.__index = Pack

local number = ffi.new("uint32_t[1]")

local function describe_pack(path, options)
    local desc = native.sized("ows_pack_desc")
    desc.path, desc.name, desc.base = native.name(path), native.name(options.name), native.name(options.base)
    desc.metadata, desc.metadata_size = native.data(options.metadata)
    desc.compression = native.zero_as_none(options.compression and native.count(options.compression))
    desc.slice_cells, desc.threads = native.count(options.slice_cells), native.count(options.threads)
    return desc
end

-- Writes the patch that makes this world's packs read as those of another. It blocks.
function World:diff(new_world, path, options)
    options = native.only(options or {}, "compression threads on_progress")
    local old, new, desc, callbacks = self:pointer(), new_world:pointer(), describe_pack(path, options), Callbacks.new()
    desc.on_progress = callbacks:progress(self:_keeping_out(new_world:_keeping_out(options.on_progress)))
    callbacks:finish(callbacks.C.ows_pack_diff(desc, old, new, failure))
end

-- Calls `fill` with a pack to add to, and then finishes it. After an error, whatever is at `path` stays as it was.
function packs.write_pack(path, options, fill)
    native.only(options, "name metadata compression slice_cells base threads on_progress")
    local desc, made, callbacks = describe_pack(path, options), ffi.new("ows_pack *[1]"), Callbacks.new()
    desc.on_progress = callbacks:progress(options.on_progress)
    local status = callbacks.C.ows_pack_create(desc, made, failure)
    if status ~= C.OWS_OK then callbacks:finish(status) end
    local pack = setmetatable({ _raw = made[0], _callbacks = callbacks, _chunk_sizes = {} }, Pack)
    local filled, problem = pcall(fill, pack)
    pack._raw = nil
    if filled then return callbacks:finish(callbacks.C.ows_pack_finish(made[0], failure)) end
    callbacks.C.ows_pack_discard(made[0])
    callbacks:free()
    error(problem, 0)
end

function Pack:_call(name, ...)
    if not self._raw then native.fail("state", "The pack is closed.") end
    if self._callbacks.is_inside then native.fail("state", "on_progress must not call its pack.") end
    self._callbacks:check(self._callbacks.C[name](self._raw, ...))
end

local function state_of(options)
    local state = native.LAYER_STATES[options.state or "on"]
    return state or native.fail("argument", 'A state is "on", "preloaded" or "off".')
end

function Pack:add_layer(name, cell_size, options)
    options = native.only(options or {}, "format metadata element_bytes row_elements state by_bounds")
    local desc = native.sized("ows_pack_layer_desc")
    desc.name, desc.format, desc.state = native.name(name), native.name(options.format), state_of(options)
    native.to_triple(desc.cell_size, cell_size)
    desc.metadata, desc.metadata_size = native.data(options.metadata)
    desc.element_bytes, desc.row_elements = native.count(options.element_bytes), native.count(options.row_elements)
    desc.flags = options.by_bounds and C.OWS_LAYER_BY_BOUNDS or 0
    self:_call("ows_pack_add_layer", desc, number, failure)
    return number[0]
end

function Pack:add_entity_layer(name, cell_size, options)
    options = native.only(options or {}, "state by_bounds")
    local format = "owstream.entities"
    return self:add_layer(name, cell_size, { format = format, state = options.state, by_bounds = options.by_bounds })
end

-- By default a chunk has 32 tiles on each sliced axis.
function Pack:add_tile_layer(name, tile_size, chunk_tiles, options)
    options = native.only(options or {}, "metadata state")
    local desc, size = describe.tile_layer(name, tile_size, chunk_tiles), 1
    for axis = 0, 2 do
        if desc.chunk_tiles[axis] == 0 then desc.chunk_tiles[axis] = desc.tile_size[axis] == 0 and 1 or 32 end
        size = size * desc.chunk_tiles[axis]
    end
    desc.metadata, desc.metadata_size = native.data(options.metadata)
    desc.state = state_of(options)
    self:_call("ows_pack_add_tile_layer", desc, number, failure)
    self._chunk_sizes[number[0]] = size
    return number[0]
end

function Pack:add_space(name)
    self:_call("ows_pack_add_space", native.name(name), number, failure)
    return number[0]
end

-- `costs` leads from the name of a pool to bytes.
local function describe_content(struct, data, options)
    local desc, costs = native.sized(struct), {}
    desc.data, desc.size = native.data(data)
    desc.assets, desc.asset_count = native.names(options.assets)
    for pool, bytes in pairs(options.costs or {}) do costs[#costs + 1] = { native.name(pool), native.size(bytes) } end
    table.sort(costs, function(a, b) return a[1] < b[1] end) -- The same content must give the same bytes.
    desc.costs, desc.cost_count = native.keep(ffi.new("ows_pool_cost[?]", #costs, costs)), #costs
    return desc
end

function Pack:add_chunk(key, data, options)
    local desc = describe_content("ows_pack_chunk_desc", data, native.only(options or {}, "assets costs"))
    desc.key = keys.to_c(key)
    self:_call("ows_pack_add_chunk", desc, failure)
end

-- For a patch: the chunk of an earlier pack is gone.
function Pack:delete_chunk(key)
    local desc = native.sized("ows_pack_chunk_desc")
    desc.key, desc.flags = keys.to_c(key), C.OWS_PACK_CHUNK_DELETED
    self:_call("ows_pack_add_chunk", desc, failure)
end

function Pack:add_asset(name, data, options)
    options = native.only(options or {}, "assets costs resident")
    local desc = describe_content("ows_pack_asset_desc", data, options)
    desc.name, desc.flags = native.name(name), options.resident and C.OWS_PACK_ASSET_RESIDENT or 0
    self:_call("ows_pack_add_asset", desc, failure)
end

-- For a patch: names an asset that an earlier pack holds.
function Pack:add_external_asset(name)
    local desc = native.sized("ows_pack_asset_desc")
    desc.name, desc.flags = native.name(name), C.OWS_PACK_ASSET_EXTERNAL
    self:_call("ows_pack_add_asset", desc, failure)
end

local function add_record(pack, name, data, flags)
    local desc = native.sized("ows_pack_record_desc")
    desc.name, desc.flags = native.name(name), flags
    desc.data, desc.size = native.data(data)
    pack:_call("ows_pack_add_record", desc, failure)
end

function Pack:add_record(name, data) add_record(self, name, data, 0) end

-- For a patch: the record of an earlier pack is gone.
function Pack:delete_record(name) add_record(self, name, nil, C.OWS_PACK_RECORD_DELETED) end

function Pack:add_portal(portal) self:_call("ows_pack_add_portal", describe.portal(portal, native.count), failure) end

-- Adds the list of all the entities of one cell. Each has an id from 1 to 2^62 - 1 that no other in the pack has.
function Pack:add_entities(cell, entities)
    local key, array = keys.to_c(cell), ffi.new("ows_entity[?]", #entities)
    for index, entity in ipairs(entities) do
        describe.entity(array[index - 1], entity)
        array[index - 1].id, array[index - 1].cell = native.to_id(entity.id), key
    end
    self:_call("ows_pack_add_entities", key, array, #entities, failure)
end

-- Adds one chunk: first `ids` and `flags`, as a tile layer's `fill` takes them, and then the list of `edits`.
function Pack:add_tiles(cell, tiles)
    native.only(tiles, "ids flags edits assets")
    local desc, edits = native.sized("ows_pack_tiles_desc"), tiles.edits or {}
    local size = self._chunk_sizes[cell.layer or 0] or native.fail("argument", "That is not a tile layer.")
    desc.cell = keys.to_c(cell)
    desc.ids = tiles.ids and native.keep(describe.tile_plane(tiles.ids, size))
    desc.flags = tiles.flags and native.keep(describe.tile_plane(tiles.flags, size))
    desc.edits, desc.edit_count = native.keep(describe.tile_edits(edits)), #edits
    desc.assets, desc.asset_count = native.names(tiles.assets)
    self:_call("ows_pack_add_tiles", desc, failure)
end

return packs
