-- Runs the function that the first argument names, with the others.
local owstream = require("owstream")
local checks = require("checks")
local same, refused, open, settle = checks.same, checks.refused, checks.open, checks.settle
local cases = {}

function cases.walk(path)
    local held = {}
    local function keep(event)
        collectgarbage("step", 20)
        if event.key.layer ~= 0 then return end
        if event.kind == "evict" then held[event.key] = assert(held[event.key]) and nil end
        if event.kind == "load" then held[event.key] = assert(not held[event.key]) and event.data end
    end
    local function report()
        for key, data in pairs(held) do
            io.write(key.x, ",", key.y, ",", data:gsub(".", function(c) return ("%02x"):format(c:byte()) end) .. " ")
        end
        print()
    end
    local http = { headers = { "X-Player: one" }, cache = os.getenv("WALK_CACHE") }
    local world = owstream.open({ path = path, hysteresis_cells = 0, hysteresis_s = 0, lookahead_s = 0, http = http })
    local walker = world:add_observer({ radius = 25 })
    for x, y in io.read("*a"):gmatch("(%S+) (%S+)") do
        walker:move(tonumber(x), tonumber(y))
        walker:wait(keep)
        settle(world, keep)
        report()
    end
    world:close(keep)
    report()
end

function cases.forget(path, ending)
    local function play()
        local world = owstream.open({ path = path, save = "game.save", commit_interval_s = 1000 })
        world:add_observer({ radius = 25 }):wait()
        world:write({ record = "hero", data = "forgotten" })
        cases.still_open = ending == "exit" and world
    end
    coroutine.wrap(play)()
    collectgarbage()
    if ending == "collect" then open(path, "game.save"):abandon() end -- The save would be locked if it were still open.
end

function cases.test_a_world_describes_itself(path)
    local world = owstream.open(path)
    local portal = { from = { 1, 2, 0 }, to = { 3, 4, 0 }, from_space = 0, to_space = 1, radius = 0 }
    local info = { name = "world", metadata = "an island", layer_count = 2, space_count = 2, portals = { portal } }
    info.seed, info.pool_count, info.pack_count, info.asset_count = "0", 0, 1, 3
    same(world:info(), info)
    same(world:layer("ground"), {
        number = 0, name = "ground", format = "noise", metadata = "\0\1", cell_size = { 10, 10, 0 }, lod_count = 1,
        by_bounds = false, state = "on", min_cell = { -20, -20, 0 }, max_cell = { 19, 19, 0 },
    })
    same(world:space(0), { number = 0, name = "main", min = { -200, -200, 0 }, max = { 200, 200, 0 } })
    world:release(world:add_portal({ from = { 0, 0 }, to = { 0, 0 }, to_space = world:add_space("attic") }))
    world:set_budget(2 ^ 20)
    same(world:stats().budget_bytes, 2 ^ 20)
    assert(world:key(1, 2, 0, "things", "cellar") == owstream.key(1, 2, 0, 1, 1))
end

function cases.test_the_total_is_reported_and_can_be_limited(path)
    refused("argument", owstream.open, { path = path, total_limit_bytes = 2 ^ 20 })
    local world = owstream.open({ path = path, total_limit_bytes = 2 ^ 23 })
    world:add_observer({ x = 0, y = 0, radius = 16 }):wait()
    local stats = world:stats()
    same({ stats.total_bytes > stats.used_bytes, stats.total_bytes <= 2 ^ 23 }, { true, true })
    world:close()
end

