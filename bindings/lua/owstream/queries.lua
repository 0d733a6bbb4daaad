-- What lies in a volume: a table of `min` and `max`, of `center` and `radius`, or of `planes`.
local ffi = require("ffi")
local here = (...):match("^.*%.")
local native, keys, World = require(here .. "native"), require(here .. "keys"), require(here .. "world")
local C = native.C

local queries = {}
local orders = native.constants("OWS_ORDER_")

local function describe(world, query)
    native.only(query, "min max center radius planes space layers order unsliced_min unsliced_max hidden_too")
    local desc, layers = native.sized("ows_query_desc"), query.layers or {}
    if query.min and query.max then
        desc.volume = C.OWS_VOLUME_BOX
        native.to_triple(desc.min, query.min)
        native.to_triple(desc.max, query.max)
    elseif query.center and query.radius then
        desc.volume, desc.radius = C.OWS_VOLUME_SPHERE, query.radius
        native.to_triple(desc.center, query.center)
    elseif query.planes and #query.planes == 24 then
        desc.volume, desc.planes = C.OWS_VOLUME_FRUSTUM, query.planes
    else
        native.fail("argument", "A query needs min and max, center and radius, or planes of 24 numbers.")
    end
    desc.space = world:find_space(query.space)
    desc.order = orders[query.order or "any"] or native.fail("argument", "There is no such order.")
    desc.flags = query.hidden_too and C.OWS_QUERY_HIDDEN_TOO or 0
    desc.unsliced_min, desc.unsliced_max = query.unsliced_min or 0, query.unsliced_max or 0
    local numbers = native.keep(ffi.new("uint32_t[?]", #layers))
    for index, layer in ipairs(layers) do numbers[index - 1] = world:find_layer(layer) end
    desc.layers, desc.layer_count = numbers, #layers
    return desc
end

local function asker(name, array_type, convert)
    local count, capacity, found = ffi.new("uint32_t[1]"), 0, nil
    return function(self, query)
        while true do
            native.check(C[name](self:pointer(), describe(self, query), found, capacity, count, native.error))
            if count[0] <= capacity then break end
            capacity, found = 2 * count[0], ffi.new(array_type, 2 * count[0])
        end
        local list = {}
        for index = 1, count[0] do list[index] = convert(found[index - 1]) end
        return list
    end
end

-- Lists of the keys of resident chunks, and of the ids of active entities.
World.query_chunks = asker("ows_query_chunks", "ows_key[?]", keys.from_c)
World.query_entities = asker("ows_query_entities", "uint64_t[?]", native.from_id)

-- The planes of a view or a query, from a list of the 16 numbers of a view-projection matrix. By default its
-- translation is at 13, 14 and 15. With `transposed` it is at 4, 8 and 12, as in LÖVE's Transform:getMatrix.
function queries.planes_from_matrix(matrix, options)
    options = native.only(options or {}, "origin zero_to_one reversed_depth transposed")
    if #matrix ~= 16 then native.fail("argument", "A matrix is 16 numbers.") end
    local flags = (options.zero_to_one and C.OWS_MATRIX_ZERO_TO_ONE or 0)
        + (options.reversed_depth and C.OWS_MATRIX_REVERSED_DEPTH or 0)
        + (options.transposed and C.OWS_MATRIX_TRANSPOSED or 0)
    local origin = native.to_triple(ffi.new("double[3]"), options.origin or { 0, 0 })
    local planes, list = ffi.new("double[24]"), {}
    native.check(C.ows_frustum_from_matrix_double(ffi.new("double[16]", matrix), flags, origin, planes, native.error))
    for index = 1, 24 do list[index] = planes[index - 1] end
    return list
end

return queries
