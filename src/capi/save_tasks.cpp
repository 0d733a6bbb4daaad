// The calls of saves.h.

#include "capi/world.hpp"
#include "save/address.hpp"
#include "save/tasks.hpp"

using namespace ows::capi;

namespace {

std::string read_task_path(const char *path, bool is_needed, const char *refusal) {
    ows::require(is_needed == (path != nullptr && *path != '\0'), refusal);
    return is_needed ? path : "";
}

ows::save::Task read_task(const ows_save_task &given) {
    ows::require(given.kind <= OWS_SAVE_TASK_COPY, "The task's kind is not one that this library knows.");
    ows::require(given.flags <= OWS_SAVE_TASK_DRY_RUN, "flags holds one that this library does not know.");
    ows::save::Task task{given.kind, read_task_path(given.save, true, "save must be a path.")};
    task.is_dry_run = given.flags == OWS_SAVE_TASK_DRY_RUN;
    const bool has_output = (given.kind == OWS_SAVE_TASK_REPAIR || given.kind == OWS_SAVE_TASK_COPY) &&
                            (!task.is_dry_run || given.output != nullptr);
    task.output =
        read_task_path(given.output, has_output, "A repair or a copy needs an output, and no other task has one.");
    task.backup = read_task_path(given.backup, given.kind == OWS_SAVE_TASK_RESTORE,
                                 "A restore needs a backup, and no other task has one.");
    ows::require(given.kind == OWS_SAVE_TASK_REVERT || given.kind == OWS_SAVE_TASK_RESTORE ||
                     (given.space == nullptr && given.layer == nullptr && given.box == nullptr),
                 "Only a revert or a restore can choose a space, a layer or a box.");
    ows::require(given.kind == OWS_SAVE_TASK_REVERT || given.before_s == 0, "Only a revert can have before_s.");
    if (given.space != nullptr) task.space = given.space;
    if (given.layer != nullptr) task.layer = given.layer;
    if (given.before_s != 0) task.before_s = given.before_s;
    if (given.box != nullptr) {
        std::copy_n(given.box, 6, task.box.emplace().begin());
        for (std::size_t axis = 0; axis < 3; ++axis)
            ows::require(given.box[axis] <= given.box[axis + 3],
                         "A box's least corner must not be above its greatest, or NaN.");
    }
    task.on_progress = ows::world::progress_of(given.on_progress, given.user);
    return task;
}

void tell_damage(const ows_save_task &task, const ows::save::Damage &damage, const ows::save::SavedNames &names,
                 const std::string &message) {
    const ows_key cell = damage.cell.value_or(ows_key{});
    const bool has_place = damage.cell && names.has(cell);
    const ows_save_damage told{damage.kind,
                               {cell.x, cell.y, cell.z},
                               has_place ? names.spaces[cell.space].c_str() : "",
                               has_place ? names.layers[cell.layer].name.c_str() : "",
                               cell.lod,
                               0,
                               damage.entity,
                               damage.record.c_str(),
                               message.c_str()};
    task.on_damage(task.user, &told);
}

ows_save_report to_report(const ows::save::TaskReport &done, uint64_t damaged) {
    const auto &[format, all, bytes, free_bytes] = done.info;
    ows_save_report report{
        0,           format,  all.frame,           all.written_s,         bytes, free_bytes, all.chunks, all.entities,
        all.records, damaged, done.changed_chunks, done.changed_entities, {}};
    all.world_name.copy(report.world, sizeof report.world - 1);
    return report;
}

} // namespace

ows_status ows_save_run(const ows_save_task *task, ows_save_report *out_report, ows_error *error) {
    return guarded(error, [&] {
        const ows_save_task given = read_struct(task, "ows_save_task");
        ows::save::Task checked = read_task(given);
        if (out_report != nullptr) write_struct(out_report, {}, "ows_save_report");
        uint64_t damaged = 0;
        std::string first;
        checked.on_damage = [&](const ows::save::Damage &damage, const ows::save::SavedNames &names) {
            const std::string message = ows::save::damage_text(damage, names, ows::save::shown_address(checked.save));
            if (damaged++ == 0) first = message;
            if (given.on_damage != nullptr) tell_damage(given, damage, names, message);
        };
        const ows::save::TaskReport done = ows::save::run_task(checked);
        if (out_report != nullptr) write_struct(out_report, to_report(done, damaged), "ows_save_report");
        if (given.kind == OWS_SAVE_TASK_VERIFY) refuse_damage(damaged, first);
    });
}

ows_status ows_save_list(ows_world *world, const ows_key *min, const ows_key *max, const ows_key *after,
                         ows_saved_cell *cells, uint32_t capacity, uint32_t *out_count, ows_error *error) {
    return with_world_or_refuse(world, error, [&](ows_world &self) {
        uint32_t &count = non_null(out_count, "out_count") = 0;
        ows::require(cells != nullptr && capacity > 0, "cells must have room for at least one.");
        ows::require(after == nullptr || after->layer != ows::asset_layer, "after must be a cell's key.");
        const auto add = [&](const ows_key &key, const ows::save::SavedCell &cell) {
            const uint32_t flags = cell.chunk == ows::save::SavedCell::Chunk::deleted ? uint32_t{OWS_SAVED_DELETED} : 0;
            cells[count++] = {key, cell.written_s, cell.size, cell.generator_version, cell.entity_count, flags, 0};
            return count < capacity;
        };
        self.whole().changed().for_each(non_null(min, "min"), non_null(max, "max"),
                                        after != nullptr ? std::optional(read_key(self, after)) : std::nullopt, add);
    });
}
