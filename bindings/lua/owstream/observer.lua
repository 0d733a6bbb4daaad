-- Something that wants part of the world. Changes take effect in the next update.
local ffi = require("ffi")
local here = (...):match("^.*%.")
local native, World = require(here .. "native"), require(here .. "world")
local C, check, failure = native.C, native.check, native.error

local Observer = {}
Observer.__index = Observer

local shapes = native.constants("OWS_SHAPE_")
local _, readiness = native.constants("OWS_READINESS_")

local function describe_shape(layer, window)
    local shape, lod_radii = ffi.new("ows_window_shape", layer), window.lod_radii or {}
    if #lod_radii >= C.OWS_MAX_LODS then native.fail("argument", "lod_radii has at most 15 numbers.") end
    for index, radius in ipairs(lod_radii) do shape.lod_radii[index - 1] = radius end
    if window.axis_radii then native.to_triple(shape.axis_radii, window.axis_radii) end
    if window.ground then shape.flags, shape.ground[0], shape.ground[1] = C.OWS_WINDOW_HEIGHT, unpack(window.ground) end
    return shape
end

-- `layers` leads from a layer to false, to a radius, or to a table that describes its window.
local function describe_layers(world, layers, desc)
    local list, shaped = {}, {}
    for name, wanted in pairs(layers) do
        local layer, window = world:find_layer(name), type(wanted) == "table" and wanted or { radius = wanted or 0 }
        native.only(window, "radius required_radius lod_count priority axis_radii lod_radii ground")
        list[#list + 1] = ffi.new("ows_layer_radius", layer, wanted and 0 or C.OWS_LAYER_SKIP, window.radius,
            native.zero_as_none(window.required_radius), native.count(window.lod_count),
            native.int(window.priority or 0))
        if window.axis_radii or window.lod_radii or window.ground then
            shaped[#shaped + 1] = describe_shape(layer, window)
        end
    end
    desc.layers, desc.layer_count = native.keep(ffi.new("ows_layer_radius[?]", #list, list)), #list
    desc.shapes, desc.shape_count = native.keep(ffi.new("ows_window_shape[?]", #shaped, shaped)), #shaped
end

local function describe(world, options)
    native.only(options, "x y z space radius required_radius shape priority lod_count layers listed_only name")
    local desc = native.sized("ows_observer_desc")
    native.to_triple(desc.position, { options.x or 0, options.y or 0, options.z })
    desc.space = world:find_space(options.space)
    desc.radius = options.radius or native.fail("argument", "An observer needs a radius.")
    desc.required_radius = native.zero_as_none(options.required_radius)
    desc.shape = shapes[options.shape or "sphere"] or native.fail("argument", 'A shape is "sphere" or "box".')
    desc.priority, desc.lod_count = native.int(options.priority or 0), native.count(options.lod_count)
    desc.flags = options.listed_only and C.OWS_OBSERVER_LISTED_ONLY or 0
    desc.name = native.name(options.name)
    if options.layers then describe_layers(world, options.layers, desc) end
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

local function raw_info(observer)
    local raw = native.sized("ows_observer_info")
    check(C.ows_observer_get_info(observer.world:pointer(), observer._id, raw, failure))
    return raw
end

-- Returns "pending", "ready", "failed" or "cannot_fit", and the progress from 0 to 1.
function Observer:readiness()
    local raw = raw_info(self)
    return readiness[raw.readiness], raw.progress
end

function Observer:name() return native.text(raw_info(self).name) end

-- Its place, its velocity as given or estimated, and how many required cells it has and lacks.
function Observer:info()
    local raw = raw_info(self)
    local info = { x = raw.position[0], y = raw.position[1], z = raw.position[2] }
    info.velocity = native.from_triple(raw.velocity)
    return native.numbers(raw, "space required_cells missing_cells", info)
end

function Observer:is_ready() return self:readiness() == "ready" end

-- Updates the world, and gives its events to on_event, until this observer is ready. It calls `upload` whenever uploads
-- are waiting, to finish some with set_usable.
function Observer:wait(on_event, timeout_s, upload)
    local give_up_at
    local function wait(pointer, limit_s, why)
        local status = self.world._C.ows_observer_wait(pointer, self._id, limit_s, why)
        if status ~= C.OWS_UPLOAD_FIRST then return status end
        if not upload then native.fail("state", "Uploads are waiting. Give wait an upload function.") end
        -- Each try has the whole time-out, so uploads that never end need one of their own.
        give_up_at = give_up_at or os.time() + limit_s
        if os.time() > give_up_at then native.fail("timeout", "The time was up with uploads still waiting.") end
        upload()
        return C.OWS_POLL_FIRST
    end
    local function is_ready(status) return self.world._callbacks:check(status, C.OWS_POLL_FIRST) end
    self.world:_block(wait, is_ready, on_event, timeout_s)
end

function Observer:remove() check(C.ows_observer_remove(self.world:pointer(), self._id, failure)) end

return Observer
