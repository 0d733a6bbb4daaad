#include "save/tasks.hpp"

#include "base/messages.hpp"
#include "save/address.hpp"
#include "save/transfer.hpp"

#include <algorithm>
#include <cmath>

namespace ows::save {
namespace {

// The cells of one save that a task's space, layer and box choose.
class Choice {
public:
    Choice(const Task &task, SavedNames names) : task_(task), names_(std::move(names)) {}

    [[nodiscard]] bool has(const std::optional<Key> &cell) const {
        if (!cell) return !task_.space && !task_.layer && !task_.box;
        const SavedNames::Layer &layer = names_.layers.at(cell->layer);
        if (task_.space.value_or(names_.spaces.at(cell->space)) != names_.spaces[cell->space]) return false;
        if (task_.layer.value_or(layer.name) != layer.name) return false;
        const std::array<double, 3> place{1.0 * cell->x, 1.0 * cell->y, 1.0 * cell->z};
        for (std::size_t axis = 0; task_.box && axis < 3; ++axis) {
            const double size = std::ldexp(layer.cell_size[axis], cell->lod);
            const double low = (*task_.box)[axis], high = (*task_.box)[axis + 3];
            // A box that only touches a cell's lower side does not overlap it, unless the box is flat.
            const bool overlaps =
                (place[axis] + 1) * size > low && (place[axis] * size < high || place[axis] * size <= low);
            if (size > 0 && !overlaps) return false;
        }
        return true;
    }

    [[nodiscard]] bool knows_names() const {
        return (!task_.space || std::ranges::count(names_.spaces, *task_.space) > 0) &&
               (!task_.layer || std::ranges::count(names_.layers, *task_.layer, &SavedNames::Layer::name) > 0);
    }
    [[nodiscard]] const SavedNames &names() const noexcept { return names_; }

private:
    const Task &task_;
    SavedNames names_;
};

// Reports progress by the chunks, entities and records that have been looked at.
class Tally {
public:
    Tally(const Task &task, std::uint64_t total) noexcept : task_(task), total_(total) {}

    void add() {
        if (++done_ % 4096 == 0) task_.on_progress(std::min(done_, total_), total_);
    }
    void end() const { task_.on_progress(total_, total_); }

private:
    const Task &task_;
    std::uint64_t total_, done_ = 0;
};

bool has_chunk(const SavedCell *cell) noexcept { return cell != nullptr && cell->chunk != SavedCell::Chunk::none; }

void for_each_chunk(Reader &reader, Tally &tally, const OnDamage &on_damage,
                    const std::function<void(const SavedBrick &, const SavedCell &)> &visit) {
    const auto each = [&](const SavedBrick &brick) {
        for (const SavedCell &cell : brick.cells) {
            if (!has_chunk(&cell)) continue;
            visit(brick, cell);
            tally.add();
        }
    };
    reader.for_each_brick(each, on_damage);
}

void for_each_entity(Reader &reader, Tally &tally, const OnDamage &on_damage,
                     const std::function<void(const EntityHome &)> &visit) {
    const auto each = [&](const EntityHome &home) {
        visit(home);
        tally.add();
    };
    reader.for_each_home(each, on_damage);
}

// The directory of the last cell that was asked for.
class CellFinder {
public:
    CellFinder(Reader &reader, const SavedNames &names) noexcept : reader_(reader), names_(names) {}

