#include "core/crossings.hpp"

namespace ows::core {

void Crossings::enter(Observer &observer, const Window &window, const Window &before) {
    const std::uint16_t required_too = window.all_required ? 1 : 0;
    const auto adding = [&](Kind kind) {
        return [&, kind](const Run &run) { add({kind, required_too, 0, run, &observer, &window}, window.bricks); };
    };
    window.wanted.for_each_not_in(before.wanted, adding(Kind::want));
    window.required.for_each_not_in(before.required, [&](const Run &run) {
        adding(Kind::require)(run);
        before.wanted.for_each_in({{run.first, run.y, run.z}, {run.last, run.y, run.z}}, adding(Kind::promote));
    });
    window.kept.for_each_not_in(before.kept, adding(Kind::keep));
}

// The margin goes first, so that a cell that leaves altogether changes shelf only once.
void Crossings::leave(const Window &before, const HeldBricks &held, const Window &after) {
    const std::uint16_t required_too = before.all_required ? 1 : 0;
    const auto adding = [&](Kind kind) {
        return [&, kind](const Run &run) { add({kind, required_too, 0, run, nullptr, nullptr}, held); };
    };
    before.kept.for_each_not_in(after.kept, adding(Kind::unkeep));
    before.required.for_each_not_in(after.required, adding(Kind::unrequire));
    before.wanted.for_each_not_in(after.wanted, adding(Kind::unwant));
}

void Crossings::add(Crossing crossing, const HeldBricks &held) {
    held.for_each_part(Run(crossing.run), [&](ChunkId first, const Run &part) {
        if (waiting_count_ == waiting_.size()) count();
        crossing.first = first;
        crossing.run = part;
        prefetch(&bricks_.cell(first));
        waiting_[waiting_count_++] = crossing;
    });
}

void Crossings::count() {
    for (const Crossing &crossing : std::span(waiting_).first(std::exchange(waiting_count_, 0))) count(crossing);
}

void Crossings::offer(const Crossing &crossing, ChunkId id, Cell &cell, std::int64_t x) {
    const bool nothing_to_get = cell.content == Content::unlocated || cell.content == Content::absent;
    if (cell.shelf == Shelf::none && (nothing_to_get || cell.shown == Shown::current)) return;
    const Urgency urgency = crossing.observer->urgency_at(*crossing.window, x, crossing.run.y, crossing.run.z);
    if (chunks_.want(id, cell, urgency)) crossing.observer->queue.push({urgency, id});
}

void Crossings::count(const Crossing &crossing) {
    const std::uint16_t required_too = crossing.required_too;
    const auto each = [&](auto &&visit) {
        ChunkId id = crossing.first;
        Cell *cell = &bricks_.cell(id);
        for (std::int64_t x = crossing.run.first; x <= crossing.run.last; ++x) visit(id++, *cell++, x);
    };
    switch (crossing.kind) {
    case Kind::want:
        return each([&](ChunkId id, Cell &cell, std::int64_t x) {
            ++cell.wanted;
            cell.required += required_too;
            offer(crossing, id, cell, x);
        });
    case Kind::require: return each([](ChunkId, Cell &cell, std::int64_t) { ++cell.required; });
    case Kind::promote: return each([&](ChunkId id, Cell &cell, std::int64_t x) { offer(crossing, id, cell, x); });
    case Kind::keep:
        return each([&](ChunkId id, Cell &cell, std::int64_t) {
            if (++cell.kept == 1 && cell.shelf >= Shelf::lingering) chunks_.note_interest(id, cell);
        });
    case Kind::unkeep:
        return each([&](ChunkId id, Cell &cell, std::int64_t) {
            if (--cell.kept == 0 && cell.wanted == 0) chunks_.note_interest(id, cell);
        });
    case Kind::unrequire: return each([](ChunkId, Cell &cell, std::int64_t) { --cell.required; });
    case Kind::unwant:
        return each([&](ChunkId id, Cell &cell, std::int64_t) {
            cell.required -= required_too;
            if (--cell.wanted == 0) chunks_.note_interest(id, cell);
        });
    }
}

} // namespace ows::core
