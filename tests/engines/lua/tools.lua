-- Writing packs, reading worlds and looking after saves. Runs the function that the first argument names.
local owstream = require("owstream")
local checks = require("checks")
local same, refused, open, settle = checks.same, checks.refused, checks.open, checks.settle
local cases = {}

local function read_file(path)
    local file = assert(io.open(path, "rb"))
    local bytes = file:read("*a")
    return file:close() and bytes
end

local function spoil(path, text)
    local spoilt, file = read_file(path):gsub(text, text:upper()), assert(io.open(path, "wb"))
    assert(file:write(spoilt) and file:close())
end

-- The same as write_town in bindings.py.
function cases.write_town(path)
    local kept
    owstream.write_pack(path, { name = "town", metadata = "hello", compression = 3 }, function(pack)
        local ground = { format = "heights", metadata = "m", element_bytes = 2, row_elements = 4, state = "off" }
        pack:add_layer("ground", { 10, 10 }, ground)
        local things = pack:add_entity_layer("things", { 10, 10 }, { by_bounds = true })
        local floor = pack:add_tile_layer("floor", { 1, 1 }, { 2, 2 }, { metadata = "t" })
        local cellar, costs = pack:add_space("cellar"), { video = 64 }
        pack:add_chunk({ x = -1, y = 2, space = cellar }, "sand", { assets = { "oak" }, costs = costs })
        pack:delete_chunk({ x = 3, y = 3 })
        pack:add_asset("oak", "triangles", { assets = { "bark" }, costs = costs, resident = true })
        pack:add_external_asset("bark")
        pack:add_record("hero", "new")
        pack:delete_record("villain")
        pack:add_portal({ from = { 1, 2 }, to = { 3, 4 }, to_space = cellar, radius = 5 })
        local oak = { id = 42, x = 15, y = 6, type = "chêne", data = "tall" }
        pack:add_entities({ x = 1, y = 0, layer = things }, { oak })
        local cell, push = { x = 1, y = 0, layer = floor }, { x = 3, y = 1, kind = "push", id = 9 }
        refused("argument", pack.add_tiles, pack, cell, { ids = { 1, 2, 3 } })
        pack:add_tiles(cell, { ids = { 1, 2, 3, 4 }, flags = { 0, 1, 0, 1 }, edits = { push }, assets = { "oak" } })
        kept = pack
    end)
    refused("state", kept.add_space, kept, "late")
end

-- As describe_island in bindings.py.
function cases.describe(path)
    local world = open(path)
    local function say(...) print(table.concat({ ... }, " ")) end
    for key, size, stored_size in world:chunks() do
        local data, needs = world:read_chunk(key)
        local hex = data:gsub(".", function(letter) return ("%02x"):format(letter:byte()) end)
        say("chunk", key.x, key.y, key.layer, size, stored_size, hex, table.concat(needs, ","))
    end
    for number = 0, world:info().asset_count - 1 do
        local asset = world:asset(number)
        say("asset", asset.name, asset.size, table.concat(asset.assets, ","))
    end
    for number = 0, world:info().space_count - 1 do
        say("space", world:space(number).name, world:space(number).max[1])
    end
    local totals = world:pack_totals(0)
    say("pack", world:info().name, totals.entries, totals.index_bytes, totals.levels[1].raw_bytes)
    say("cells", world:layer(0).min_cell[1], world:layer(0).max_cell[2])
    world:close()
end

function cases.test_an_update_is_the_same_as_pythons(path)
    local folder = path:match("^.*/")
    open(path):diff(open(folder .. "next.ows"), "update.ows")
    same(read_file("update.ows"), read_file(folder .. "next-update.ows"))
    same(owstream.open({ path = "update.ows", without_base = true }):pack(0).base_name, "île.ows")
end

