-- Several servers on one world. `what` is the key of a zone, or the name of a record.
local here = (...):match("^.*%.")
local native, keys, World = require(here .. "native"), require(here .. "keys"), require(here .. "world")
local C, check, failure = native.C, native.check, native.error

local wishes = native.constants("OWS_WISH_")
local _, states = native.constants("OWS_LEASE_")

local function zone_or_record(what)
    if type(what) == "string" then return nil, native.name(what) end
    return keys.to_c(what), nil
end

-- `wish` is "auto", "pin" or "refuse". The events "lease_begin" and "lease_end" tell what comes of it.
function World:set_lease(what, wish)
    if not wishes[wish] then native.fail("argument", 'A wish is "auto", "pin" or "refuse".') end
    local zone, record = zone_or_record(what)
    check(C.ows_lease_set(self:pointer(), zone, record, wishes[wish], failure))
end

-- Gives its `state`, and the `server_name` of its `holder`.
function World:lease_info(what)
    local raw, zone, record = native.sized("ows_lease_info"), zone_or_record(what)
    check(C.ows_lease_get_info(self:pointer(), zone, record, raw, failure))
    return { state = states[raw.state] or "unknown", holder = native.text(raw.holder) }
end
