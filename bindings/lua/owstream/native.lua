-- Loads the library, and holds what every call into it needs.
local ffi = require("ffi")
local declarations = require((...):match("^.*%.") .. "declarations")
ffi.cdef(declarations)

-- In a LÖVE game's folder, or beside that folder, its .love file or its program.
local function find_near_game()
    local files = rawget(_G, "love") and love.filesystem
    if not files then return nil end
    local name = ({ Windows = "owstream.dll", OSX = "libowstream.dylib" })[ffi.os] or "libowstream.so"
    for _, folder in ipairs({ files.getSource(), files.getSourceBaseDirectory() }) do
        local file = io.open(folder .. "/" .. name, "rb")
        if file then return file:close() and folder .. "/" .. name end
    end
end

local function load_library()
    local named = os.getenv("OWSTREAM_LIBRARY")
    local found = named or find_near_game() or package.searchpath("libowstream", package.cpath) or "owstream"
    local loaded, library = pcall(ffi.load, found)
    if loaded then return library end
    error("owstream's shared library did not load. Install it, or set OWSTREAM_LIBRARY to its path. " .. library, 0)
end

local C = load_library()
local native = { C = C, error = ffi.new("ows_error"), TIMEOUT_S = 30 }

-- The constants with a prefix: a table from lower-case name to value, and one from value to name.
function native.constants(prefix)
    local values, names = {}, {}
    for name in declarations:gmatch("%f[%w_]" .. prefix .. "([%w_]+) =") do
        values[name:lower()], names[C[prefix .. name]] = C[prefix .. name], name:lower()
    end
    return values, names
end

-- Other constants share their prefix.
native.LAYER_STATES = { on = C.OWS_LAYER_ON, preloaded = C.OWS_LAYER_PRELOADED, off = C.OWS_LAYER_OFF }

function native.text(pointer) return pointer ~= nil and ffi.string(pointer) or "" end

function native.bytes(pointer, size) return pointer ~= nil and ffi.string(pointer, size) or "" end

-- Copies the fields that are the words of `names` into a table, as Lua numbers.
function native.numbers(raw, names, into)
    for name in names:gmatch("%S+") do into[name] = tonumber(raw[name]) end
    return into
end

-- Errors ------------------------------------------------------------------------------------------

local Error = { __tostring = function(self) return "owstream: " .. self.message end }
local _, status_names = native.constants("OWS_ERROR_")
status_names[C.OWS_OK] = "ok"

function native.status_name(status) return status_names[status] or "unknown" end

function native.fail(status, message) error(setmetatable({ status = status, message = message }, Error)) end

-- The collector does not see a pointer in a C struct. What is kept here lives until the call's status is checked.
local kept, kept_count = {}, 0

function native.keep(value)
    kept_count = kept_count + 1
    kept[kept_count] = value
    return value
end

-- As pcall, for a callback: the calls that it makes must not let go of what the call round it is keeping.
function native.nested(body, ...)
    local outer, outer_count = kept, kept_count
    kept, kept_count = {}, 0
    local ok, problem = pcall(body, ...)
    kept, kept_count = outer, outer_count
    return ok, problem
end

-- Raises unless the status is a success, or the one that is `expected`. Returns whether it is not that one.
function native.check(status, expected)
    for index = 1, kept_count do kept[index] = nil end
    kept_count = 0
    if status == C.OWS_OK or status == C.OWS_STARTED then return true end
    if status == expected then return false end
    native.fail(native.status_name(status), ffi.string(native.error.message))
end

-- Arguments ---------------------------------------------------------------------------------------

-- The FFI would wrap or cut a number that does not fit, and say nothing.
function native.whole(value, low, high)
    if type(value) == "number" and value % 1 == 0 and value >= low and value <= high then return value end
    native.fail("argument", ("%s is not a whole number from %.0f to %.0f."):format(tostring(value), low, high))
end

function native.int(value) return native.whole(value, -2 ^ 31, 2 ^ 31 - 1) end

function native.count(value) return native.whole(value or 0, 0, 2 ^ 32 - 1) end

function native.size(value) return native.whole(value or 0, 0, 2 ^ 53) end

-- Here nil asks for the default and 0 means zero. In C those are 0 and OWS_NONE.
function native.zero_as_none(value) return value == 0 and C.OWS_NONE or value or 0 end

function native.name(text)
    if text ~= nil and (type(text) ~= "string" or text:find("\0", 1, true)) then
        native.fail("argument", "A name or a path must be a string with no null character.")
    end
    return native.keep(text)
end

-- Returns the array and its length.
function native.names(texts)
    if not texts then return nil, 0 end
    if type(texts) ~= "table" then native.fail("argument", "A list of strings is needed.") end
    local array = native.keep(ffi.new("const char *[?]", #texts))
    for index, text in ipairs(texts) do array[index - 1] = native.name(text) end
    return array, #texts
end

-- Returns the bytes and their number.
function native.data(bytes)
    if bytes ~= nil and type(bytes) ~= "string" then native.fail("argument", "Data must be a string.") end
    return native.keep(bytes), bytes and #bytes or 0
end

-- Refuses a field that is not among the words of `known`: it is probably misspelt.
function native.only(fields, known)
    for name in pairs(fields) do
        if not (" " .. known .. " "):find(" " .. tostring(name) .. " ", 1, true) then
            native.fail("argument", ("There is no option '%s'. There are: %s."):format(tostring(name), known))
        end
    end
    return fields
end

-- A struct that starts with its size.
function native.sized(struct) return ffi.new(struct, ffi.sizeof(struct)) end

function native.to_triple(array, list)
    array[0], array[1], array[2] = list[1], list[2], list[3] or 0
    return array
end

function native.from_triple(array) return { array[0], array[1], array[2] } end

-- A 64-bit number cannot be the key of a table, so ids and handles are strings of digits.
function native.from_id(id) return tostring(id):sub(1, -4) end

function native.to_id(text)
    local digits, id = type(text) == "number" and ("%.0f"):format(native.size(text)) or text, 0ULL
    if type(digits) ~= "string" or not digits:find("^%d+$") or #digits > 20
        or (#digits == 20 and digits > "18446744073709551615") then
        native.fail("argument", tostring(text) .. " is not an id.")
    end
    for index = 1, #digits do id = id * 10 + (digits:byte(index) - 48) end
    return id
end

return native
