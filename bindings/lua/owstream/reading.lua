-- Reading a world whole, with no observer and outside the budget. These block on the disk.
local ffi = require("ffi")
local here = (...):match("^.*%.")
local native, keys, World = require(here .. "native"), require(here .. "keys"), require(here .. "world")
local events, Callbacks = require(here .. "events"), require(here .. "callbacks")
local C, check, failure = native.C, native.check, native.error

local BATCH = 256
local count = ffi.new("uint32_t[1]")

-- Adds the layers and spaces that only the save has. Allowed until the first observer is added.
function World:add_saved_layers() check(C.ows_world_add_saved_layers(self:pointer(), failure)) end

-- For a `for` loop over the chunks of the packs and the save. It gives the key, the size and the size in the pack.
function World:chunks()
    local entries, next_index, held = ffi.new("ows_chunk_entry[?]", BATCH), 0, 0
    return function()
        if next_index == held then
            local after = held > 0 and ffi.new("ows_key", entries[held - 1].key) or nil
            check(C.ows_chunk_list(self:pointer(), after, entries, BATCH, count, failure))
            if count[0] == 0 then return nil end
            next_index, held = 0, count[0]
        end
        local entry = entries[next_index]
        next_index = next_index + 1
        return keys.from_c(entry.key), entry.size, entry.stored_size
    end
end

-- A chunk's bytes and the list of the assets that it needs, resident or not; or nil.
function World:read_chunk(key)
    local data, size = ffi.new("const void *[1]"), ffi.new("uint64_t[1]")
    local status = C.ows_chunk_read(self:pointer(), keys.to_c(key), data, size, failure)
    if not check(status, C.OWS_ERROR_ABSENT) then return nil end
    local names, assets = ffi.new("const char *const *[1]"), {}
    check(C.ows_chunk_read_assets(self:pointer(), names, count, failure))
    for index = 1, count[0] do assets[index] = ffi.string(names[0][index - 1]) end
    return native.bytes(data[0], size[0]), assets
end

-- A list of the entities of one cell, loaded or not.
function World:read_entities(cell)
    local entities, list = ffi.new("const ows_entity *[1]"), {}
    check(C.ows_entity_read_cell(self:pointer(), keys.to_c(cell), entities, count, failure))
    for index = 1, count[0] do list[index] = events.entity(entities[0][index - 1]) end
    return list
end

-- A list of the names of the records of the packs and the save, sorted.
function World:records()
    local names, found = ffi.new("const char *[?]", BATCH), {}
    repeat
        check(C.ows_record_list(self:pointer(), found[#found], names, BATCH, count, failure))
        for index = 0, count[0] - 1 do found[#found + 1] = ffi.string(names[index]) end
    until count[0] == 0
    return found
end

-- Checks every part of the packs and the save. Each damaged one in the list has a `message`, and a chunk has its `key`.
function World:verify(on_progress)
    local pointer, callbacks, found = self:pointer(), Callbacks.new(), {}
    local note = callbacks:wrap("ows_damage_fn", function(key, message)
        found[#found + 1] = { key = key ~= nil and keys.from_c(key) or nil, message = ffi.string(message) }
    end)
    local progress = callbacks:progress(self:_keeping_out(on_progress))
    local status = callbacks.C.ows_world_verify(pointer, note, progress, nil, failure)
    if not callbacks:finish(status, C.OWS_ERROR_CORRUPT) and #found == 0 then
        found[1] = { message = ffi.string(failure.message) }
    end
    return found
end
