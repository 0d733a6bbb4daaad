-- Chunks and assets in memory.
local ffi = require("ffi")
local here = (...):match("^.*%.")
local native, keys, World = require(here .. "native"), require(here .. "keys"), require(here .. "world")
local C, check, failure = native.C, native.check, native.error

local handle = ffi.new("uint64_t[1]")
local _, states = native.constants("OWS_CHUNK_")

local function chunk_info(world, key)
    local raw = native.sized("ows_chunk_info")
    check(C.ows_chunk_get_info(world:pointer(), keys.to_c(key), raw, failure))
    return raw
end

-- Returns a chunk's state, and why it is, or is not, in memory.
function World:explain(key)
    local raw = chunk_info(self, key)
    return states[raw.state] or "unknown", native.text(raw.reason)
end

-- How many observers want and require a chunk, its size, and the cost that set_cost has given it.
function World:chunk_info(key)
    return native.numbers(chunk_info(self, key), "wanted_by required_by size host_bytes", {})
end

-- As in events, but as it is now.
function World:urgency(key) return tonumber(chunk_info(self, key).urgency) end

-- A chunk's or an asset's cost in a pool, as far as that is known.
function World:pool_cost(key, pool)
    local found = self:pool(pool).number
    local raw = chunk_info(self, key)
    return tonumber(raw.pool_bytes[found])
end

-- A copy of a resident chunk's or asset's bytes, or nil.
function World:bytes(key)
    local raw = chunk_info(self, key)
    return raw.data ~= nil and ffi.string(raw.data, raw.size) or nil
end

-- Counts your mesh or image against the budget, and perhaps frees the library's bytes.
function World:set_cost(key, bytes, drop_bytes)
    if drop_bytes then self._loans = self._loans + 1 end
    local flags = drop_bytes and C.OWS_COST_DROP_BYTES or 0
    check(C.ows_chunk_set_cost(self:pointer(), keys.to_c(key), native.size(bytes), flags, failure))
end

-- Keeps the `pointer` of a delivered chunk's event valid past its evict, until the handle is given to `release`.
function World:retain(key)
    check(C.ows_chunk_retain(self:pointer(), keys.to_c(key), handle, failure))
    return native.from_id(handle[0])
end

-- Reads the keys from `min` to `max` again, absent and corrupt ones too. Resident chunks come again as "change".
function World:invalidate(min, max)
    check(C.ows_world_invalidate(self:pointer(), keys.to_c(min), keys.to_c(max or min), failure))
end

local function asset_info(world, number)
    local raw = native.sized("ows_asset_info")
    check(C.ows_asset_get_info(world:pointer(), number, raw, failure))
    return raw
end

-- Takes a name or a number.
function World:asset(asset)
    local raw, needs = asset_info(self, type(asset) == "string" and self:find_asset(asset).x or native.count(asset)), {}
    for index = 1, raw.asset_count do needs[index] = native.text(asset_info(self, raw.assets[index - 1]).name) end
    return {
        name = native.text(raw.name),
        size = tonumber(raw.size),
        stored_size = raw.stored_size,
        assets = needs,
        resident = bit.band(raw.flags, C.OWS_PACK_ASSET_RESIDENT) ~= 0,
        gone = bit.band(raw.flags, C.OWS_ASSET_GONE) ~= 0,
    }
end

function World:find_asset(name)
    local raw = ffi.new("ows_key")
    check(C.ows_asset_find(self:pointer(), native.name(name), raw, failure))
    return keys.from_c(raw)
end

-- Loads an asset in the background, and keeps it until the handle that this returns is given to `release`.
function World:acquire_asset(name)
    check(C.ows_asset_acquire(self:pointer(), native.name(name), handle, failure))
    return native.from_id(handle[0])
end

function World:release(held) check(C.ows_handle_release(self:pointer(), native.to_id(held), failure)) end
