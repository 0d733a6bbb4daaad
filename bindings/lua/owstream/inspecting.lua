-- Statistics, the observers and the cells, for debug overlays and plots.
local ffi = require("ffi")
local here = (...):match("^.*%.")
local native, keys, World = require(here .. "native"), require(here .. "keys"), require(here .. "world")
local C, check, failure = native.C, native.check, native.error

local _, states = native.constants("OWS_CHUNK_")
local _, readiness = native.constants("OWS_READINESS_")
local count = ffi.new("uint32_t[1]")
local LOW, HIGH = -2 ^ 31, 2 ^ 31 - 1
local FIRST_KEY = { x = LOW, y = LOW, z = LOW }
local LAST_KEY = { x = HIGH, y = HIGH, z = HIGH, layer = C.OWS_ASSET_LAYER, space = C.OWS_MAX_SPACES, lod = 255 }

-- The fields of ows_layer_stats. `pool_bytes` is by the number of the pool, so from 0.
function World:layer_stats(layer)
    local raw, pool_bytes = native.sized("ows_layer_stats"), {}
    check(C.ows_layer_get_stats(self:pointer(), self:find_layer(layer), raw, failure))
    for pool = 0, C.OWS_MAX_POOLS - 1 do pool_bytes[pool] = tonumber(raw.pool_bytes[pool]) end
    return native.numbers(raw, "resident_chunks resident_bytes cached_chunks cached_bytes loading_chunks "
        .. "uploading_chunks loads evictions failures upload_s", { pool_bytes = pool_bytes })
end

-- Of the last update. A world times its updates from the first call on, and that call gives zeros.
function World:phase_times()
    local raw = native.sized("ows_phase_times")
    check(C.ows_world_get_phase_times(self:pointer(), raw, failure))
    return native.numbers(raw, "update_s collect_s chores_s save_s windows_s schedule_s", {})
end

-- Asks `fill` how many there are and then for all of them, and returns a list of what `convert` makes of each.
local function list_all(struct, fill, convert)
    check(fill(nil, 0))
    local entries, list = ffi.new(struct .. "[?]", count[0]), {}
    check(fill(entries, count[0]))
    for index = 1, count[0] do list[index] = convert(entries[index - 1]) end
    return list
end

local function observer_entry(raw)
    local entry = { id = native.from_id(raw.observer), name = native.text(raw.name) }
    entry.x, entry.y, entry.z = raw.position[0], raw.position[1], raw.position[2]
    entry.readiness = readiness[raw.readiness]
    return native.numbers(raw, "space required_cells missing_cells wanted_cells missing_wanted_cells usable_chunks "
        .. "usable_bytes", entry)
end

-- Each observer, with what it holds and what it lacks.
function World:observers()
    local function fill(entries, room) return C.ows_observer_list(self:pointer(), entries, room, count, failure) end
    return list_all("ows_observer_entry", fill, observer_entry)
end

-- The ids of the observers whose windows hold a cell, as of the last update.
function World:observers_of(cell)
    local key = keys.to_c(cell)
    local function fill(ids, room) return C.ows_cell_list_observers(self:pointer(), key, ids, room, count, failure) end
    return list_all("ows_observer", fill, native.from_id)
end

local function cell_entry(raw)
    return { key = keys.from_c(raw.key), state = states[raw.state] or "unknown", size = raw.size }
end

-- The cells that are wanted or in memory, in no order. `observer` may be an observer, or its id.
function World:cells(options)
    options = native.only(options or {}, "min max observer required missing")
    local query, observer = native.sized("ows_cell_query"), options.observer or 0
    query.min, query.max = keys.to_c(options.min or FIRST_KEY), keys.to_c(options.max or LAST_KEY)
    query.observer = native.to_id(type(observer) == "table" and observer.id or observer)
    query.flags = (options.required and C.OWS_CELLS_REQUIRED or 0) + (options.missing and C.OWS_CELLS_MISSING or 0)
    local function fill(entries, room) return C.ows_cell_list(self:pointer(), query, entries, room, count, failure) end
    return list_all("ows_cell_entry", fill, cell_entry)
end
