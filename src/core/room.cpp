#include "core/room.hpp"

namespace ows::core {
namespace {

bool can_give(const Cell &cell) noexcept {
    return cell.shelf != Shelf::evicting && (cell.held_bytes() > 0 || cell.shown == Shown::outdated);
}

} // namespace

std::int64_t Room::coming_bytes() const noexcept {
    return budget_.room() + static_cast<std::int64_t>(budget_.draining() + chunks_.shelves().bytes(Shelf::evicting));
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
                    const Urgency urgency =
                        window.urgency_at(window.need_at(x, run.y, run.z), observer.spec.priority, x, run.y, run.z);
                    if (!cell.marked) holders_.push_back({0, id});
                    cell.urgency = cell.marked ? std::min(cell.urgency, urgency) : urgency;
                    cell.marked = true;
                });
            });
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
    const auto needed = static_cast<std::int64_t>(bytes);
    while (coming_bytes() < needed && chunks_.give_up_hysteresis()) {
    }
    if (coming_bytes() >= needed) return Outlook::coming;
    if (chunks_.sources_in_flight() > 0) return Outlook::unknown;

    rank();
    std::size_t kept = holders_.size();
    for (std::int64_t found = coming_bytes(); found < needed;) {
        if (kept == 0 || holders_[kept - 1].urgency <= urgency) return Outlook::none;
        found += static_cast<std::int64_t>(bricks_.cell(holders_[--kept].id).held_bytes());
    }
    for (; holders_.size() > kept; holders_.pop_back()) chunks_.displace(holders_.back().id);
    return Outlook::coming;
}

bool Room::give_up_outdated() {
    rank();
    const auto displace_if_outdated = [this](const Ranked &entry) {
        const Cell &cell = bricks_.cell(entry.id);
        const bool waits = cell.shown == Shown::outdated && cell.needs_start();
        if (waits) chunks_.displace(entry.id);
        return waits;
    };
    return std::erase_if(holders_, displace_if_outdated) > 0;
}

std::uint64_t Room::shortfall() {
    ranked_ = false;
    rank();
    const Shelves &shelves = chunks_.shelves();
    std::uint64_t spare = shelves.bytes(Shelf::cache) + shelves.bytes(Shelf::lingering) + shelves.bytes(Shelf::margin);
    for (const Ranked &entry : holders_) {
        if (need_of(entry.urgency) != Need::required) spare += bricks_.cell(entry.id).held_bytes();
    }
    const std::int64_t lacking =
        static_cast<std::int64_t>(unstarted_required_bytes_) - static_cast<std::int64_t>(spare) - coming_bytes();
    return static_cast<std::uint64_t>(std::max<std::int64_t>(lacking, 0));
}

} // namespace ows::core
