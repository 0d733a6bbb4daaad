-- Lua functions that the library calls, which it may do only on the thread that is calling it.
local ffi = require("ffi")
local native = require((...):match("^.*%.") .. "native")

local Callbacks = {}
Callbacks.__index = Callbacks

-- LuaJIT aborts if compiled code calls C and C calls back. These are the functions of C, always called by the
-- interpreter.
local function interpret(functions, name)
    local target = native.C[name]
    functions[name] = function(...) return (target(...)) end
    return functions[name]
end
jit.off(interpret, true)
local interpreted = setmetatable({}, { __index = interpret })

-- `C` is for each call that may run one of these callbacks.
function Callbacks.new() return setmetatable({ C = native.C }, Callbacks) end

-- Makes a C function that gives `body` its arguments but `user`. An error cannot pass through the library, so the first
-- is kept for `check`, and the function returns 1, which stops work that reports progress.
function Callbacks:wrap(ctype, body, may_call)
    self.C = interpreted
    self[#self + 1] = ffi.cast(ctype, function(_, ...)
        local was_inside = self.is_inside
        self.is_inside = not may_call
        local ok, problem = native.nested(body, ...)
        self.is_inside = was_inside
        if not ok then self.failure = self.failure or { problem } end
        return ok and 0 or 1
    end)
    return self[#self]
end

-- An ows_progress_fn, or nil.
function Callbacks:progress(on_progress)
    return on_progress and self:wrap("ows_progress_fn", function(done, total)
        on_progress(tonumber(done), tonumber(total))
    end)
end

-- LuaJIT has room for only so many.
function Callbacks:free()
    while #self > 0 do table.remove(self):free() end
end

-- As native.check, but a callback's error comes first.
function Callbacks:check(status, expected)
    local failure = self.failure
    if not failure then return native.check(status, expected) end
    self.failure = nil
    native.check(native.C.OWS_OK)
    error(failure[1], 0)
end

-- For a call whose result must not be lost. After a success, a callback's error waits for the next check.
function Callbacks:explain(status)
    if status < 0 then self:check(status) end
    native.check(status)
end

-- Ends the one call that these were made for.
function Callbacks:finish(status, expected)
    self:free()
    return self:check(status, expected)
end

return Callbacks
