-- Uploads, proxies, pools, optional assets, world states and live changes.
local ffi = require("ffi")
local here = (...):match("^.*%.")
local native, keys, World = require(here .. "native"), require(here .. "keys"), require(here .. "world")
local C, check, failure = native.C, native.check, native.error

local number, handle = ffi.new("uint32_t[1]"), ffi.new("uint64_t[1]")

-- Gives a layer, or owstream.ASSET_LAYER, its rules: once, before the first observer.
function World:set_rules(layer, rules)
    native.only(rules, "uploads stands_for")
    local raw, fine = native.sized("ows_layer_rules"), rules.stands_for or {}
    if type(fine) ~= "table" then native.fail("argument", "stands_for must be a list of layers.") end
    local numbers = native.keep(ffi.new("uint32_t[?]", #fine))
    for index, name in ipairs(fine) do numbers[index - 1] = self:find_layer(name) end
    raw.flags, raw.stands_for, raw.stands_for_count = rules.uploads and C.OWS_RULES_UPLOADS or 0, numbers, #fine
    check(C.ows_layer_set_rules(self:pointer(), self:find_layer(layer), raw, failure))
end

-- Says that a delivered chunk or asset has been uploaded.
function World:set_usable(key) check(C.ows_chunk_set_usable(self:pointer(), keys.to_c(key), failure)) end

-- Sets a pool's budget, adds the pool if no pack names it, and returns its number.
function World:set_pool(name, bytes)
    check(C.ows_pool_set(self:pointer(), native.name(name), native.size(bytes), number, failure))
    return number[0]
end

-- Takes a name or a number. With no limit, budget_bytes is nil.
function World:pool(pool)
    if type(pool) == "string" then
        for each = 0, self:info().pool_count - 1 do
            local found = self:pool(each)
            if found.name == pool then return found end
        end
        native.fail("absent", ("The world has no pool '%s'. Add it with set_pool."):format(pool))
    end
    local raw = native.sized("ows_pool_info")
    check(C.ows_pool_get_info(self:pointer(), native.count(pool), raw, failure))
    return {
        number = native.count(pool),
        name = native.text(raw.name),
        budget_bytes = raw.budget_bytes ~= 0 and tonumber(raw.budget_bytes) or nil,
        used_bytes = tonumber(raw.used_bytes),
        peak_bytes = tonumber(raw.peak_bytes),
        required_bytes = tonumber(raw.required_bytes),
    }
end

-- Returns false if there is no room: put off the upload, and call again after some updates.
function World:set_pool_cost(key, pool, bytes)
    local found = self:pool(pool).number
    local status = C.ows_chunk_set_pool_cost(self:pointer(), keys.to_c(key), found, native.size(bytes), failure)
    return check(status, C.OWS_ERROR_BUDGET)
end

-- Asks for an asset that a short budget may take back, until the handle that this returns is given to `release`.
function World:request_asset(name, priority)
    check(C.ows_asset_request(self:pointer(), native.name(name), native.int(priority or 0), handle, failure))
    return native.from_id(handle[0])
end

-- `states` leads from a layer to "on", "preloaded" or "off". Returns the ticket of the event "switched".
function World:switch_layers(states)
    local list = {}
    for layer, name in pairs(states) do
        local state = native.LAYER_STATES[name] or native.fail("argument", 'A state is "on", "preloaded" or "off".')
        list[#list + 1] = ffi.new("ows_layer_state", self:find_layer(layer), state)
    end
    local array = ffi.new("ows_layer_state[?]", #list, list)
    check(self._C.ows_layer_switch(self:pointer(), array, #list, handle, failure))
    return native.from_id(handle[0])
end

-- Lays a pack or a patch over the world, in the background. Returns the ticket of the event "mounted".
function World:mount(path)
    check(self._C.ows_world_mount(self:pointer(), native.name(path), handle, failure))
    return native.from_id(handle[0])
end

-- Quick-loads a snapshot in place, in the background. Returns the ticket of the event "restored".
function World:restore(path)
    check(self._C.ows_world_restore(self:pointer(), native.name(path), handle, failure))
    return native.from_id(handle[0])
end