    [[nodiscard]] const SavedCell *find(const Key &cell) {
        const BrickShape shape = names_.shape_of(cell);
        if (!brick_ || !(brick_->key == shape.brick_of(cell))) brick_ = reader_.brick(shape.brick_of(cell), shape);
        return brick_->find(shape.slot_of(cell));
    }

private:
    Reader &reader_;
    const SavedNames &names_;
    std::optional<SavedBrick> brick_;
};

[[noreturn]] void refuse_names(const Task &task) {
    throw Error(OWS_ERROR_ABSENT,
                in_quotes(shown_address(task.save)) + " has no " +
                    (task.layer ? "layer " + in_quotes(*task.layer) + (task.space ? ", or no " : "") : "") +
                    (task.space ? "space " + in_quotes(*task.space) : "") + ".");
}

std::unique_ptr<Store> open_damaged(const Task &task) {
    const auto on_loss = [&](const Damage &damage) { task.on_damage(damage, {}); };
    return open_store({.path = task.save, .is_read_only = true, .on_loss = on_loss, .on_progress = task.on_progress});
}

std::unique_ptr<Store> open_to_change(const Task &task) {
    return open_store({.path = task.save, .is_read_only = task.is_dry_run, .on_progress = task.on_progress});
}

void verify(const Task &task) {
    const std::unique_ptr<Store> store = open_damaged(task);
    const SavedNames names = store->read()->names();
    store->verify([&](const Damage &damage) { task.on_damage(damage, names); }, task.on_progress);
}

void repair(const Task &task, Summary &left) {
    const std::unique_ptr<Store> damaged = open_damaged(task);
    const std::unique_ptr<Reader> reader = damaged->read();
    const SavedNames names = reader->names();
    const OnDamage on_damage = [&](const Damage &damage) { task.on_damage(damage, names); };
    const std::unique_ptr<Store> sound = task.is_dry_run ? nullptr : open_scratch_store(task.output, left.world_name);
    // To fail before the work.
    if (sound != nullptr && !is_database_url(task.output))
        static_cast<void>(sound->begin_snapshot(task.output, nullptr));

    Transfer transfer(sound.get(), {});
    transfer.take_from(*reader, shown_address(task.save), on_damage);
    const std::uint64_t total = left.things();
    transfer.take_all(total, task.on_progress);
    transfer.commit(reader->outline().next_id);
    left.chunks = transfer.taken().chunks;
    left.entities = transfer.taken().entities;
    left.records = transfer.taken().records;
    if (sound != nullptr)
        copy_store(*sound, task.output, on_damage, [&](auto, auto) { task.on_progress(total, total); });
}

void copy(const Task &task) {
    const std::unique_ptr<Store> source =
        open_store({.path = task.save, .is_read_only = true, .on_progress = task.on_progress});
    const SavedNames names = source->read()->names();
    const auto on_damage = [&](const Damage &damage) {
        // What the copy lacks would pass for absent there.
        if (damage.kind == OWS_DAMAGED_OTHER && !damage.is_harmless)
            throw damage_error(shown_address(task.save), damage.cause);
        task.on_damage(damage, names);
    };
    task.is_dry_run ? source->verify(on_damage, task.on_progress)
                    : copy_store(*source, task.output, on_damage, task.on_progress);
}

void revert(const Task &task, TaskReport &report) {
    const std::unique_ptr<Store> store = open_to_change(task);
    std::unique_ptr<Reader> reader = store->read();
    Summary &left = report.info.summary;
    const Choice choice(task, reader->names());
    if (!choice.knows_names()) refuse_names(task);
    const auto is_old = [&](std::int64_t written_s) { return !task.before_s || written_s < *task.before_s; };
    Transfer transfer(task.is_dry_run ? nullptr : store.get(), choice.names());
    Tally tally(task, left.chunks + left.entities);

    for_each_chunk(*reader, tally, nullptr, [&](const SavedBrick &brick, const SavedCell &cell) {
        if (!is_old(cell.written_s) || !choice.has(brick.key_of(cell))) return;
        transfer.forget_chunk(brick.key_of(cell));
        ++report.changed_chunks;
    });
    CellFinder cells(*reader, choice.names());
    for_each_entity(*reader, tally, nullptr, [&](const EntityHome &home) {
        if (!choice.has(home.ruling_cell())) return;
        const SavedCell *cell = !home.is_destroyed && home.cell && task.before_s ? cells.find(*home.cell) : nullptr;
        if (!is_old(cell != nullptr ? cell->written_s : home.destroyed_s)) return;
        transfer.forget_entity(home.id);
        ++report.changed_entities;
    });
    left.chunks -= report.changed_chunks;
    left.entities -= report.changed_entities;
    tally.end();
    reader.reset();
    transfer.commit(0);
}

class Restorer {
public:
    Restorer(const Task &task, Store &store, Reader &backup, TaskReport &report)
        : task_(task), report_(report), left_(report.info.summary), now_(store.read()), then_(backup),
          here_(task, now_->names()), there_(task, backup.names()),
          transfer_(task.is_dry_run ? nullptr : &store, here_.names()),
          tally_(task, left_.chunks + left_.entities + backup.summary().chunks + backup.summary().entities) {}

