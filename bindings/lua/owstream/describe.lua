-- Turns tables into the structs that both a world and a pack take.
local ffi = require("ffi")
local native = require((...):match("^.*%.") .. "native")
local C, int = native.C, native.int

local describe = {}
local edit_kinds =
    { replace = C.OWS_TILE_REPLACE, push = C.OWS_TILE_PUSH, pop = C.OWS_TILE_POP, clear = C.OWS_TILE_CLEAR }

-- Fills all but the id and the cell.
function describe.entity(raw, entity)
    raw.position[0], raw.position[1], raw.position[2] = entity.x, entity.y, entity.z or 0
    if entity.bounds_min then native.to_triple(raw.bounds_min, entity.bounds_min) end
    if entity.bounds_max then native.to_triple(raw.bounds_max, entity.bounds_max) end
    raw.distance = entity.distance or 0
    raw.type = native.name(entity.type)
    raw.assets, raw.asset_count = native.names(entity.assets)
    raw.data, raw.size = native.data(entity.data)
end

function describe.portal(portal, find_space)
    native.only(portal, "from to from_space to_space radius")
    local raw = ffi.new("ows_portal", { radius = portal.radius })
    native.to_triple(raw.from, portal.from)
    native.to_triple(raw.to, portal.to)
    raw.from_space, raw.to_space = find_space(portal.from_space), find_space(portal.to_space)
    return raw
end

function describe.tile_layer(name, tile_size, chunk_tiles)
    local desc = native.sized("ows_tile_layer_desc")
    desc.name = native.name(name)
    native.to_triple(desc.tile_size, tile_size)
    for axis = 1, 3 do desc.chunk_tiles[axis - 1] = native.count(chunk_tiles and chunk_tiles[axis]) end
    return desc
end

function describe.tile_edits(edits)
    local array = ffi.new("ows_tile_edit[?]", #edits)
    for index = 1, #edits do
        local raw, edit = array[index - 1], native.only(edits[index], "x y z kind id flags flips offset")
        raw.x, raw.y, raw.z = int(edit.x), int(edit.y), int(edit.z or 0)
        raw.kind = edit_kinds[edit.kind or "replace"] or native.fail("argument", "There is no such kind of edit.")
        if raw.kind == C.OWS_TILE_REPLACE or raw.kind == C.OWS_TILE_PUSH then raw.tile.id = int(edit.id) end
        raw.tile.flags, raw.tile.flips = native.count(edit.flags), native.whole(edit.flips or 0, 0, 255)
        for axis, offset in ipairs({ unpack(edit.offset or {}, 1, 3) }) do
            raw.tile.offset[axis - 1] = native.whole(offset, -32768, 32767)
        end
    end
    return array
end

-- `values` is a list, or one number for all.
function describe.tile_plane(values, count)
    local array = ffi.new("int32_t[?]", count)
    for index = 1, count do array[index - 1] = int(type(values) == "table" and values[index] or values) end
    return array
end

return describe
