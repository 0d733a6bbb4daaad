-- Writes are committed in the background, and a crash restores the end of some frame.
local ffi = require("ffi")
local here = (...):match("^.*%.")
local native, keys, World = require(here .. "native"), require(here .. "keys"), require(here .. "world")
local C, check, failure = native.C, native.check, native.error

local function describe(raw, write)
    if write.record then
        native.only(write, "record data delete")
        raw.kind, raw.name = write.delete and C.OWS_WRITE_DELETE_RECORD or C.OWS_WRITE_RECORD, native.name(write.record)
    else
        native.only(write, "key data assets delete revert")
        raw.kind = write.delete and C.OWS_WRITE_DELETE_CHUNK or write.revert and C.OWS_WRITE_REVERT_CHUNK
            or C.OWS_WRITE_CHUNK
        raw.key = keys.to_c(write.key or native.fail("argument", "A write needs a key or a record."))
        raw.assets, raw.asset_count = native.names(write.assets)
    end
    if not (write.data or write.delete or write.revert) then native.fail("argument", "A write needs data.") end
    raw.data, raw.size = native.data(write.data)
end

-- Accepts all of a list of writes, or none. Each has a `key` or a `record`, and `data`, `delete` or `revert`.
function World:write(writes)
    if #writes == 0 and next(writes) then writes = { writes } end
    local raw = ffi.new("ows_write[?]", #writes)
    for index = 1, #writes do describe(raw[index - 1], writes[index]) end
    check(C.ows_world_write(self:pointer(), raw, #writes, failure))
end

-- A copy of a chunk's newest bytes, with writes that have not been delivered yet, or nil if there is no such chunk.
-- Raises "not_loaded" if they are not in memory.
function World:peek(key)
    local data, size = ffi.new("const void *[1]"), ffi.new("uint64_t[1]")
    local found = check(C.ows_chunk_peek(self:pointer(), keys.to_c(key), data, size, failure), C.OWS_ERROR_ABSENT)
    return found and native.bytes(data[0], size[0]) or nil
end

-- Says that you hold edits to a resident chunk in your own memory. It is not evicted, and nothing is committed, until
-- the option on_marked or you have written it.
function World:mark(key) check(C.ows_chunk_mark(self:pointer(), keys.to_c(key), failure)) end

-- A list of the coarse chunks that have not been written since a finer one under them was, finest first.
function World:outdated()
    local count, list = ffi.new("uint32_t[1]"), {}
    check(C.ows_chunk_list_outdated(self:pointer(), nil, 0, count, failure))
    local found = ffi.new("ows_key[?]", count[0])
    check(C.ows_chunk_list_outdated(self:pointer(), found, count[0], count, failure))
    for index = 1, count[0] do list[index] = keys.from_c(found[index - 1]) end
    return list
end

local LEAST = { x = -2 ^ 31, y = -2 ^ 31, z = -2 ^ 31 }
local GREATEST = { x = 2 ^ 31 - 1, y = 2 ^ 31 - 1, z = 2 ^ 31 - 1, layer = 255, space = 65535, lod = 255 }
local BATCH = 256

-- A list of the cells that play has changed: all, or those from `min` to `max` inclusive in each field of a key.
function World:saved_cells(min, max)
    local low, high = keys.to_c(min or LEAST), keys.to_c(max or GREATEST)
    local cells, count, found = ffi.new("ows_saved_cell[?]", BATCH), ffi.new("uint32_t[1]"), {}
    repeat
        local after = #found > 0 and keys.to_c(found[#found].key) or nil
        check(C.ows_save_list(self:pointer(), low, high, after, cells, BATCH, count, failure))
        for index = 0, count[0] - 1 do
            local raw = cells[index]
            found[#found + 1] = {
                key = keys.from_c(raw.key),
                written_s = tonumber(raw.written_s),
                size = raw.size,
                generator_version = raw.generator_version,
                entity_count = raw.entity_count,
                deleted = bit.band(raw.flags, C.OWS_SAVED_DELETED) ~= 0,
            }
        end
    until count[0] == 0
    return found
end

-- A record's bytes, or nil.
function World:read_record(name)
    local data, size = ffi.new("const void *[1]"), ffi.new("uint64_t[1]")
    local found = check(C.ows_record_read(self:pointer(), native.name(name), data, size, failure), C.OWS_ERROR_ABSENT)
    return found and native.bytes(data[0], size[0]) or nil
end

local ticket = ffi.new("uint64_t[1]")

-- With 0 the library would only start the work, and the caller would take it for done.
local function must_wait(timeout_s) return math.max(timeout_s or native.TIMEOUT_S, 1e-9) end

-- Returns when no crash can lose what has been written.
function World:flush(timeout_s)
    self._callbacks:explain(self._C.ows_world_flush(self:pointer(), must_wait(timeout_s), nil, failure))
end

-- Writes the whole save to another file: a quick-save, for the option `snapshot`.
function World:snapshot(path, timeout_s)
    local status = self._C.ows_world_snapshot(self:pointer(), native.name(path), must_wait(timeout_s), nil, failure)
    self._callbacks:explain(status)
end

-- These two do not block. A "saved" event follows, whose handle is the ticket that they return.
function World:start_flush()
    self._callbacks:explain(self._C.ows_world_flush(self:pointer(), 0, ticket, failure))
    return native.from_id(ticket[0])
end

function World:start_snapshot(path)
    self._callbacks:explain(self._C.ows_world_snapshot(self:pointer(), native.name(path), 0, ticket, failure))
    return native.from_id(ticket[0])
end
