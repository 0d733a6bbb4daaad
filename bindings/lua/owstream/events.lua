-- Turns the library's events and entities into tables.
local ffi = require("ffi")
local here = (...):match("^.*%.")
local native, keys = require(here .. "native"), require(here .. "keys")
local C = native.C

local events = {}
local _, kinds = native.constants("OWS_EVENT_")
local HAS_BYTES = {
    load = true, change = true, evict = true, asset_load = true, asset_change = true, asset_evict = true,
}

function events.entity(raw)
    local assets = {}
    for index = 1, raw.asset_count do assets[index] = ffi.string(raw.assets[index - 1]) end
    return {
        id = native.from_id(raw.id),
        cell = keys.from_c(raw.cell),
        space = raw.cell.space,
        x = raw.position[0],
        y = raw.position[1],
        z = raw.position[2],
        bounds_min = native.from_triple(raw.bounds_min),
        bounds_max = native.from_triple(raw.bounds_max),
        distance = raw.distance ~= 0 and raw.distance or nil,
        type = native.text(raw.type),
        assets = assets,
        data = native.bytes(raw.data, raw.size),
        destroyed = bit.band(raw.flags, C.OWS_ENTITY_DESTROYED) ~= 0,
        off_map = bit.band(raw.flags, C.OWS_ENTITY_OFF_MAP) ~= 0,
        replaced = bit.band(raw.flags, C.OWS_ENTITY_REPLACED) ~= 0 or nil,
        missing_assets = bit.band(raw.flags, C.OWS_ENTITY_MISSING_ASSETS) ~= 0 or nil,
        foreign = bit.band(raw.flags, C.OWS_ENTITY_FOREIGN) ~= 0 or nil,
    }
end

-- `data` is copied only if it is asked for, and only while the library still has it.
local Event = {
    __index = function(event, field)
        if field ~= "data" or not rawget(event, "pointer") then return nil end
        if event._loans ~= event._world._loans then
            native.fail("state", "Read an event's data before the next update, wait, close or dropping of bytes.")
        end
        event.data = ffi.string(event.pointer, event.size)
        return event.data
    end,
}

function events.from_c(world, raw)
    local kind = kinds[raw.kind] or "unknown"
    local event = {
        kind = kind,
        key = keys.from_c(raw.key),
        status = native.status_name(raw.status),
        size = tonumber(raw.size),
        urgency = tonumber(raw.urgency),
        text = native.text(raw.text),
        handle = raw.handle ~= 0 and native.from_id(raw.handle) or nil,
    }
    if HAS_BYTES[kind] and (raw.data ~= nil or raw.size == 0) then
        event.pointer, event._world, event._loans = ffi.cast("const uint8_t *", raw.data), world, world._loans
    elseif kind == "origin_shift" then
        event.shift = native.from_triple(ffi.cast("const double *", raw.data))
    elseif kind == "late_warning" then
        event.within_s = ffi.cast("const double *", raw.data)[0]
    elseif kind:find("^entities_") then
        local entities = ffi.cast("const ows_entity *", raw.data)
        event.entities = {}
        for index = 1, tonumber(raw.count) do event.entities[index] = events.entity(entities[index - 1]) end
    end
    return setmetatable(event, Event)
end

return events
