-- A world's packs, layers, spaces, portals and floating origin.
local ffi = require("ffi")
local here = (...):match("^.*%.")
local native, keys, World = require(here .. "native"), require(here .. "keys"), require(here .. "world")
local describe = require(here .. "describe")
local C, check, failure = native.C, native.check, native.error

local number, handle = ffi.new("uint32_t[1]"), ffi.new("uint64_t[1]")
local layer_states = {}
for name, value in pairs(native.LAYER_STATES) do layer_states[value] = name end

-- Layers and spaces are given by name or by number, everywhere. These give the number.
local function finder(find)
    return function(self, name)
        if type(name) ~= "string" then return native.count(name) end
        -- Not `check` unless it fails: that would let go of what the call that this is for is keeping.
        local status = find(self:pointer(), native.name(name), number, failure)
        if status ~= C.OWS_OK then check(status) end
        return number[0]
    end
end
World.find_layer, World.find_space = finder(C.ows_layer_find), finder(C.ows_space_find)

function World:key(x, y, z, layer, space, lod)
    return keys.make(x, y, z, self:find_layer(layer), self:find_space(space), lod)
end

function World:info()
    local raw, portals = native.sized("ows_world_info"), {}
    check(C.ows_world_get_info(self:pointer(), raw, failure))
    for index = 1, tonumber(raw.portal_count) do
        local portal = raw.portals[index - 1]
        portals[index] = {
            from = native.from_triple(portal.from),
            to = native.from_triple(portal.to),
            from_space = portal.from_space,
            to_space = portal.to_space,
            radius = portal.radius,
        }
    end
    return {
        name = native.text(raw.name),
        metadata = native.bytes(raw.metadata, raw.metadata_size),
        seed = native.from_id(raw.seed),
        layer_count = raw.layer_count,
        space_count = raw.space_count,
        asset_count = raw.asset_count,
        pool_count = raw.pool_count,
        pack_count = raw.pack_count,
        portals = portals,
    }
end

-- Pack 0 is the world's own. Its patches follow, and then what has been mounted.
function World:pack(pack)
    local raw = native.sized("ows_pack_info")
    check(C.ows_world_get_pack_info(self:pointer(), native.count(pack), raw, failure))
    local is_update = bit.band(raw.flags, C.OWS_PACK_IS_UPDATE) ~= 0
    return {
        path = native.text(raw.path),
        version = bit.tohex(raw.version),
        base_version = is_update and bit.tohex(raw.base_version) or nil,
        base_name = is_update and native.text(raw.base_name) or nil,
        bytes = tonumber(raw.file_bytes + raw.slice_bytes),
    }
end

-- The counts and sizes of ows_pack_info. `levels` is nil for a pack of release 1.0.0, and for a single slice.
function World:pack_totals(pack)
    local raw, levels = native.sized("ows_pack_info"), {}
    check(C.ows_world_get_pack_info(self:pointer(), native.count(pack), raw, failure))
    for index = 1, raw.level_count do
        local names = "layer lod chunks deltas deletions raw_bytes stored_bytes largest_bytes"
        levels[index] = native.numbers(raw.levels[index - 1], names, {})
    end
    local totals = { levels = bit.band(raw.flags, C.OWS_PACK_HAS_TOTALS) ~= 0 and levels or nil }
    return native.numbers(raw, "file_bytes manifest_bytes index_bytes slice_cells slice_count slice_bytes entries "
        .. "assets delta_assets external_assets deleted_assets records deleted_records asset_raw_bytes "
        .. "asset_stored_bytes", totals)
end

function World:layer(layer)
    local raw, found = native.sized("ows_layer_info"), self:find_layer(layer)
    check(C.ows_layer_get_info(self:pointer(), found, raw, failure))
    return {
        number = found,
        name = native.text(raw.name),
        format = native.text(raw.format),
        metadata = native.bytes(raw.metadata, raw.metadata_size),
        cell_size = native.from_triple(raw.cell_size),
        lod_count = raw.lod_count,
        min_cell = native.from_triple(raw.min_cell),
        max_cell = native.from_triple(raw.max_cell),
        by_bounds = bit.band(raw.flags, C.OWS_LAYER_BY_BOUNDS) ~= 0,
        state = layer_states[raw.state] or "unknown",
    }
end

function World:space(space)
    local raw, found = native.sized("ows_space_info"), self:find_space(space)
    check(C.ows_space_get_info(self:pointer(), found, raw, failure))
    local min, max = native.from_triple(raw.min), native.from_triple(raw.max)
    return { number = found, name = native.text(raw.name), min = min, max = max }
end

-- Adds a layer for chunks that you write. Allowed until the first observer is added.
function World:add_layer(name, cell_size)
    local desc = native.sized("ows_layer_desc")
    desc.name = native.name(name)
    native.to_triple(desc.cell_size, cell_size)
    check(C.ows_layer_add(self:pointer(), desc, number, failure))
    return number[0]
end

function World:add_space(name)
    check(C.ows_space_add(self:pointer(), native.name(name), number, failure))
    return number[0]
end

-- Returns a handle for `release`.
function World:add_portal(portal)
    local raw = describe.portal(portal, function(space) return self:find_space(space) end)
    check(C.ows_portal_add(self:pointer(), raw, handle, failure))
    return native.from_id(handle[0])
end

-- The floating origin -----------------------------------------------------------------------------

local doubles, floats = ffi.new("double[3]"), ffi.new("float[3]")

-- Keeps the origin near an observer, on the corners of a layer's cells. With nil it stays where it is.
function World:follow_with_origin(observer, layer, distance)
    local id = observer and observer._id or 0
    check(C.ows_origin_follow(self:pointer(), id, self:find_layer(layer), distance or 0, failure))
end

function World:origin() return self:to_world(0, 0) end

function World:to_local(x, y, z)
    doubles[0], doubles[1], doubles[2] = x, y, z or 0
    check(C.ows_origin_to_local(self:pointer(), doubles, floats, 1, failure))
    return floats[0], floats[1], floats[2]
end

function World:to_world(x, y, z)
    floats[0], floats[1], floats[2] = x, y, z or 0
    check(C.ows_origin_to_world(self:pointer(), floats, doubles, 1, failure))
    return doubles[0], doubles[1], doubles[2]
end
