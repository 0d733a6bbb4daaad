// What those who run a world do with its save: list it, fill it ahead of play, verify it and compact it.

#include "sim/game.hpp"

#include <owstream/generators.h>

#include <filesystem>

namespace ows::test::sim {
namespace {

bool lies_between(const Id &id, const Id &min, const Id &max) {
    return std::ranges::all_of(std::array{&Id::x, &Id::y, &Id::z, &Id::layer, &Id::space, &Id::lod},
                               [&](auto field) { return id.*field >= min.*field && id.*field <= max.*field; });
}

struct Progress {
    bool cancels = false;
    std::uint64_t done = 0, total = 0;

    static std::int32_t note(void *user, std::uint64_t done, std::uint64_t total) {
        Progress &self = *static_cast<Progress *>(user);
        expect(done >= self.done && done <= total, "progress went from", self.done, "to", done, "of", total);
        self.done = done;
        self.total = total;
        return self.cancels ? 1 : 0;
    }
};

} // namespace

// Empty if the disk has failed it.
std::optional<Game::SavedCells> Game::saved_cells(const Id &min, const Id &max) {
    const ows_key low = min.key();
    const ows_key high = max.key();
    std::vector<ows_saved_cell> page(random_.pick({1U, 3U, 64U}));
    SavedCells cells;
    for (ows_key last{};;) {
        std::uint32_t count = 0;
        const ows_status status = ows_save_list(world_, &low, &high, cells.empty() ? nullptr : &last, page.data(),
                                                static_cast<std::uint32_t>(page.size()), &count, &error_);
        if (is_failed_read(status, devices_.failures)) return std::nullopt;
        ok(status);
        if (count == 0) return cells;
        for (const ows_saved_cell &cell : std::span(page).first(count)) {
            const Id id = Id::of(last = cell.key);
            expect(lies_between(id, min, max) && cells.emplace(id, cell).second, "the saved cell", id,
                   "is listed twice, or is outside the box");
        }
    }
}

void Game::check_saved_chunk(const Id &id, const ows_saved_cell &cell) const {
    const bool is_changed = model_.state().chunks.contains(id);
    expect(is_changed || model_.may_be_kept(id), "the chunk", id, "is listed, and play has not changed it");
    expect(cell.generator_version == Devices::generator_version(plan_, id.layer), "the chunk", id,
           "is listed with the generator version", cell.generator_version);
    // The size of a chunk of tiles is the library's affair, and so is whether an empty one is stored.
    if (id.layer == tiles) return;
    const MaybeContent content = model_.chunk(id);
    expect(cell.flags == (content ? 0U : unsigned{OWS_SAVED_DELETED}) && cell.size == or_nothing(content).size,
           "the chunk", id, "is listed with", cell.size, "bytes and the flags", cell.flags);
}

void Game::list_saved() {
    Id min{INT32_MIN, INT32_MIN, INT32_MIN, 0, 0, 0};
    Id max{INT32_MAX, INT32_MAX, INT32_MAX, layer_count - 1, 1, OWS_MAX_LODS - 1};
    if (plan_.is_soak || random_.chance(0.5)) {
        const Id at = near(any_layer());
        min = {at.x - random_.between(0, 3), at.y - random_.between(0, 3), at.z - 1, 0, at.space, 0};
        max = {at.x + random_.between(0, 3), at.y + random_.between(0, 3), at.z, at.layer, at.space, at.lod};
    }
    const std::optional<SavedCells> cells = saved_cells(min, max);
    if (!cells) return;
    trace.note("list the save", cells->size());
    const auto expect_listed = [&](const Id &id) {
        expect(!lies_between(id, min, max) || ledger_.marked.contains(id) || cells->contains(id), "the changed cell",
               id, "is not listed");
    };
    std::map<Id, std::uint32_t> entity_counts;
    for (const auto &[name, thing] : model_.state().things) {
        if (thing) ++entity_counts[thing->cell];
    }
    for (const auto &[name, data] : model_.state().own_data) {
        if (!model_.state().things.contains(name)) ++entity_counts[plan_.land->home_of(name)];
    }
    for (const auto &[id, count] : entity_counts) expect_listed(id);
    for (const auto &[id, content] : model_.state().chunks) expect_listed(id);
    for (const Id &id : model_.state().kept) expect_listed(id);

    const bool is_committed = stats().unsaved_entities == 0;
    for (const auto &[id, cell] : *cells) {
        expect(cell.written_s > 0, "the cell", id, "is listed with no time");
        if (id.layer != things) {
            if (!ledger_.marked.contains(id)) check_saved_chunk(id, cell);
            continue;
        }
        expect(model_.touched().contains(id) || model_.may_be_kept(id), "the cell", id, "is listed, and never changed");
        expect(!is_committed || cell.entity_count == entity_counts[id], "the cell", id, "is listed with",
               cell.entity_count, "entities, and not", entity_counts[id]);
    }
}

// Only in a plan that keeps, where the model allows for any generated chunk being in the save.
void Game::fill() {
    const int layer = random_.pick({ground, things, tiles, trees});
    if (!plan_.keeps || !plan_.filled[layer]) return;
    const Id min = near(layer);
    Id max = min;
    max.x += random_.between(0, 2);
    max.y += random_.between(0, 2);
    const ows_key low = min.key();
    const ows_key high = max.key();
    Progress progress{random_.chance(0.1)};
    const std::uint64_t failures = devices_.failures;
    end_frame();
    const ows_status status = ows_generator_fill(world_, &low, &high, Progress::note, &progress, &error_);
    trace.note(status == OWS_OK ? "fill" : "failed fill", min, max, status);
    if (is_failed_read(status, failures) || (status == OWS_ERROR_CANCELLED && progress.cancels)) return;
    if (status == OWS_ERROR_BUDGET && may_not_fit(most_made_things_bytes)) return;
    if (status != OWS_OK) return check_save_failure(status, error_.message);

    expect(!progress.cancels && progress.total > 0 && progress.done == progress.total, "a fill ended at", progress.done,
           "of", progress.total);
    for (Id id = min; id.y <= max.y; ++id.y) {
        for (id.x = min.x; id.x <= max.x; ++id.x) model_.keep(id);
    }
    save_.confirm(save_.add(model_.frozen()));
    stamp();
}

// Between sessions. Whatever ended the last one, and whatever ends this, the save is sound and keeps its frame.
void Game::compact() {
    const std::string path = save_path();
    // A crash in the first opening may leave no file, or an empty one.
    if (!std::filesystem::exists(path) || std::filesystem::is_empty(path)) return;
    if (!calm_ && random_.chance(0.3)) power_fails_at_ = disk_->operations + random_.below(16);
    for (const std::uint32_t kind : {OWS_SAVE_TASK_VERIFY, OWS_SAVE_TASK_COMPACT}) {
        auto task = sized<ows_save_task>();
        task.kind = kind;
        task.save = path.c_str();
        auto report = sized<ows_save_report>();
        const ows_status status = ows_save_run(&task, &report, &error_);
        if (is_failed_read(status, devices_.failures)) return trace.note("failed compaction");
        ok(status);
        expect(report.damaged == 0 && (kind != OWS_SAVE_TASK_COMPACT || report.free_bytes == 0), "the save has",
               report.damaged, "damaged things and", report.free_bytes, "free bytes");
    }
    trace.note(wreck_ ? "crash in a compaction" : "compact");
}

} // namespace ows::test::sim
