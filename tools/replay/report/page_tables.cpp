#include "replay/report/page_tables.hpp"

#include "common/text.hpp"
#include "replay/report/event_names.hpp"

#include <cmath>

namespace ows::tools {
namespace {

constexpr uint64_t small_world_entries = 65536;
constexpr uint64_t page_note_bytes = 2'000'000;
constexpr uint64_t page_bytes_per_cell = 24;
constexpr int64_t cell_has_gone = -1;

bool is_small_and_local(const World &world) {
    uint64_t entries = 0;
    for (const ows_pack_info &pack : world.packs()) {
        if (std::string_view(pack.path).find("://") != std::string_view::npos) return false;
        entries += pack.entries;
    }
    return entries > 0 && entries <= small_world_entries;
}

int position_decimals(double cell) {
    return cell > 0 ? static_cast<int>(std::clamp(std::ceil(2 - std::log10(cell)), 0.0, 12.0)) : 2;
}

} // namespace

PageTables::PageTables(const Scene &scene) : scene_(scene), decimals_(position_decimals(scene.finest_cell())) {
    for (uint32_t observer = 0; observer < std::min(scene.observers.size(), report_observers); ++observer)
        observers_.insert(observer);
}

std::string PageTables::position_json(const Vec3 &position) const {
    return fmt::format("{1:.{0}f},{2:.{0}f},{3:.{0}f}", decimals_, position[0], position[1], position[2]);
}

uint32_t PageTables::number_of(const ows_key &key) {
    const auto [found, is_new] = cell_numbers_.try_emplace(key, static_cast<uint32_t>(cells_.size()));
    if (is_new) {
        cells_.push_back({key, 0, 0, 0});
        bytes_ += page_bytes_per_cell;
        if (key.layer == OWS_ASSET_LAYER) bytes_ += asset_name(scene_, key).size();
    }
    return found->second;
}

// Each damaged chunk has a reason of its own, and a crowd has endless sets of waiters, so notes have a limit.
uint32_t PageTables::number_of(CellNote note) {
    if (note_bytes_ > page_note_bytes && !note_numbers_.contains(note)) {
        note.reason.clear();
        note.waiters.resize(std::min<size_t>(note.waiters.size(), 1));
    }
    const auto [found, is_new] = note_numbers_.try_emplace(note, static_cast<uint32_t>(notes_.size()));
    if (is_new) {
        notes_.push_back(fmt::format("[{},{},{}]", note.state, json_string(note.reason), json_numbers(note.waiters)));
        note_bytes_ += notes_.back().size();
        observers_.insert(note.waiters.begin(), note.waiters.end());
    }
    return found->second;
}

PageTables::NotesByCell PageTables::number_cells(const Snapshot &snapshot) {
    std::vector<uint32_t> notes;
    notes.reserve(snapshot.notes.size());
    for (const CellNote &note : snapshot.notes) notes.push_back(number_of(note));
    NotesByCell numbered;
    numbered.reserve(snapshot.cells.size());
    for (const Snapshot::Cell &cell : snapshot.cells) {
        const uint32_t number = number_of(cell.key);
        if (cell.size > 0) cells_[number].size = cell.size;
        numbered.emplace_back(number, notes[cell.note]);
    }
    std::sort(numbered.begin(), numbered.end());
    return numbered;
}

std::string PageTables::moment_json(const Snapshot &snapshot, std::string_view cells_name, const NotesByCell &cells) {
    const auto observer_json = [&](const std::pair<uint32_t, ReplayObserver> &item) {
        const auto &[number, observer] = item;
        observers_.insert(number);
        return fmt::format("[{},{},{},{:d},{:.6g},{:.6g},{:d}]", number, position_json(observer.at.position),
                           observer.at.space, observer.late, std::min(observer.radius, 1e18),
                           std::min(observer.required_radius, 1e18), observer.shape == OWS_SHAPE_BOX);
    };
    uint32_t before = 0;
    const std::string pairs = json_array(cells, [&](const auto &cell) {
        return fmt::format("{},{}", cell.first - std::exchange(before, cell.first), cell.second);
    });
    bytes_ += pairs.size();
    return fmt::format(R"({{"frame":{},"time":{:.3f},"cause":"{}","missing":{},"omitted":{},"observers":{},"{}":{}}})",
                       snapshot.frame, snapshot.path_s, snapshot.missing_count > 0 ? cause_names[snapshot.cause] : "",
                       snapshot.missing_count, snapshot.omitted_cells, json_array(snapshot.observers, observer_json),
                       cells_name, pairs);
}

std::string PageTables::next_moment_json(const Snapshot &snapshot) {
    NotesByCell cells = number_cells(snapshot);
    NotesByCell changes;
    auto old = last_.begin();
    for (const auto &cell : cells) {
        for (; old != last_.end() && old->first < cell.first; ++old) changes.emplace_back(old->first, cell_has_gone);
        const bool was_there = old != last_.end() && old->first == cell.first;
        if (!was_there || old->second != cell.second) changes.push_back(cell);
        if (was_there) ++old;
    }
    for (; old != last_.end(); ++old) changes.emplace_back(old->first, cell_has_gone);
    last_ = std::move(cells);
    return moment_json(snapshot, "changes", changes);
}

std::string PageTables::lone_moment_json(const Snapshot &snapshot) {
    return moment_json(snapshot, "cells", number_cells(snapshot));
}

bool PageTables::add_small_world() {
    if (scene_.packs == nullptr || !is_small_and_local(*scene_.packs)) return false;
    try {
        scene_.packs->for_each_chunk([&](const ows_chunk_entry &entry) {
            if (!scene_.visited.contains(entry.key.space)) return;
            ows_chunk_entry &cell = cells_[number_of(entry.key)];
            if (cell.size == 0) cell.size = entry.size;
            cell.stored_size = entry.stored_size;
        });
    } catch (const Failure &) {
        return false; // A damaged index is the run's to tell of, where the path meets it.
    }
    return true;
}

std::string PageTables::fields_json() const {
    std::vector<ows_key> assets;
    const std::string cells = json_array(cells_, [&](const ows_chunk_entry &cell) {
        const ows_key &key = cell.key;
        if (key.layer == OWS_ASSET_LAYER) assets.push_back(key);
        return fmt::format("{},{},{},{},{},{},{},{}", key.space, key.layer, key.lod, key.x, key.y, key.z, cell.size,
                           cell.stored_size);
    });
    const auto asset_member = [&](const ows_key &key) {
        return fmt::format(R"("{}":{})", key.x, json_string(asset_name(scene_, key)));
    };
    const auto observer_member = [&](uint32_t observer) {
        return fmt::format(R"("{}":{})", observer, json_string(scene_.observers[observer]));
    };
    return fmt::format(R"("cells":{},"notes":{},"assets":{},"observers":{})", cells,
                       json_array(notes_, std::identity{}), json_object(assets, asset_member),
                       json_object(observers_, observer_member));
}

} // namespace ows::tools
