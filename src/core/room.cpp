#include "core/room.hpp"

namespace ows::core {

bool Room::can_give(const Cell &cell) const noexcept {
    const bool holds = cell.held_bytes() > 0 || cell.shown == Shown::outdated || cell.holds_needs || cell.shows_needs;
    const bool leaves = cell.shelf == Shelf::evicting || cell.shelf == Shelf::locked;
    return holds && !leaves && !cell.pinned && (counts_locked_ || !cell.locked);
}

std::uint64_t Room::assets_freed_with(ChunkId id) {
    std::uint64_t bytes = 0;
    if (!needs_.assets().empty())
        needs_.suppose_gone(id, [&](ChunkId asset) { bytes += bricks_.cell(asset).held_bytes(); });
    return bytes;
}

std::int64_t Room::coming_bytes() {
    const Shelves &shelves = chunks_.shelves();
    if (!std::exchange(supposed_, true) && !needs_.assets().empty()) {
        needs_.reset_supposition();
        leaving_asset_bytes_ = 0;
        for (ChunkId id : {shelves.oldest(Shelf::evicting), counts_locked_ ? shelves.oldest(Shelf::locked) : no_id}) {
            for (; id != no_id; id = shelves.next(id)) leaving_asset_bytes_ += assets_freed_with(id);
        }
    }
    const std::uint64_t leaving = shelves.bytes(Shelf::evicting) + shelves.bytes(Shelf::cache) + leaving_asset_bytes_ +
                                  (counts_locked_ ? shelves.bytes(Shelf::locked) : 0);
    return budget_.room() + static_cast<std::int64_t>(budget_.draining() + leaving);
}

void Room::displace(ChunkId id) {
    chunks_.displace(id);
    assets_.catch_up();
    chunks_.end_merge();
    supposed_ = false;
}

// A cell is as urgent as the observer that wants it most finds it.
void Room::rank() {
    if (std::exchange(ranked_, true)) return;
    holders_.clear();
    interest_.for_each([&](const Observer &observer) {
        for (const Window &window : observer.windows) {
            window.wanted.for_each([&](const Run &run) {
                window.bricks.for_each(bricks_, run, [&](ChunkId id, Cell &cell, std::int64_t x) {
                    if (!can_give(cell) && !(cell.required > 0 && cell.needs_start())) return;
                    const Urgency urgency = observer.urgency_at(window, x, run.y, run.z, true);
                    if (!cell.marked) holders_.push_back({0, id});
                    cell.urgency = cell.marked ? std::min(cell.urgency, urgency) : urgency;
                    cell.marked = true;
                });
            });
        }
    });
    interest_.for_each([&](const Observer &observer) {
        for (const auto [urgency, id] : observer.forecast.cells) {
            if (Cell &cell = bricks_.cell(id); cell.marked) cell.urgency = std::min(cell.urgency, urgency);
        }
    });
    unstarted_required_bytes_ = 0;
    for (Ranked &entry : holders_) {
        Cell &cell = bricks_.cell(entry.id);
        cell.marked = false;
        entry.urgency = cell.urgency;
        if (cell.required > 0 && cell.needs_start())
            unstarted_required_bytes_ += chunks_.bytes_to_start(entry.id, cell);
    }
    std::erase_if(holders_, [&](const Ranked &entry) { return !can_give(bricks_.cell(entry.id)); });
    radix_sort(holders_, scratch_, [](const Ranked &entry) { return entry.urgency; });
}

Room::Outlook Room::make(std::uint64_t bytes, Urgency urgency) {
    const Outlook outlook = find(bytes, urgency);
    if (outlook != Outlook::none || counts_locked_ || !chunks_.any_locked() || need_of(urgency) == Need::foreseen)
        return outlook;
    // The write that was refused may be a lock's own, which stays until there is room. So required chunks go first.
    if (budget_.demand() > 0 && need_of(urgency) != Need::required) return outlook;
    counts_locked_ = true;
    ranked_ = supposed_ = false;
    return find(bytes, urgency);
}

Room::Outlook Room::find(std::uint64_t bytes, Urgency urgency) {
    const auto needed = static_cast<std::int64_t>(bytes);
    while (coming_bytes() < needed) {
        const ChunkId id = chunks_.give_up_hysteresis();
        if (id == no_id) break;
        if (counts_locked_ || !bricks_.cell(id).locked) leaving_asset_bytes_ += assets_freed_with(id);
    }
    if (coming_bytes() >= needed) return Outlook::coming;
    const Outlook without = chunks_.sources_in_flight() > 0 ? Outlook::unknown : Outlook::none;

    rank_foreseen();
    if (need_of(urgency) == Need::foreseen) {
        // Forecasts waver, and a read that is swapped for a slightly better one is wasted.
        return displace_enough(foreseen_, needed, clearly_less_urgent(urgency)) ? Outlook::coming : without;
    }
    while (!foreseen_.empty() && coming_bytes() < needed) {
        displace(foreseen_.back().id);
        foreseen_.pop_back();
    }
    if (coming_bytes() >= needed) return Outlook::coming;
    if (without == Outlook::unknown) return without;
    rank();
    return displace_enough(holders_, needed, urgency) ? Outlook::coming : Outlook::none;
}

// Displaces the least urgent of `ranked` until `needed` bytes are coming; none if those beyond `urgency` are too few.
bool Room::displace_enough(std::vector<Ranked> &ranked, std::int64_t needed, Urgency urgency) {
    std::size_t kept = ranked.size();
    for (std::int64_t found = coming_bytes(); found < needed;) {
        supposed_ = false;
        if (kept == 0 || ranked[kept - 1].urgency <= urgency) return false;
        const ChunkId id = ranked[--kept].id;
        found += static_cast<std::int64_t>(bricks_.cell(id).held_bytes() + assets_freed_with(id));
    }
    for (; ranked.size() > kept; ranked.pop_back()) displace(ranked.back().id);
    return true;
}

void Room::rank_foreseen() {
    if (std::exchange(foreseen_ranked_, true)) return;
    foreseen_.clear();
    interest_.for_each([&](const Observer &observer) {
        for (const auto [urgency, id] : observer.forecast.cells) {
            Cell &cell = bricks_.cell(id);
            if (cell.wanted > 0 || cell.shown != Shown::no || !can_give(cell)) continue;
            if (!cell.marked) foreseen_.push_back({0, id});
            const Urgency now = with_need(urgency, Need::foreseen);
            cell.urgency = cell.marked ? std::min(cell.urgency, now) : now;
            cell.marked = true;
        }
    });
    for (Ranked &entry : foreseen_) {
        bricks_.cell(entry.id).marked = false;
        entry.urgency = bricks_.cell(entry.id).urgency;
    }
    radix_sort(foreseen_, scratch_, [](const Ranked &entry) { return entry.urgency; });
}

void Room::make_what_it_can() {
    if (budget_.excess() + budget_.demand() + budget_.marks_demand() == 0) return;
    rank();
    const auto free_up = [this](std::uint64_t bytes) {
        return displace_enough(holders_,
                               static_cast<std::int64_t>(bytes) - static_cast<std::int64_t>(budget_.kept_free()), 0);
    };
    for (const std::uint64_t bytes : {std::max(budget_.demand(), budget_.marks_demand()), budget_.marks_demand()}) {
        if (free_up(bytes)) return;
    }
    if (budget_.excess() == 0 || free_up(0)) return;
    for (; !holders_.empty(); holders_.pop_back()) displace(holders_.back().id);
}

bool Room::give_up_outdated(bool nothing_starts) {
    rank();
    const auto displace_if_outdated = [&](const Ranked &entry) {
        const Cell &cell = bricks_.cell(entry.id);
        const bool waits = cell.shown == Shown::outdated &&
                           ((nothing_starts && cell.needs_start()) || (cell.blocked && chunks_.loading_count() == 0));
        if (waits) displace(entry.id);
        return waits;
    };
    return std::erase_if(holders_, displace_if_outdated) > 0;
}

std::uint64_t Room::shortfall() {
    begin_pass();
    counts_locked_ = true;
    rank();
    std::int64_t lacking =
        static_cast<std::int64_t>(unstarted_required_bytes_ + assets_.unstarted_required_bytes()) - coming_bytes();
    const auto spare = [&](ChunkId id) {
        lacking -= static_cast<std::int64_t>(bricks_.cell(id).held_bytes() + assets_freed_with(id));
    };
    for (const Shelf shelf : {Shelf::foreseen, Shelf::lingering, Shelf::margin}) {
        for (ChunkId id = chunks_.shelves().oldest(shelf); id != no_id; id = chunks_.shelves().next(id)) spare(id);
    }
    for (const Ranked &entry : holders_) {
        if (need_of(entry.urgency) != Need::required) spare(entry.id);
    }
    supposed_ = false;
    return static_cast<std::uint64_t>(std::max<std::int64_t>(lacking, 0));
}

} // namespace ows::core
