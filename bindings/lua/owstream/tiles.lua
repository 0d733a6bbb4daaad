-- One tile layer in one space, in absolute tile coordinates. Reads see edits at once.
-- A box is a table of x, y, z, size_x, size_y and size_z. In its lists x runs fastest, from index 1.
local ffi = require("ffi")
local here = (...):match("^.*%.")
local native, World = require(here .. "native"), require(here .. "world")
local keys, describe = require(here .. "keys"), require(here .. "describe")
local C, check, failure, int = native.C, native.check, native.error, native.int

local Tiles = {}
Tiles.__index = Tiles

local planes = native.constants("OWS_PLANE_")

function World:tiles(layer, space)
    local tiles = { world = self, layer = self:find_layer(layer), space = self:find_space(space) }
    local desc = native.sized("ows_tile_layer_desc")
    check(C.ows_tile_layer_get_desc(self:pointer(), tiles.layer, desc, failure))
    tiles.tile_size, tiles.chunk_tiles = native.from_triple(desc.tile_size), native.from_triple(desc.chunk_tiles)
    return setmetatable(tiles, Tiles)
end

-- Adds a tile layer that no pack has, or finds it. Allowed until the first observer is added.
function World:add_tile_layer(name, tile_size, chunk_tiles)
    check(C.ows_tile_layer_add(self:pointer(), describe.tile_layer(name, tile_size, chunk_tiles), nil, failure))
    return self:tiles(name)
end

-- The positions that a chunk holds: what to draw again at its "load" or "change".
function Tiles:box_of(key)
    local x, y, z = unpack(self.chunk_tiles)
    return { x = key.x * x, y = key.y * y, z = key.z * z, size_x = x, size_y = y, size_z = z }
end

-- Returns the ows_tile_box, and the number of its positions.
local function describe_box(tiles, box)
    local min = { int(box.x), int(box.y), int(box.z or 0) }
    local size = { native.count(box.size_x or 1), native.count(box.size_y or 1), native.count(box.size_z or 1) }
    local raw = ffi.new("ows_tile_box", { space = tiles.space, layer = tiles.layer, min = min, size = size })
    return raw, native.whole(size[1] * size[2] * size[3], 0, 2 ^ 26)
end

local function tile_from_c(tile)
    return { id = tile.id, flags = tile.flags, flips = tile.flips, offset = native.from_triple(tile.offset) }
end

-- A stack as a list of tiles, bottom first; or nil if its chunk is not resident.
function Tiles:get(x, y, z)
    x, y, z = int(x), int(y), int(z or 0)
    local depth, capacity, raw = ffi.new("uint32_t[1]", 4), 0, nil
    while depth[0] > capacity do
        capacity = depth[0]
        raw = ffi.new("ows_tile[?]", capacity)
        local pointer = self.world:pointer()
        local status = C.ows_tile_get(pointer, self.space, self.layer, x, y, z, raw, capacity, depth, failure)
        if not check(status, C.OWS_ERROR_NOT_LOADED) then return nil end
    end
    local stack = {}
    for index = 1, depth[0] do stack[index] = tile_from_c(raw[index - 1]) end
    return stack
end

-- A list of one field ("id" by default) of the tiles at one depth of their stacks (0, the bottom, by default).
function Tiles:copy(box, plane, depth)
    local raw, count = describe_box(self, box)
    local values, list = ffi.new("int32_t[?]", count), {}
    plane = planes[plane or "id"] or native.fail("argument", "There is no plane '" .. tostring(plane) .. "'.")
    check(C.ows_tile_copy(self.world:pointer(), raw, plane, native.count(depth), values, failure))
    for index = 1, count do list[index] = values[index - 1] end
    return list
end

-- A list that is true where a tile has none of the flags in `passable` (TILE_WALKABLE by default), or is not loaded.
function Tiles:collisions(box, passable)
    local raw, count = describe_box(self, box)
    local bits, list, width = ffi.new("uint8_t[?]", count), {}, raw.size[0]
    passable = native.count(passable or C.OWS_TILE_WALKABLE)
    check(C.ows_tile_copy_collisions(self.world:pointer(), raw, passable, bits, failure))
    for index = 0, count - 1 do
        local x, row = index % width, math.floor(index / width)
        local byte = bits[row * math.ceil(width / 8) + math.floor(x / 8)]
        list[index + 1] = bit.band(byte, 2 ^ (x % 8)) ~= 0
    end
    return list
end

-- Applies one edit, or all of a list in order or none. `kind` is "replace" (the default), "push", "pop" or "clear".
function Tiles:set(edits)
    if #edits == 0 and next(edits) then edits = { edits } end
    local array = describe.tile_edits(edits)
    check(C.ows_tile_set(self.world:pointer(), self.space, self.layer, array, #edits, failure))
end

-- Replaces each stack of a box with one tile, or with none for TILE_EMPTY. `ids` and `flags` are lists or numbers.
function Tiles:fill(box, ids, flags)
    local raw, count = describe_box(self, box)
    ids, flags = describe.tile_plane(ids, count), describe.tile_plane(flags or 0, count)
    check(C.ows_tile_fill(self.world:pointer(), raw, ids, flags, failure))
end

-- A list of one chunk's tiles, resident or not, as the edits that would make them. It blocks on the disk.
function Tiles:read_cell(cell)
    local key = keys.to_c({ x = cell.x, y = cell.y, z = cell.z, layer = self.layer, space = self.space })
    local pushes, count, list = ffi.new("const ows_tile_edit *[1]"), ffi.new("uint32_t[1]"), {}
    check(C.ows_tile_read_cell(self.world:pointer(), key, pushes, count, failure))
    for index = 1, count[0] do
        local push = pushes[0][index - 1]
        list[index] = native.numbers(push, "x y z", tile_from_c(push.tile))
        list[index].kind = "push"
    end
    return list
end
