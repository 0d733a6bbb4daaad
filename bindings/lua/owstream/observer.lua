-- Something that wants part of the world. Changes take effect in the next update.
local ffi = require("ffi")
local here = (...):match("^.*%.")
local native, World = require(here .. "native"), require(here .. "world")
local C, check, failure = native.C, native.check, native.error

local Observer = {}
Observer.__index = Observer

local shapes = native.constants("OWS_SHAPE_")
local _, readiness = native.constants("OWS_READINESS_")

-- `layers` leads from a layer to false, to a radius, or to a table of radius, required_radius and lod_count.
local function describe_layers(world, layers)
    local list = {}
    for layer, wanted in pairs(layers) do
        local radii = type(wanted) == "table" and wanted or { radius = wanted or 0 }
        native.only(radii, "radius required_radius lod_count")
        list[#list + 1] = ffi.new("ows_layer_radius", world:find_layer(layer), wanted and 0 or C.OWS_LAYER_SKIP,
            radii.radius, native.zero_as_none(radii.required_radius), native.count(radii.lod_count))
    end
    return native.keep(ffi.new("ows_layer_radius[?]", #list, list)), #list
end

local function describe(world, options)
    native.only(options, "x y z space radius required_radius shape priority lod_count layers")
    local desc = native.sized("ows_observer_desc")
    native.to_triple(desc.position, { options.x or 0, options.y or 0, options.z })
    desc.space = world:find_space(options.space)
    desc.radius = options.radius or native.fail("argument", "An observer needs a radius.")
    desc.required_radius = native.zero_as_none(options.required_radius)
    desc.shape = shapes[options.shape or "sphere"] or native.fail("argument", 'A shape is "sphere" or "box".')
    desc.priority, desc.lod_count = native.int(options.priority or 0), native.count(options.lod_count)
    if options.layers then desc.layers, desc.layer_count = describe_layers(world, options.layers) end
    return desc
end

function World:add_observer(options)
    local id = ffi.new("ows_observer[1]")
    check(C.ows_observer_add(self:pointer(), describe(self, options), id, failure))
    return setmetatable({ world = self, _id = id[0], id = native.from_id(id[0]) }, Observer)
end

-- Replaces its whole description.
function Observer:set(options)
    check(C.ows_observer_set(self.world:pointer(), self._id, describe(self.world, options), failure))
end

function Observer:move(x, y, z) check(C.ows_observer_move(self.world:pointer(), self._id, x, y, z or 0, failure)) end

-- Puts it in any space, with no motion implied.
function Observer:teleport(x, y, z, space)
    check(C.ows_observer_teleport(self.world:pointer(), self._id, self.world:find_space(space), x, y, z or 0, failure))
end

-- With nothing, as at first, the velocity is estimated from the moves.
function Observer:set_velocity(x, y, z)
    local velocity = x and ffi.new("double[3]", x, y, z or 0)
    check(C.ows_observer_set_velocity(self.world:pointer(), self._id, velocity, failure))
end

-- Tells the path ahead, in place of any earlier one.
function Observer:set_route(waypoints)
    local array = ffi.new("ows_waypoint[?]", #waypoints)
    for index = 1, #waypoints do
        local raw, point = array[index - 1], native.only(waypoints[index], "x y z space time_s teleport")
        native.to_triple(raw.position, { point.x, point.y, point.z })
        raw.space, raw.time_s = self.world:find_space(point.space), point.time_s or 0
        raw.flags = point.teleport and C.OWS_WAYPOINT_TELEPORT or 0
    end
    check(C.ows_observer_set_route(self.world:pointer(), self._id, array, #waypoints, failure))
end

-- Makes what a camera sees load first: a list of six times a, b, c, d, with normals inwards. Or nil.
function Observer:set_view(planes)
    if planes and #planes ~= 24 then native.fail("argument", "A view is 24 numbers.") end
    check(C.ows_observer_set_view(self.world:pointer(), self._id, planes and ffi.new("double[24]", planes), failure))
end

-- Returns "pending", "ready", "failed" or "cannot_fit", and the progress from 0 to 1.
function Observer:readiness()
    local raw = native.sized("ows_observer_info")
    check(C.ows_observer_get_info(self.world:pointer(), self._id, raw, failure))
    return readiness[raw.readiness], raw.progress
end

function Observer:is_ready() return self:readiness() == "ready" end

-- Updates the world, and gives its events to on_event, until this observer is ready.
function Observer:wait(on_event, timeout_s)
    local function wait(pointer, ...) return C.ows_observer_wait(pointer, self._id, ...) end
    self.world:_block(wait, on_event, timeout_s)
end

function Observer:remove() check(C.ows_observer_remove(self.world:pointer(), self._id, failure)) end
