#include "sim/swaps.hpp"

namespace ows::test::sim {

std::optional<Id> Swaps::coarser_of(const Id &id) const {
    if (id.lod + 1 < layer_levels[id.layer]) return Id{id.x >> 1, id.y >> 1, id.z >> 1, id.layer, id.space, id.lod + 1};
    if (id.lod > 0 || !plan_.proxy_of[id.layer]) return std::nullopt;
    const int levels = plan_.levels_to_proxy(id.layer);
    return Id{id.x >> levels, id.y >> levels, 0, *plan_.proxy_of[id.layer], id.space};
}

std::vector<Id> Swaps::finer_of(const Id &id) const {
    if (id.lod > 0) return cells_under(id, id.layer, id.lod - 1);
    std::vector<Id> cells;
    for (int layer = 0; layer < layer_count; ++layer) {
        if (plan_.proxy_of[layer] == id.layer) std::ranges::copy(cells_under(id, layer, 0), std::back_inserter(cells));
    }
    return cells;
}

bool Swaps::is_covered(const Id &id) const {
    const std::optional<Id> above = coarser_of(id);
    return above && (ledger_.drawn.contains(*above) || is_covered(*above));
}

bool Swaps::may_be_covered(const Id &id) const {
    const std::optional<Id> above = coarser_of(id);
    return above && (ledger_.is_usable(*above) || may_be_covered(*above));
}

void Swaps::check_nothing_twice(bool is_at_rest) const {
    for (const Id &id : ledger_.drawn) {
        expect(switches_.is_on(id.layer), "the chunk", id, "is shown, and its layer is not on");
        expect(!is_covered(id), "the chunk", id, "and a coarser one are both shown");
    }
    if (!ledger_.has_shows[things]) return;
    for (const auto &[name, thing] : ledger_.active) {
        expect(switches_.is_on(things), thing, "is active, and its layer is not on");
        expect(!is_covered(thing.cell) || (!is_at_rest && model_.touched().contains(thing.cell)), thing,
               "and its proxy are both shown");
    }
}

void Swaps::check_things_are_whole(const Id &cell, const Id &hidden) const {
    if (model_.touched().contains(cell) || ledger_.unpatched) return;
    for (const Thing &thing : model_.things_in(cell))
        expect(ledger_.active.contains(thing.name), "neither", hidden, "nor", thing, "is shown");
}

bool Swaps::check_whole(const Id &id, const Id &hidden) const {
    if (id.layer == things) check_things_are_whole(id, hidden);
    // A cell of entities may be there and hold none.
    if (id.layer == things || ledger_.drawn.contains(id)) return true;
    const bool must_be_there = ledger_.is_usable(id) || model_.has_always_existed(id);
    const std::vector<Id> finer = finer_of(id);
    const auto is_hidden = [&](const Id &cell) { return cell.layer != things && !ledger_.drawn.contains(cell); };
    // Where a cell is absent, the finer ones come as they load.
    if (!must_be_there)
        return !std::ranges::all_of(finer, is_hidden) ||
               std::ranges::any_of(finer, [&](const Id &cell) { return ledger_.is_usable(cell); });
    bool any = false;
    for (const Id &cell : finer) any = check_whole(cell, hidden) || any;
    expect(any, "neither", hidden, "nor anything in place of", id, "is shown");
    return true;
}

void Swaps::check(bool is_at_rest) const {
    check_nothing_twice(is_at_rest);
    for (const auto &[id, chunk] : ledger_.resident) {
        if (id.layer == OWS_ASSET_LAYER || id.layer == things || !ledger_.has_shows[id.layer]) continue;
        if (!chunk.is_usable || !switches_.is_on(id.layer) || ledger_.drawn.contains(id)) continue;
        const bool covered = is_covered(id);
        if (!covered) check_whole(id, id);
        if (id.lod == 0 && !covered) trace.note("proxy that has given way", id);
        if (covered && plan_.proxy_of[id.layer]) trace.note("chunk under a shown proxy", id);
    }
}

void Swaps::check_proxies_give_way(std::span<const Observer> observers) const {
    std::array<Ids, layer_count> wanted;
    for (int layer = 0; layer < layer_count; ++layer) {
        for (const Observer &observer : plan_.proxy_of[layer] ? observers : observers.first(0)) {
            for (const Id &id : observer.window(layer, observer.reach[layer].radius))
                wanted[layer].insert(*coarser_of(id));
        }
    }
    for (const Id &id : ledger_.drawn) {
        if (!plan_.is_proxy(id.layer)) continue;
        const std::vector<Id> finer = finer_of(id);
        const auto is_wanted = [&](const Id &cell) { return wanted[cell.layer].contains(id); };
        const auto exists = [&](const Id &cell) {
            return cell.layer == things ? !model_.things_in(cell).empty() : model_.chunk(cell).has_value();
        };
        expect(!std::ranges::all_of(finer, is_wanted) || std::ranges::none_of(finer, exists), "the proxy", id,
               "never gives way");
    }
}

} // namespace ows::test::sim
