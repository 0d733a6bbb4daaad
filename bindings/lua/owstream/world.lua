-- Opening, updating and closing a world. Events are polled: LuaJIT cannot be called from the library's threads.
local ffi = require("ffi")
local here = (...):match("^.*%.")
local native, events = require(here .. "native"), require(here .. "events")
local C, check, failure = native.C, native.check, native.error

local World = {}
World.__index = World

local OPTIONS = "path patches save snapshot budget_bytes total_limit_bytes write_headroom_bytes index_cache_bytes "
    .. "hysteresis_cells hysteresis_s commit_interval_s lookahead_s workers seed http read_only salvage"

local function describe_http(options)
    native.only(options, "headers cache cache_bytes ca_file timeout_s")
    local http = native.keep(native.sized("ows_http_desc"))
    http.headers, http.header_count = native.names(options.headers)
    http.cache, http.ca_file = native.name(options.cache), native.name(options.ca_file)
    http.cache_bytes, http.timeout_s = native.size(options.cache_bytes), options.timeout_s or 0
    return http
end

local function describe(options)
    local desc = native.sized("ows_world_desc")
    desc.patches, desc.patch_count = native.names(options.patches)
    desc.seed = native.to_id(options.seed or 0)
    desc.save_flags = (options.read_only and C.OWS_SAVE_READ_ONLY or 0) + (options.salvage and C.OWS_SAVE_SALVAGE or 0)
    desc.http = options.http and describe_http(options.http)
    for name in ("path save snapshot"):gmatch("%S+") do desc[name] = native.name(options[name]) end
    for name in OPTIONS:gmatch("%S+_bytes") do desc[name] = native.size(options[name]) end
    for name in ("hysteresis_cells hysteresis_s commit_interval_s lookahead_s workers"):gmatch("%S+") do
        desc[name] = native.zero_as_none(options[name])
    end
    return desc
end

-- A world that nobody closes still saves, when it is collected or at exit. This is a userdata, and not ffi.gc, because
-- at exit LuaJIT unloads libraries before it runs those.
local function guard(cell)
    local proxy = newproxy(true)
    getmetatable(proxy).__gc = function()
        if cell[0] == nil then return end
        local status, unheard, count = C.OWS_POLL_FIRST, ffi.new("ows_event"), ffi.new("uint32_t[1]")
        local why = ffi.new("ows_error")
        while status == C.OWS_POLL_FIRST do
            while C.ows_world_poll(cell[0], unheard, 1, count, nil) == C.OWS_OK and count[0] > 0 do end
            status = C.ows_world_close(cell[0], native.TIMEOUT_S, why)
        end
        if status ~= C.OWS_OK then
            io.stderr:write("owstream: a world that was never closed may not be saved. ", ffi.string(why.message), "\n")
            C.ows_world_abandon(cell[0], nil, nil, nil)
        end
        cell[0] = nil
    end
    return proxy
end

-- Takes a path or a URL, or a table of options.
function World.open(options)
    options = native.only(type(options) == "string" and { path = options } or options or {}, OPTIONS)
    local cell = ffi.new("ows_world *[1]")
    check(C.ows_world_open(describe(options), cell, failure))
    return setmetatable({ _cell = cell, _guard = guard(cell), _loans = 0, _runs_jobs = options.workers == 0 }, World)
end

function World:is_closed() return self._cell[0] == nil end

-- The ows_world, for the functions of owstream.C.
function World:pointer()
    if self:is_closed() then native.fail("state", "The world is closed.") end
    return native.keep(self)._cell[0]
end

-- Call it once a frame with your clock, and then take the events.
function World:update(time_s)
    self._loans = self._loans + 1
    if self._runs_jobs then check(C.ows_world_run_jobs(self:pointer(), 0, nil, failure)) end
    check(C.ows_world_update(self:pointer(), time_s, failure))
end

local polled, polled_count = ffi.new("ows_event"), ffi.new("uint32_t[1]")

-- The most urgent event, or nil.
function World:poll()
    check(C.ows_world_poll(self:pointer(), polled, 1, polled_count, failure))
    return polled_count[0] > 0 and events.from_c(self, polled) or nil
end

-- For a `for` loop. Break out when your frame has no time left: the others wait.
function World:events() return World.poll, self end

-- Makes a call that stops whenever there are events to poll, until it is through. Each try has the whole time-out.
function World:_block(call, on_event, timeout_s)
    repeat
        for event in self:events() do
            if on_event then on_event(event) end
        end
        self._loans = self._loans + 1
    until check(call(self:pointer(), timeout_s or native.TIMEOUT_S, failure), C.OWS_POLL_FIRST)
end

-- Gives the last evicts to on_event, and saves. If it raises, the world is still open.
function World:close(on_event, timeout_s)
    if self:is_closed() then return end
    self:_block(C.ows_world_close, on_event, timeout_s)
    self._cell[0] = nil
end

-- Frees the world without saving what has not been committed.
function World:abandon()
    if self:is_closed() then return end
    check(C.ows_world_abandon(self:pointer(), nil, nil, failure))
    self._cell[0], self._loans = nil, self._loans + 1
end

function World:set_budget(bytes) check(C.ows_world_set_budget(self:pointer(), native.size(bytes), failure)) end

-- Records the game for `owstream replay`.
function World:start_recording(path)
    check(C.ows_world_set_recording(self:pointer(), native.name(path or ""), failure))
end

function World:stop_recording() check(C.ows_world_set_recording(self:pointer(), nil, failure)) end

-- Writes down what happens, for `owstream report`.
function World:start_trace(path) check(C.ows_world_set_trace(self:pointer(), native.name(path or ""), failure)) end

function World:stop_trace() check(C.ows_world_set_trace(self:pointer(), nil, failure)) end

-- The fields of ows_stats, as Lua numbers.
function World:stats()
    local raw = native.sized("ows_stats")
    check(C.ows_world_get_stats(self:pointer(), raw, failure))
    return setmetatable({}, { __index = function(_, name) return tonumber(raw[name]) end })
end

return World
