-- Entities are tables: see events.entity. Each function takes one, or a list that is accepted or refused whole.
local ffi = require("ffi")
local here = (...):match("^.*%.")
local native, events, World = require(here .. "native"), require(here .. "events"), require(here .. "world")
local keys, describe = require(here .. "keys"), require(here .. "describe")
local C, check, failure = native.C, native.check, native.error

local function as_list(one_or_many)
    local is_list = type(one_or_many) == "table" and (#one_or_many > 0 or next(one_or_many) == nil)
    return is_list and one_or_many or { one_or_many }
end

local function id_of(entity) return native.to_id(type(entity) == "table" and entity.id or entity) end

local function describe_all(world, entities, layer)
    local array = ffi.new("ows_entity[?]", #entities)
    for index = 1, #entities do
        local raw, entity = array[index - 1], entities[index]
        raw.id = layer and 0 or native.to_id(entity.id)
        raw.cell.layer = native.whole(layer or 0, 0, 255)
        raw.cell.space = native.whole(world:find_space(entity.space), 0, 65535)
        describe.entity(raw, entity)
    end
    return array
end

-- Adds an entity layer that no pack has, or finds it. Allowed until the first observer is added.
function World:add_entity_layer(name, cell_size, position_interval_s, by_bounds)
    local desc, layer = native.sized("ows_entity_layer_desc"), ffi.new("uint32_t[1]")
    desc.name = native.name(name)
    native.to_triple(desc.cell_size, cell_size)
    desc.position_interval_s = position_interval_s or 0
    desc.flags = by_bounds and C.OWS_LAYER_BY_BOUNDS or 0
    check(C.ows_entity_layer_add(self:pointer(), desc, layer, failure))
    return layer[0]
end

-- Returns the id, or a list of them.
function World:spawn_entities(layer, entities)
    local list, made = as_list(entities), {}
    local ids = ffi.new("uint64_t[?]", #list)
    local array = describe_all(self, list, self:find_layer(layer))
    check(C.ows_entity_spawn(self:pointer(), array, #list, ids, failure))
    for index = 1, #list do made[index] = native.from_id(ids[index - 1]) end
    return list == entities and made or made[1]
end

-- Replaces everything but the id and the layer.
function World:edit_entities(entities)
    local list = as_list(entities)
    check(C.ows_entity_edit(self:pointer(), describe_all(self, list), #list, failure))
end

-- Reads only id, x, y and z.
function World:move_entities(entities)
    local list = as_list(entities)
    local ids, to = ffi.new("uint64_t[?]", #list), ffi.new("double[?]", 3 * #list)
    for index = 0, #list - 1 do
        local entity = list[index + 1]
        ids[index] = native.to_id(entity.id)
        to[3 * index], to[3 * index + 1], to[3 * index + 2] = entity.x, entity.y, entity.z or 0
    end
    check(C.ows_entity_move(self:pointer(), ids, to, #list, failure))
end

-- Takes entities or ids.
function World:destroy_entities(entities)
    local list = as_list(entities)
    local ids = ffi.new("uint64_t[?]", #list)
    for index, entity in ipairs(list) do ids[index - 1] = id_of(entity) end
    check(C.ows_entity_destroy(self:pointer(), ids, #list, failure))
end

-- `described` is an array with what each of the list is to be, or nil.
local function apply(world, kind, list, described)
    local writes = ffi.new("ows_entity_write[?]", #list)
    for index = 0, #list - 1 do
        if described then writes[index].entity = described[index] end
        writes[index].kind, writes[index].entity.id = kind, id_of(list[index + 1])
    end
    check(C.ows_entity_apply(world:pointer(), writes, #list, failure))
end

-- Makes or replaces the entities with these ids, loaded or not.
function World:put_entities(layer, entities)
    local list = as_list(entities)
    apply(self, C.OWS_ENTITY_PUT, list, describe_all(self, list, self:find_layer(layer)))
end

-- Saves only the bytes of an active entity. All else of it goes on following the packs. Takes an entity or an id.
function World:put_entity_data(entity, data)
    local raw = ffi.new("ows_entity[1]")
    raw[0].data, raw[0].size = native.data(data)
    apply(self, C.OWS_ENTITY_PUT_DATA, { entity }, raw)
end

-- Destroys entities, loaded or not. Takes entities or ids.
function World:erase_entities(entities) apply(self, C.OWS_ENTITY_DESTROY, as_list(entities)) end

-- Makes entities, loaded or not, as their pack or generator has them. Takes entities or ids.
function World:revert_entities(entities) apply(self, C.OWS_ENTITY_REVERT, as_list(entities)) end

-- Respawns a cell. It blocks unless the cell is resident.
function World:revert_entity_cell(key) check(C.ows_entity_revert_cell(self:pointer(), keys.to_c(key), failure)) end

-- An entity that is loaded or that play has changed, or nil. It blocks on the disk.
function World:locate_entity(id)
    local raw = ffi.new("ows_entity")
    local found = check(C.ows_entity_locate(self:pointer(), native.to_id(id), raw, failure), C.OWS_ERROR_ABSENT)
    return found and events.entity(raw) or nil
end

-- An active entity, or nil.
function World:find_entity(id)
    local raw = ffi.new("ows_entity")
    local found = check(C.ows_entity_find(self:pointer(), native.to_id(id), raw, failure), C.OWS_ERROR_ABSENT)
    return found and events.entity(raw) or nil
end

-- For a `for` loop over the active entities, which may be moved, edited and destroyed on the way.
function World:entities()
    local raw, cursor, count = ffi.new("ows_entity"), ffi.new("uint64_t[1]"), ffi.new("uint32_t[1]")
    return function()
        check(C.ows_entity_list(self:pointer(), cursor, raw, 1, count, failure))
        return count[0] > 0 and events.entity(raw) or nil
    end
end
