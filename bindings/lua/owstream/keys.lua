-- Keys are tables of x, y, z, layer, space and lod. Equal keys are the same table, so they can index your own.
local ffi = require("ffi")
local native = require((...):match("^.*%.") .. "native")

local keys = {}
local known = setmetatable({}, { __mode = "v" })
local Key = {
    __tostring = function(key)
        local form = "(%d, %d, %d) in layer %d, space %d, level %d"
        return form:format(key.x, key.y, key.z, key.layer, key.space, key.lod)
    end,
}

local function find(x, y, z, layer, space, lod)
    local name = ("%d %d %d %d %d %d"):format(x, y, z, layer, space, lod)
    local key = known[name] or setmetatable({ x = x, y = y, z = z, layer = layer, space = space, lod = lod }, Key)
    known[name] = key
    return key
end

function keys.from_c(raw) return find(raw.x, raw.y, raw.z, raw.layer, raw.space, raw.lod) end

function keys.to_c(key)
    local int, whole = native.int, native.whole
    return ffi.new("ows_key", int(key.x), int(key.y), int(key.z or 0), whole(key.space or 0, 0, 65535),
        whole(key.layer or 0, 0, 255), whole(key.lod or 0, 0, 255))
end

function keys.make(x, y, z, layer, space, lod)
    return keys.from_c(keys.to_c({ x = x, y = y, z = z, layer = layer, space = space, lod = lod }))
end

return keys
