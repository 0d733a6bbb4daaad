-- What the cases share.
local owstream = require("owstream")

local function show(value)
    if type(value) ~= "table" then return type(value) == "string" and ("%q"):format(value) or tostring(value) end
    local fields = {}
    for name, field in pairs(value) do fields[#fields + 1] = name .. "=" .. show(field) end
    table.sort(fields)
    return "{" .. table.concat(fields, " ") .. "}"
end

local function same(found, wanted)
    if show(found) ~= show(wanted) then error(("Found %s, wanted %s."):format(show(found), show(wanted)), 2) end
end

local function refused(status, call, ...)
    local _, problem = pcall(call, ...)
    if type(problem) ~= "table" or problem.status ~= status then error("Not " .. status .. ": " .. show(problem), 2) end
    return tostring(problem)
end

-- With no threads, no hysteresis and no reading ahead, a world does the same each time.
local function open(path, save, snapshot)
    return owstream.open({
        path = path, save = save, snapshot = snapshot,
        workers = 0, hysteresis_cells = 0, hysteresis_s = 0, lookahead_s = 0,
    })
end

local function settle(world, on_event)
    for _ = 1, 8 do
        world:update(0)
        for event in world:events() do
            if on_event then on_event(event) end
        end
    end
end

return { same = same, refused = refused, open = open, settle = settle }