function cases.test_an_observer_takes_its_options(path)
    local world = open(path)
    local camera = world:add_observer({ x = 5, y = 5, radius = 16, shape = "box", layers = { things = false } })
    same({ camera:readiness() }, { "pending", 0 })
    camera:wait()
    same({ world:stats().loads, (world:explain({ x = 2, y = 2 })), camera:readiness() }, { 25, "resident", "ready", 1 })

    camera:set({ x = 105, y = 5, radius = 50, layers = { ground = { radius = 1, required_radius = 0 }, things = 0.5 } })
    settle(world)
    same({ world:stats().resident_chunks, #world:bytes({ x = 10, y = 0 }) }, { 1, 100 })
    camera:set_velocity(1, 0)
    camera:set_velocity()
    camera:set_route({ { x = 0, y = 0 }, { x = 9, y = 9, space = "cellar" } })
    camera:set_view()
    camera:teleport(0, 0, 0, "cellar")
    settle(world)
    same(world:stats().resident_chunks, 0)
    camera:remove()
    refused("stale_handle", camera.move, camera, 0, 0)
end

function cases.test_assets_come_first_and_may_be_dropped(path)
    local world, heard = open(path), {}
    world:add_observer({ x = 5, y = 5, radius = 1 }):wait(function(event)
        if event.kind == "entities_appear" then heard[#heard + 1] = event.entities[1].id end
        if event.kind ~= "asset_load" then return end
        heard[#heard + 1] = event.text .. "=" .. require("ffi").string(event.pointer, event.size)
        world:set_cost(event.key, 500, true)
        refused("state", function() return event.data end)
    end)
    same({ heard, world:stats().host_bytes }, { { "écorce=pixels", "oak=triangles", "4611686018427387903" }, 1000 })

    local music = world:acquire_asset("music")
    settle(world)
    same(world:bytes(world:find_asset("music")), "notes")
    world:release(music)
    refused("stale_handle", world.release, world, music)
end

function cases.test_the_origin_follows(path)
    local world, shifts = open(path), {}
    world:follow_with_origin(world:add_observer({ x = 1e9 + 1.25, y = -42, radius = 5 }), "ground")
    settle(world, function(event) shifts[#shifts + 1] = event.shift end)
    same({ shifts, world:origin() }, { { { 1e9, -40, 0 } }, 1e9, -40, 0 })
    same({ world:to_local(1e9 + 1.25, -42, 3) }, { 1.25, -2, 3 })
    same({ world:to_world(0.5, 41) }, { 1e9 + 0.5, 1, 0 })
end

function cases.test_queries_find_what_is_in_a_volume(path)
    local world = open(path)
    world:add_observer({ radius = 40 }):wait()
    local row = { min = { -12, 1 }, max = { 9, 2 }, layers = { "ground" }, order = "near_first" }
    same(world:query_chunks(row), { world:key(-1, 0), world:key(0, 0), world:key(-2, 0) })
    same(world:query_entities({ center = { 5, 8 }, radius = 2 }), { "4611686018427387903" })
    same(world:query_entities({ center = { 5, 8 }, radius = 1 }), {})
    local planes = { 1, 0, 0, -1, -1, 0, 0, 19, 0, 1, 0, -1, 0, -1, 0, 9, 0, 0, 1, 1, 0, 0, -1, 1 }
    same(#world:query_chunks({ planes = planes }), 3) -- Two of the ground, and the oak's.
    refused("argument", world.query_chunks, world, { center = { 0, 0 } })
end

function cases.test_mistakes_raise(path)
    assert(refused("absent", owstream.open, "nulle-part-é.ows"):find("nulle-part-é.ows", 1, true))
    assert(refused("argument", owstream.open, { path = path, budget = 5 }):find("budget_bytes"))
    refused("argument", owstream.open, path .. "\0.old")
    refused("argument", owstream.open, { path = path, patches = "patch.ows" })
    refused("argument", owstream.key, 0.5, 0)
    refused("argument", owstream.key, 0, 0, 0, 256)

    local world, kept = open(path), nil
    refused("argument", world.add_observer, world, { x = 0 / 0, radius = 5 })
    refused("absent", world.add_observer, world, { radius = 5, layers = { sky = 9 } })
    refused("argument", world.find_entity, world, "18446744073709551616")
    refused("argument", world.write, world, { record = "hero" })
    local player = world:add_observer({ radius = 10 })
    same({ pcall(player.wait, player, function() error("mine", 0) end) }, { false, "mine" })
    player:wait(function(event) kept = event.pointer and event or kept end)
    world:update(0)
    refused("state", function() return kept.data end)
    refused("argument", player.set_view, player, { 1, 2, 3 })
    world:close()
    world:close()
    refused("state", player.move, player, 0, 0)
end

function cases.test_writes_last_and_a_snapshot_goes_back(path)
    local world = open(path, "game.save")
    world:write({ key = world:key(0, 0, 0, world:add_layer("notes", { 10, 10 })), data = "a note" })
    world:write({
        { key = { x = 0, y = 0 }, data = "a\0crater", assets = { "music" } },
        { key = { x = 1, y = 0 }, delete = true },
        { record = "héros", data = "early" },
        { record = "empty", data = "" },
    })
    world:flush()
    same(world:stats().unsaved_bytes, 0)
    local tickets = { [world:start_snapshot("quick.save")] = "open", [world:start_flush()] = "open" }
    settle(world, function(event) tickets[event.handle] = event.status ~= "ok" or nil end)
    same(tickets, {})

    local drop = { record = "empty", delete = true }
    refused("argument", world.write, world, { drop, { key = { x = 0, y = 0, layer = 99 }, data = "nowhere" } })
    same(world:read_record("empty"), "")
    world:write({ drop, { record = "héros", data = "late" }, { key = { x = 1, y = 0 }, revert = true } })
    refused("locked", open, path, "game.save")
    world:close()

    for _, quick in ipairs({ false, true }) do
        world = open(path, "game.save", quick and "quick.save" or nil)
        world:add_observer({ x = 5, y = 5, radius = 10 }):wait()
        same({ world:bytes({ x = 0, y = 0 }), world:bytes(world:find_asset("music")) }, { "a\0crater", "notes" })
        same({ not world:bytes({ x = 1, y = 0 }), world:read_record("héros"), world:read_record("empty") },
            quick and { true, "early", "" } or { false, "late" })
        world:close()
    end
end

function cases.test_entities_are_saved_as_they_disappear(path)
    local world, gone = open(path, "game.save"), {}
    world:add_entity_layer("animals", { 20, 20 })
    local player = world:add_observer({ radius = 50 })
    local wolf = { x = 0, y = 0, type = "wolf", data = "hungry", bounds_max = { 1, 2, 3 } }
    local ids, third = world:spawn_entities("animals", { wolf, wolf }), world:spawn_entities("animals", wolf)
    player:wait()
    world:move_entities({ { id = ids[1], x = 1, y = 1 }, { id = ids[2], x = 30, y = 2 } })
    world:edit_entities({ id = ids[1], x = 7, y = 7, type = "dog", assets = { "oak" } })
    world:destroy_entities(third)
    settle(world, function(event)
        for _, entity in ipairs(event.entities or {}) do gone[entity.id] = entity.destroyed or nil end
    end)
    same(gone, { [third] = true })
    world:close(function(event)
        for _, entity in ipairs(event.entities or {}) do entity.data = entity.data .. "!" end
        world:edit_entities(event.entities or {})
    end)

    world = open(path, "game.save")
    world:add_entity_layer("animals", { 20, 20 })
    world:add_observer({ radius = 50 }):wait()
    local found = {}
    for entity in world:entities() do found[entity.type] = { entity.x, entity.y, entity.data, entity.assets[1] } end
    same(found, { ["chêne"] = { 5, 6, "tall!", "oak" }, dog = { 7, 7, "!", "oak" }, wolf = { 30, 2, "hungry!" } })
    wolf = world:find_entity(ids[2])
    same({ wolf.cell.x, wolf.bounds_max, world:find_entity(third) }, { 1, { 1, 2, 3 } })
end

function cases.test_a_live_save_is_peeked_at_listed_and_opened_read_only(path)
    local world, home = open(path, "game.save"), owstream.key(0, 0)
    refused("not_loaded", world.peek, world, home)
    for x = 0, 299 do world:write({ key = owstream.key(x, 0), data = "a" }) end
    world:write({ { key = home, data = world:peek(home) .. "b" }, { key = owstream.key(1, 0), delete = true } })
    same({ world:peek(home), world:peek(owstream.key(1, 0)) }, { "ab" })
    world:flush()

    local visitor = owstream.open({ path = path, save = "game.save", read_only = true, salvage = true })
    local cells = visitor:saved_cells(home, owstream.key(1, 0))
    same({ #visitor:saved_cells(), #cells, cells[1].key, cells[1].size, cells[2].deleted }, { 300, 2, home, 2, true })
    assert(cells[1].written_s > 0 and not cells[1].deleted)
    refused("state", visitor.write, visitor, { key = home, data = "never" })
    visitor:close()
    world:close()
end

function cases.test_entities_are_changed_by_id_while_they_are_not_loaded(path)
    local world, oak = open(path, "game.save"), "4611686018427387903"
    world:add_entity_layer("animals", { 20, 20 }, 30)
    local id = world:spawn_entities("animals", { x = 500, y = 1, type = "wolf", data = "hungry" })
    local wolf = world:locate_entity(id)
    world:erase_entities({ wolf, oak })
    same(world:locate_entity(id), nil)
    world:put_entities("animals", wolf)
    same(world:locate_entity(id), wolf)
    world:revert_entities(id)
    same(world:locate_entity(id), nil)
    world:revert_entity_cell(world:key(0, 0, 0, "things"))
    world:add_observer({ radius = 50 }):wait()
    same(world:find_entity(oak).data, "tall")
    world:close()
end

function cases.test_tiles_are_edited_across_chunks_and_saved()
    local box, ids, blocked = { x = -2, y = 0, size_x = 9, size_y = 2 }, {}, {}
    for index = 1, 18 do ids[index], blocked[index] = index - 1, index == 18 end
    local lamp = { x = 6, y = 1, kind = "push", id = 70, flips = owstream.FLIP_DIAGONAL, offset = { 0, -3 } }

    local world = open(nil, "game.save")
    local floor = world:add_tile_layer("floor", { 2, 2 }, { 4, 8 })
    same(floor:get(0, 0), nil)
    refused("not_loaded", floor.set, floor, lamp)
    world:add_observer({ radius = 30 }):wait()
    floor:fill(box, ids, owstream.TILE_WALKABLE)
    floor:set({ lamp, lamp, lamp, lamp, lamp, { x = -2, y = 0, kind = "pop" } })
    world:close()

    world = open(nil, "game.save")
    floor = world:add_tile_layer("floor", { 2, 2 }, { 4, 8 })
    world:add_observer({ radius = 30 }):wait()
    same(floor:box_of({ x = -1, y = 2, z = 0 }), { x = -4, y = 16, z = 0, size_x = 4, size_y = 8, size_z = 1 })
    ids[1] = owstream.TILE_EMPTY
    same({ floor:copy(box), floor:collisions(box), floor:copy(box, "offset_y", 1)[18] }, { ids, blocked, -3 })
    local stack = floor:get(6, 1)
    same({ #stack, stack[1].id, stack[6] }, { 6, 17, { id = 70, flags = 0, flips = 4, offset = { 0, -3, 0 } } })
    refused("argument", floor.fill, floor, box, { 1, 2, 3 })
    refused("argument", floor.copy, floor, { x = 0, y = 0, size_x = -1 })
end

function cases.test_a_wait_lets_the_game_upload(path)
    local world, waiting, shown = open(path), {}, 0
    world:set_rules("ground", { uploads = true })
    world:set_rules(owstream.ASSET_LAYER, { uploads = true })
    local function hear(event)
        if event.kind == "asset_load" or (event.kind == "load" and event.key.layer == 0) then
            assert(event.urgency <= 2 ^ 32)
            table.insert(waiting, event.key)
        end
        if event.kind == "show" then shown = shown + 1 end
    end
    local player = world:add_observer({ x = 5, y = 5, radius = 12 })
    refused("state", player.wait, player, hear)
    refused("timeout", player.wait, player, hear, 0.01, function() end)
    same({ (world:explain(world:key(0, 0))), shown }, { "uploading", 0 })
    local near = { center = { 5, 5 }, radius = 1, layers = { 0 } }
    same(world:query_chunks(near), {})
    near.hidden_too = true
    same(world:query_chunks(near), { world:key(0, 0) })
    assert(world:urgency(world:key(0, 0)) < world:urgency(world:key(1, 1)))
    player:wait(hear, nil, function() world:set_usable(table.remove(waiting)) end)
    same(shown, 9)
    world:close()
end

function cases.test_pools_and_requests(path)
    local world = open(path)
    local video, request = world:set_pool("video", 100), world:request_asset("music", 5)
    local music = world:find_asset("music")
    settle(world)
    same({ world:set_pool_cost(music, "video", 60), world:pool_cost(music, video) }, { true, 60 })
    same(world:pool("video"),
        { number = 0, name = "video", budget_bytes = 100, used_bytes = 60, peak_bytes = 60, required_bytes = 0 })
    same(world:set_pool_cost(music, video, 101), false)
    refused("absent", world.pool, world, "audio")
    world:release(request)
    world:close()
end

function cases.test_windows_have_shapes_and_large_entities_a_distance(path)
    local world, held = open(path), {}
    local towers = world:add_entity_layer("towers", { 10, 10 }, nil, true)
    local id = world:spawn_entities(towers, { x = 900, y = 0, distance = 1000 })
    local flat = { radius = 10, priority = 5, axis_radii = { 20, 1 }, lod_radii = { 50 }, ground = { 0, 0 } }
    local layers = { ground = flat, towers = 1 }
    local plane = world:add_observer({ x = 5, y = 5, radius = 99, listed_only = true, layers = layers })
    local function hear(event)
        if event.kind == "load" and event.key.layer ~= towers then held[event.key.x] = event.key.y end
        if event.kind == "evict" and event.key.layer ~= towers then held[event.key.x] = nil end
    end
    plane:wait(hear)
    same(held, { [-2] = 0, [-1] = 0, [0] = 0, 0, 0 })
    same({ world:find_entity(id).distance, world:layer(towers).by_bounds }, { 1000, true })
    plane:move(5, 5, 11)
    settle(world, hear)
    same(held, {})
    world:close()
end

function cases.test_a_wait_delivers_a_switch_whole(path)
    local world, hidden, ticket = open(path), 0, nil
    world:set_rules(world:add_layer("far", { 20, 20 }), { stands_for = { "ground" } })
    local player = world:add_observer({ x = 5, y = 5, radius = 1 })
    player:wait()
    refused("argument", world.switch_layers, world, { far = "dim" })
    local started = world:switch_layers({ far = "preloaded" })
    player:wait(function(event)
        if event.kind == "hide" then hidden = hidden + 1 end
        if event.kind == "switched" then ticket = event.handle end
    end)
    same({ hidden, ticket, world:layer("ground").state }, { 4, started, "preloaded" })
    world:close()
end

function cases.test_looking_inside(path)
    local world, held, chunks, bytes = open(path), {}, 0, 0
    local options = { x = 5, y = 5, radius = 12, required_radius = 1, name = "héros", layers = { things = false } }
    local player = world:add_observer(options)
    same({ player:name(), world:phase_times().update_s }, { "héros", 0 })
    same({ #world:cells({ observer = player, missing = true }), world:observers()[1].readiness }, { 9, "pending" })
    settle(world, function(event)
        if event.kind == "load" then held[event.key], chunks, bytes = event.size, chunks + 1, bytes + event.size end
    end)
    same(world:observers(), { {
        id = player.id, name = "héros", x = 5, y = 5, z = 0, space = 0, readiness = "ready", required_cells = 1,
        missing_cells = 0, wanted_cells = 9, missing_wanted_cells = 0, usable_chunks = chunks, usable_bytes = bytes,
    } })
    local stats = world:layer_stats("ground")
    same({ stats.loads, stats.resident_bytes, stats.pool_bytes[0] }, { 9, bytes, 0 })
    same(#world:cells(), 9)
    for _, cell in ipairs(world:cells()) do same({ cell.state, cell.size }, { "resident", held[cell.key] }) end
    same(world:cells({ required = true, observer = player.id })[1].key, owstream.key(0, 0))
    same(#world:cells({ min = { x = 0, y = 0 }, max = { x = 5, y = 0 } }), 2)
    same(select(2, world:explain({ x = 0, y = 0 })), 'It is in a window. It is required by "héros".')
    same({ world:phase_times().update_s > 0, world:stats().unsaved_age_s }, { true, 0 })
    refused("argument", world.cells, world, { misssing = true })
    world:close()
end

function cases.test_an_update_names_the_version_of_its_base(path)
    local folder = path:match("^.*/")
    local update, newer = folder .. "next-update.ows", open(folder .. "next.ows")
    local world = owstream.open({ path = path, patches = { update } })
    local base, file = world:pack(0), assert(io.open(update, "rb"))
    same({ world:info().pack_count, base.path, base.base_version, base.base_name }, { 2, path })
    same(world:pack(1), {
        path = update, bytes = file:seek("end"), version = newer:pack(0).version,
        base_version = base.version, base_name = "île.ows",
    })
    same(#base.version, 16)
    assert(refused("mismatch", owstream.open, { path = folder .. "next.ows", patches = { update } }):find(base.version))
    refused("argument", world.pack, world, 2)
    file:close()
    newer:close()
    world:close()
end

cases[arg[1]](unpack(arg, 2))