function cases.test_a_damaged_chunk_is_named_and_read_again_once_it_is_mended()
    owstream.write_pack("pit.ows", { compression = 0 }, function(pack)
        pack:add_layer("ground", { 10, 10 })
        pack:add_chunk({ x = 0, y = 0 }, "crater")
        pack:add_chunk({ x = 0, y = 0, lod = 1 }, "far")
        for number = 1, 300 do pack:add_record(("%03d"):format(number), "x") end
    end)
    local sound = read_file("pit.ows")
    spoil("pit.ows", "crater")
    local world = open("pit.ows")
    local home, damage, records = world:key(0, 0), world:verify(), world:records()
    same({ #damage, damage[1].key, #records, records[300] }, { 1, home, 300, "300" })
    local player = world:add_observer({ x = 5, y = 5, radius = 1 })
    refused("corrupt", player.wait, player)
    local file = assert(io.open("pit.ows", "r+b"))
    assert(file:write(sound) and file:close())
    world:invalidate(home)
    player:wait()
    same({ world:bytes(home), world:verify(), (world:read_chunk({ x = 9, y = 9 })) }, { "crater", {} })
    world:write({ key = home, data = "filled" })
    same(world:outdated(), { owstream.key(0, 0, 0, 0, 0, 1) })
    world:close()
end

function cases.test_a_save_is_read_trimmed_restored_and_repaired(path)
    local saves, world = owstream.save_file, open(path, "game.save")
    local floor = world:add_tile_layer("floor", { 1, 1 })
    world:spawn_entities(world:add_entity_layer("animals", { 10, 10 }), { x = 1, y = 2, type = "wolf" })
    world:add_observer({ radius = 1 }):wait()
    floor:set({ x = 2, y = 3, id = 7 })
    for x = 0, 3 do world:write({ key = { x = x, y = 0 }, data = "crater " .. x }) end
    world:snapshot("backup.save")
    refused("locked", saves.compact, "game.save")
    world:close()

    world = open(path, "game.save")
    world:add_saved_layers()
    same(world:read_entities(world:key(0, 0, 0, "animals"))[1].type, "wolf")
    local tile = { x = 2, y = 3, z = 0, kind = "push", id = 7, flags = 0, flips = 0, offset = { 0, 0, 0 } }
    same(world:tiles("floor"):read_cell({ x = 0, y = 0 }), { tile })
    world:close()

    same(saves.revert("game.save", { before_s = 0 }).changed_chunks, 0)
    same(saves.revert("game.save", { layer = "ground", min = { 15, 0 }, dry_run = true }).changed_chunks, 3)
    same(saves.info("game.save").chunks, 5)
    same(saves.revert("game.save", { layer = "ground", min = { 15, 0 } }).chunks, 2)
    same(saves.restore("game.save", "backup.save", { max = { 25, 5 } }).chunks, 4)
    same(saves.compact("game.save").file_bytes, #read_file("game.save"))
    spoil("backup.save", "crater 2")
    local damage = saves.verify("backup.save").damage
    same({ #damage, damage[1].kind, damage[1].layer, damage[1].cell }, { 1, "chunk", "ground", { 2, 0, 0 } })
    same({ saves.repair("backup.save", "repaired.save").chunks, saves.verify("repaired.save").damage }, { 4, {} })
end

function cases.test_retained_bytes_outlast_their_chunk(path)
    local world, pointer = open(path), nil
    local home, player = world:key(0, 0), world:add_observer({ x = 5, y = 5, radius = 1 })
    player:set_velocity(2, 0)
    player:wait(function(event) pointer = event.key == home and event.pointer or pointer end)
    local info = { x = 5, y = 5, z = 0, space = 0, velocity = { 2, 0, 0 }, required_cells = 2, missing_cells = 0 }
    same(player:info(), info)
    same(world:chunk_info(home), { wanted_by = 1, required_by = 1, size = 100, host_bytes = 0 })
    local handle = world:retain(home)
    player:remove()
    settle(world)
    same({ require("ffi").string(pointer, 100), world:stats().retained_bytes }, { world:read_chunk(home), 100 })
    world:release(handle)
    same(world:stats().retained_bytes, 0)
    world:close()
end

function cases.test_planes_come_from_a_matrix()
    -- It sees 4 units to each side of x = 104.
    local matrix = { 0.25, 0, 0, -1, 0, 0.25, 0, 0, 0, 0, 0.25, 0, 0, 0, 0, 1 }
    local planes = owstream.planes_from_matrix(matrix, { origin = { 100, 0 }, transposed = true, zero_to_one = true })
    same({ planes[1], planes[4], planes[8], planes[20] + 1, planes[24] }, { 1, -100, 108, 1, 4 })
end

function cases.test_a_server_and_its_client(path)
    local server, client = open(path), open()
    local mobs = server:add_entity_layer("mobs", { 10, 10 })
    local player, changes, moves, moved = server:add_observer({ x = 5, y = 5, radius = 1 }), {}, {}, nil
    refused("state", player.poll, player, 1000)
    player:subscribe({ "mobs" })
    client:receive(player:poll(1000).data)
    client:add_observer({ x = 5, y = 5, radius = 1 })
    local function catch_up()
        settle(server)
        local packet = player:poll(1000)
        changes, moves = packet.changes, packet.moves
        client:receive(packet.data)
        settle(client, function(event) moved = event.kind == "entities_move" and event.entities[1].x or moved end)
        same(packet.more, false)
    end
    local cow = server:spawn_entities("mobs", { { x = 1, y = 2 } })[1]
    catch_up()
    same({ changes[1].kind, changes[1].entity, changes[1].key.layer }, { "entity_enter", cow, mobs })
    same({ #changes, changes[2].kind, changes[2].absent, changes[2].destroyed }, { 2, "cell_enter", true, false })
    server:move_entities({ { id = cow, x = 3, y = 4 } })
    catch_up()
    same({ changes, moves, moved }, { {}, { [cow] = { 3, 4, 0 } }, 3 })
    same(server:observers_of(server:key(0, 0)), { player.id })
    refused("corrupt", client.receive, client, "noise")
    player:unsubscribe()
    refused("state", player.poll, player, 1000)
    server:close()
    client:close()
end

function cases.test_leases_and_a_copy_of_the_save(path)
    local save, copy, begun, foreign = path .. ".zones.save", path .. ".copy.save", {}, nil
    local world = owstream.open({ save = save, workers = 0, zone_size = { 20, 20 }, server_name = "west", lease_s = 5 })
    local function note(event)
        if event.kind == "lease_begin" then begun[event.key.x .. event.text] = true end
        if event.kind == "entities_appear" then foreign = event.entities[1].foreign end
    end
    world:add_entity_layer("mobs", { 10, 10 })
    refused("locked", world.write, world, { record = "guild", data = "early" })
    refused("argument", world.set_lease, world, "guild", "take")
    world:set_lease("guild", "pin")
    world:set_lease(world:key(1, 0), "refuse")
    world:add_observer({ x = 20, y = 5, radius = 1 })
    settle(world, note)
    same(begun, { ["0"] = true, ["0guild"] = true })
    same(world:lease_info("guild"), { state = "held", holder = "west" })
    same(world:lease_info(world:key(1, 0)).state, "free")
    world:write({ record = "guild", data = "founded" })
    world:spawn_entities("mobs", { { x = 25, y = 5 } })
    settle(world, note)
    same(foreign, true)
    world:close()
    same(owstream.save_file.copy(save, copy).entities, 1)
    world = open(nil, copy)
    same(world:read_record("guild"), "founded")
    world:close()
end

cases[arg[1]](unpack(arg, 2))