    void run() {
        if (!here_.knows_names() && !there_.knows_names()) refuse_names(task_);
        const std::string backup = shown_address(task_.backup);
        transfer_.take_from(then_, backup, [this, backup](const Damage &damage) {
            throw Error(OWS_ERROR_CORRUPT, damage_text(damage, there_.names(), backup) + " Nothing was restored.");
        });
        restore_chunks();
        restore_entities();
        tally_.end();
        now_.reset();
        transfer_.commit(then_.outline().next_id);
    }

private:
    void restore_chunks() {
        for_each_chunk(*now_, tally_, nullptr, [&](const SavedBrick &brick, const SavedCell &cell) {
            if (!here_.has(brick.key_of(cell))) return;
            transfer_.forget_chunk(brick.key_of(cell));
            ++report_.changed_chunks;
            --left_.chunks;
        });
        CellFinder cells(*now_, here_.names());
        for_each_chunk(then_, tally_, nullptr, [&](const SavedBrick &brick, const SavedCell &cell) {
            if (!there_.has(brick.key_of(cell))) return;
            transfer_.take_chunk(brick, cell);
            const Key key = transfer_.renumbered(brick.key_of(cell));
            report_.changed_chunks += here_.names().has(key) && has_chunk(cells.find(key)) ? 0 : 1;
            ++left_.chunks;
        });
    }

    // An entity that one save does not have lies, for that save, where it came from.
    [[nodiscard]] bool is_chosen(const std::optional<EntityHome> &now, const std::optional<EntityHome> &then) const {
        if (now && (here_.has(now->cell) || (!then && now->origin && here_.has(now->origin)))) return true;
        return then && (there_.has(then->cell) || (!now && then->origin && there_.has(then->origin)));
    }

    void restore_entities() {
        for_each_entity(then_, tally_, nullptr, [&](const EntityHome &home) {
            const std::optional<EntityHome> now = now_->home_of(home.id);
            if (!is_chosen(now, home)) return;
            transfer_.take_entity(home);
            ++report_.changed_entities;
            left_.entities += now ? 0 : 1;
        });
        for_each_entity(*now_, tally_, nullptr, [&](const EntityHome &home) {
            if (!is_chosen(home, std::nullopt) || then_.home_of(home.id)) return;
            transfer_.forget_entity(home.id);
            ++report_.changed_entities;
            --left_.entities;
        });
    }

    const Task &task_;
    TaskReport &report_;
    Summary &left_;
    std::unique_ptr<Reader> now_;
    Reader &then_;
    const Choice here_, there_;
    Transfer transfer_;
    Tally tally_;
};

void restore(const Task &task, TaskReport &report) {
    require(!is_same_save(task.save, task.backup), "A save cannot be restored from itself.");
    const std::unique_ptr<Store> backup = open_store({.path = task.backup,
                                                      .world_name = report.info.summary.world_name,
                                                      .is_read_only = true,
                                                      .on_progress = task.on_progress});
    const std::unique_ptr<Store> store = open_to_change(task);
    Restorer(task, *store, *backup->read(), report).run();
}

} // namespace

TaskReport run_task(const Task &task) {
    require(!is_same_save(task.save, task.output), "This task writes a new save, so its output needs another name.");
    const auto on_loss = [&](const Damage &damage) {
        if (task.kind == OWS_SAVE_TASK_INFO) task.on_damage(damage, {});
    };
    TaskReport report{inspect_store(task.save, task.kind <= OWS_SAVE_TASK_REPAIR ? OnDamage(on_loss) : nullptr)};
    if (task.kind == OWS_SAVE_TASK_VERIFY) verify(task);
    if (task.kind == OWS_SAVE_TASK_REPAIR) repair(task, report.info.summary);
    if (task.kind == OWS_SAVE_TASK_COMPACT) compact_store(task.save, task.is_dry_run, task.on_progress);
    if (task.kind == OWS_SAVE_TASK_REVERT) revert(task, report);
    if (task.kind == OWS_SAVE_TASK_RESTORE) restore(task, report);
    if (task.kind == OWS_SAVE_TASK_COPY) copy(task);
    if (task.kind >= OWS_SAVE_TASK_REPAIR && !task.is_dry_run)
        report.info = inspect_store(task.output.empty() ? task.save : task.output, nullptr);
    return report;
}

} // namespace ows::save
