-- Looks into a save and looks after it, with no world and no pack. Each call blocks, and returns a report. One that
-- changes the save does so whole or not at all, and raises "locked" while a world has it open.
local ffi = require("ffi")
local here = (...):match("^.*%.")
local native, Callbacks = require(here .. "native"), require(here .. "callbacks")
local C = native.C

local save_file = {}
local _, damage_kinds = native.constants("OWS_DAMAGED_")
local ON_DAMAGE = ffi.typeof("void (*)(void *, const ows_save_damage *)")
local NUMBERS = "format frame written_s file_bytes free_bytes chunks entities records damaged changed_chunks "
    .. "changed_entities"
local CHANGING, CHOOSING = "on_progress dry_run", "on_progress dry_run space layer min max"

local function damage_from_c(raw)
    local damage = { kind = damage_kinds[raw.kind], cell = native.from_triple(raw.cell), lod = raw.lod }
    for name in ("space layer record message"):gmatch("%S+") do damage[name] = ffi.string(raw[name]) end
    damage.entity = raw.entity ~= 0 and native.from_id(raw.entity) or nil
    return damage
end

local function choose(task, options)
    task.space, task.layer = native.name(options.space), native.name(options.layer)
    task.before_s = native.zero_as_none(options.before_s)
    if not (options.min or options.max) then return end
    local box = native.keep(ffi.new("double[6]"))
    for axis = 1, 3 do
        box[axis - 1], box[axis + 2] = (options.min or {})[axis] or -math.huge, (options.max or {})[axis] or math.huge
    end
    task.box = box
end

local function run(kind, save, options, known, output, backup)
    options = native.only(options or {}, known)
    local task, raw = native.sized("ows_save_task"), native.sized("ows_save_report")
    task.kind, task.flags = kind, options.dry_run and C.OWS_SAVE_TASK_DRY_RUN or 0
    task.save, task.output, task.backup = native.name(save), native.name(output), native.name(backup)
    choose(task, options)
    local callbacks, damage = Callbacks.new(), {}
    task.on_progress = callbacks:progress(options.on_progress)
    task.on_damage = callbacks:wrap(ON_DAMAGE, function(one) damage[#damage + 1] = damage_from_c(one) end)
    local status = callbacks.C.ows_save_run(task, raw, native.error)
    callbacks:finish(status, kind == C.OWS_SAVE_TASK_VERIFY and #damage > 0 and C.OWS_ERROR_CORRUPT or nil)
    return native.numbers(raw, NUMBERS, { world = ffi.string(raw.world), damage = damage })
end

function save_file.info(save) return run(C.OWS_SAVE_TASK_INFO, save, nil, "") end

-- Reads all of it, and lists the `damage`. It raises if the save cannot be read at all.
function save_file.verify(save, options) return run(C.OWS_SAVE_TASK_VERIFY, save, options, "on_progress") end

-- Writes all that is sound to the new save `output`.
function save_file.repair(save, output, options) return run(C.OWS_SAVE_TASK_REPAIR, save, options, CHANGING, output) end

-- Replaces the save `output` with one frame of this one. Either may be a postgresql:// URL.
function save_file.copy(save, output, options) return run(C.OWS_SAVE_TASK_COPY, save, options, CHANGING, output) end

function save_file.compact(save, options) return run(C.OWS_SAVE_TASK_COMPACT, save, options, CHANGING) end

-- Forgets the chosen cells, so that the packs show there again.
function save_file.revert(save, options) return run(C.OWS_SAVE_TASK_REVERT, save, options, CHOOSING .. " before_s") end

-- Makes the chosen cells as they are in `backup`.
function save_file.restore(save, backup, options)
    return run(C.OWS_SAVE_TASK_RESTORE, save, options, CHOOSING, nil, backup)
end

return save_file
