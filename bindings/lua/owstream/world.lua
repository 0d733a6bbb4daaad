-- Opening, updating and closing a world. Events are polled: LuaJIT cannot be called from the library's threads.
local ffi = require("ffi")
local here = (...):match("^.*%.")
local native, events = require(here .. "native"), require(here .. "events")
local keys, Callbacks = require(here .. "keys"), require(here .. "callbacks")
local C, check, failure = native.C, native.check, native.error

local World = {}
World.__index = World

local OPTIONS = "path patches save snapshot budget_bytes total_limit_bytes write_headroom_bytes index_cache_bytes "
    .. "hysteresis_cells hysteresis_s commit_interval_s lookahead_s workers seed http read_only salvage "
    .. "without_base on_marked on_log on_progress zone_size server_name lease_s"
local ON_MARKED = ffi.typeof("void (*)(void *, ows_world *, const ows_key *, uint32_t)")
local ON_LOG = ffi.typeof("void (*)(void *, uint32_t, const char *)")
local _, log_levels = native.constants("OWS_LOG_")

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
    desc.pack_flags = options.without_base and C.OWS_OPEN_WITHOUT_BASE or 0
    desc.http = options.http and describe_http(options.http)
    if options.zone_size then native.to_triple(desc.zone_size, options.zone_size) end
    desc.lease_s = options.lease_s or 0
    for name in ("path save snapshot server_name"):gmatch("%S+") do desc[name] = native.name(options[name]) end
    for name in OPTIONS:gmatch("%S+_bytes") do desc[name] = native.size(options[name]) end
    for name in ("hysteresis_cells hysteresis_s commit_interval_s lookahead_s workers"):gmatch("%S+") do
        desc[name] = native.zero_as_none(options[name])
    end
    return desc
end

local function plug_in(desc, options, callbacks)
    local on_marked, on_log = options.on_marked, options.on_log
    desc.on_progress = callbacks:progress(options.on_progress)
    desc.on_log = on_log and callbacks:wrap(ON_LOG, function(level, text)
        on_log(log_levels[level], ffi.string(text))
    end)
    desc.on_marked = on_marked and callbacks:wrap(ON_MARKED, function(_, marked, count)
        local list = {}
        for index = 1, count do list[index] = keys.from_c(marked[index - 1]) end
        on_marked(list)
    end, true)
end

-- A world that nobody closes still saves, when it is collected or at exit. This is a userdata, and not ffi.gc, because
-- at exit LuaJIT unloads libraries before it runs those.
local function guard(cell, callbacks)
    local proxy = newproxy(true)
    getmetatable(proxy).__gc = function()
        if cell[0] == nil then return end
        local status, unheard, count = C.OWS_POLL_FIRST, ffi.new("ows_event"), ffi.new("uint32_t[1]")
        local why = ffi.new("ows_error")
        while status == C.OWS_POLL_FIRST do
            while callbacks.C.ows_world_poll(cell[0], unheard, 1, count, nil) == C.OWS_OK and count[0] > 0 do end
            status = callbacks.C.ows_world_close(cell[0], native.TIMEOUT_S, why)
        end
        if status ~= C.OWS_OK then
            io.stderr:write("owstream: a world that was never closed may not be saved. ", ffi.string(why.message), "\n")
            callbacks.C.ows_world_abandon(cell[0], nil, nil, nil)
        end
        cell[0] = nil
        callbacks:free()
    end
    return proxy
end

-- Takes a path or a URL, or a table of options.
function World.open(options)
    options = native.only(type(options) == "string" and { path = options } or options or {}, OPTIONS)
    local cell, desc, callbacks = ffi.new("ows_world *[1]"), describe(options), Callbacks.new()
    plug_in(desc, options, callbacks)
    local status = callbacks.C.ows_world_open(desc, cell, failure)
    if status ~= C.OWS_OK then callbacks:free() end
    callbacks:explain(status)
    local world = { _cell = cell, _callbacks = callbacks, _C = callbacks.C, _guard = guard(cell, callbacks) }
    world._loans, world._runs_jobs = 0, options.workers == 0
    return setmetatable(world, World)
end

function World:is_closed() return self._cell[0] == nil end

-- The ows_world, for the functions of owstream.C.
function World:pointer()
    if self:is_closed() then native.fail("state", "The world is closed.") end
    if self._callbacks.is_inside then native.fail("state", "Of the callbacks, only on_marked may call the world.") end
    return native.keep(self)._cell[0]
end

-- Wraps the progress function of one call, or nil, so that it cannot call this world.
function World:_keeping_out(on_progress)
    return on_progress and function(done, total)
        self._callbacks.is_inside = true
        local ok, problem = pcall(on_progress, done, total)
        self._callbacks.is_inside = false
        if not ok then error(problem, 0) end
    end
end

-- Call it once a frame with your clock, and then take the events.
function World:update(time_s)
    self._loans = self._loans + 1
    if self._runs_jobs then check(self._C.ows_world_run_jobs(self:pointer(), 0, nil, failure)) end
    self._callbacks:check(self._C.ows_world_update(self:pointer(), time_s, failure))
end

local polled, polled_count = ffi.new("ows_event"), ffi.new("uint32_t[1]")

-- The most urgent event, or nil.
function World:poll()
    check(self._C.ows_world_poll(self:pointer(), polled, 1, polled_count, failure))
    return polled_count[0] > 0 and events.from_c(self, polled) or nil
end

-- For a `for` loop. Break out when your frame has no time left: the others wait.
function World:events() return World.poll, self end

-- Makes a call that stops whenever there are events to poll, until it is through. Each try has the whole time-out.
function World:_block(call, is_through, on_event, timeout_s)
    repeat
        for event in self:events() do
            if on_event then on_event(event) end
        end
        self._loans = self._loans + 1
        local status = call(self:pointer(), timeout_s or native.TIMEOUT_S, failure)
    until is_through(status)
end

-- Gives the last evicts to on_event, and saves. If it cannot, it raises and the world is still open.
function World:close(on_event, timeout_s)
    if self:is_closed() then return end
    local function is_closed(status)
        if status ~= C.OWS_POLL_FIRST then self._callbacks:explain(status) end
        return status == C.OWS_OK
    end
    self:_block(self._C.ows_world_close, is_closed, on_event, timeout_s)
    self._cell[0] = nil
    self._callbacks:finish(C.OWS_OK)
end

-- Frees the world without saving what has not been committed.
function World:abandon()
    if self:is_closed() then return end
    check(self._C.ows_world_abandon(self:pointer(), nil, nil, failure))
    self._cell[0], self._loans = nil, self._loans + 1
    self._callbacks:free()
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
