-- The Lua functions that the library calls. Runs the function that the first argument names, with the others.
local owstream = require("owstream")
local checks = require("checks")
local same, refused, open, settle = checks.same, checks.refused, checks.open, checks.settle
local cases = {}

local HOME, BUG = { x = 0, y = 0 }, {}

local function strike() error(BUG) end

local function struck(call, ...)
    local ok, problem = pcall(call, ...)
    if ok or problem ~= BUG then error("Not the callback's error: " .. tostring(problem), 2) end
end

local function open_marking(path, make_data, on_log)
    local world
    local function on_marked(marked)
        for _, key in ipairs(marked) do world:write({ key = key, data = make_data() }) end
    end
    world = owstream.open({
        path = path, save = "game.save", commit_interval_s = 0, on_marked = on_marked, on_log = on_log,
    })
    world:add_observer({ x = 5, y = 5, radius = 1 }):wait()
    return world
end

function cases.test_callbacks_may_come_in_a_loop_that_has_been_compiled(path)
    local lines, asked = {}, 0
    local world = open_marking(path, function()
        asked = asked + 1
        return "edited"
    end, function(level, text) lines[#lines + 1] = level .. " " .. text end)
    -- Nothing calls back in the first frames, so LuaJIT cannot have learnt that a call may.
    for frame = 1, 6000 do
        if frame == 5000 then world:mark(HOME) end
        if frame == 5001 then world:mount("none.ows") end
        world:update(frame / 60)
        while world:poll() do end
    end
    world:add_observer({ x = 5, y = 5, radius = 1 }):wait()
    same({ asked, world:peek(HOME) }, { 1, "edited" })
    world:close()
    assert(lines[1]:find("^info .*île%.ows") and table.concat(lines, "\n"):find("\nerror [^\n]*none%.ows"))
end

function cases.test_an_error_in_on_marked_reaches_the_caller_and_the_world_stays_open(path)
    local make_data = strike
    local world = open_marking(path, function() return make_data() end)
    world:mark(HOME)
    struck(settle, world)
    struck(world.flush, world)
    struck(world.close, world)
    make_data = function() return collectgarbage() and "mended" end
    world:snapshot("quick.save")
    world:close()
    same(open(path, "quick.save"):read_chunk(HOME), "mended")
end

function cases.test_an_error_in_the_log_waits_for_update_or_close(path)
    local world = owstream.open({ path = path, on_log = strike })
    struck(world.update, world, 0)
    world:update(0)
    struck(world.close, world)
    assert(world:is_closed())

    world = owstream.open({ path = path, on_log = function() return world:is_closed() or world:stats() end })
    refused("state", world.close, world)
end

function cases.test_an_error_in_on_progress_stops_the_work(path)
    local world, newer = open(path, "game.save"), open(path:match("^.*/") .. "next.ows")
    world:write({ key = HOME, data = "crater" })
    world:snapshot("quick.save")
    struck(world.verify, world, strike)
    refused("state", world.verify, world, function() world:close() end)
    struck(world.diff, world, newer, "never.ows", { on_progress = strike })
    world:close()
    struck(owstream.save_file.verify, "game.save", { on_progress = strike })
    struck(owstream.open, { path = path, save = "other.save", snapshot = "quick.save", on_progress = strike })
    struck(owstream.write_pack, "never.ows", { on_progress = strike }, function(pack)
        pack:add_layer("ground", { 1, 1 })
        pack:add_chunk(HOME, "sand")
    end)
    struck(owstream.write_pack, "never.ows", {}, strike)
    assert(not io.open("never.ows"))
end

-- LuaJIT has room for about a thousand callbacks at a time.
function cases.test_callbacks_are_given_back()
    local lines = 0
    for _ = 1, 1100 do owstream.open({ workers = 0, on_log = function() lines = lines + 1 end }):close() end
    same(lines, 2200)
end

function cases.leave_marked(path) open_marking(path, function() return "at exit" end):mark(HOME) end

cases[arg[1]](unpack(arg, 2))
