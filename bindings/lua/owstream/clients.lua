-- The packets that a server's world makes for each client, and that the client's world takes in.
local bit, ffi = require("bit"), require("ffi")
local here = (...):match("^.*%.")
local native, keys, World = require(here .. "native"), require(here .. "keys"), require(here .. "world")
local Observer = require(here .. "observer")
local C, check, failure = native.C, native.check, native.error

local _, change_kinds = native.constants("OWS_CHANGE_")

-- Begins afresh to follow what its client has: of a list of layers, or of all that it wants.
function Observer:subscribe(layers)
    layers = layers or {}
    local desc, numbers = native.sized("ows_subscription_desc"), native.keep(ffi.new("uint32_t[?]", #layers))
    for index, layer in ipairs(layers) do numbers[index - 1] = self.world:find_layer(layer) end
    desc.layers, desc.layer_count = numbers, #layers
    check(C.ows_observer_subscribe(self.world:pointer(), self._id, desc, failure))
end

function Observer:unsubscribe() check(C.ows_observer_subscribe(self.world:pointer(), self._id, nil, failure)) end

local function has(flags, flag) return bit.band(flags, flag) ~= 0 end

local function change_of(raw)
    return {
        kind = change_kinds[raw.kind] or "unknown",
        key = keys.from_c(raw.key),
        entity = raw.entity ~= 0 and native.from_id(raw.entity) or nil,
        absent = has(raw.flags, C.OWS_CHANGED_TO_ABSENT),
        only_tiles = has(raw.flags, C.OWS_CHANGED_TILES),
        destroyed = has(raw.flags, C.OWS_CHANGED_TO_DESTROYED),
    }
end

-- Takes the news for its client, the nearest first if not all fits. Send the packet's `data`, unless that is empty.
function Observer:poll(max_bytes)
    local raw = native.sized("ows_packet")
    check(C.ows_observer_poll(self.world:pointer(), self._id, native.whole(max_bytes, 0, 2 ^ 53), raw, failure))
    local packet = { data = native.bytes(raw.data, raw.size), changes = {}, moves = {} }
    packet.more = has(raw.flags, C.OWS_PACKET_MORE)
    for index = 1, raw.change_count do packet.changes[index] = change_of(raw.changes[index - 1]) end
    for index = 0, raw.move_count - 1 do
        packet.moves[native.from_id(raw.moves[index].entity)] = native.from_triple(raw.moves[index].position)
    end
    return packet
end

-- On a client: takes in the `data` of each packet in turn, and the first before an observer is added.
function World:receive(data)
    local bytes, size = native.data(data)
    check(C.ows_world_receive(self:pointer(), bytes, size, failure))
end
