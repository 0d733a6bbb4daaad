#include "pack/read/entity_census.hpp"

#include "base/messages.hpp"
#include "format/entity_levels.hpp"

namespace ows::pack {
namespace {

template <class Visit>
void for_each_entity_id(format::ByteView cell, Visit visit) {
    if (cell.empty() || entities::check_cell(cell) != nullptr) return;
    std::vector<std::string_view> names;
    entities::decode_cell(cell, {}, names, [&](const entities::View &entity) { visit(entity.id); });
}

} // namespace

bool EntityCensus::holds_entities(const Key &key) const noexcept {
    const LayerInfo &layer = catalog_.schema().layers[key.layer];
    return key.lod == 0 ? layer.format == entities::layer_format
                        : entities::is_by_bounds(layer.format, layer.parameters);
}

bool EntityCensus::is_visible(const Key &key, std::size_t place) {
    try {
        return place + 1 == catalog_.pack_count() || scanner_.locate(key).pack == place;
    } catch (const Error &failure) {
        if (failure.status() != OWS_ERROR_CORRUPT) throw;
        return false; // A later pack's index is damaged, which the check of that pack reports.
    }
}

void EntityCensus::count(const Key &key, std::size_t place, format::ByteView bytes) {
    if (!holds_entities(key) || !is_visible(key, place)) return;
    for_each_entity_id(bytes, [&](std::uint64_t id) { ids_.push_back(id); });
}

void EntityCensus::keep_only_repeats() {
    std::sort(ids_.begin(), ids_.end());
    auto kept = ids_.begin();
    for (auto at = ids_.begin(); (at = std::adjacent_find(at, ids_.end())) != ids_.end();) {
        const std::uint64_t id = *at;
        while (at != ids_.end() && *at == id) ++at;
        *kept++ = id;
    }
    ids_.erase(kept, ids_.end());
}

std::string EntityCensus::describe_repeat(std::uint64_t id, const Key &first, const Key &second) {
    const auto describe = [&](const Key &cell) {
        return catalog_.schema().describe(cell) + " in " + in_quotes(catalog_.pack(scanner_.locate(cell).pack).path());
    };
    return "Entity " + std::to_string(id) + " lies in both " + describe(first) + " and " + describe(second) +
           ". A patch that moves an entity must also rewrite its old cell.";
}

void EntityCensus::report_repeats(const std::function<void(const Key &, const std::string &)> &report,
                                  const std::function<void()> &on_step) {
    keep_only_repeats();
    if (ids_.empty()) return;
    constexpr Key unseen{0, 0, 0, 0, asset_layer, 0};
    std::vector<Key> first_cells(ids_.size(), unseen);
    const auto meet = [&](std::uint64_t id, const Key &cell) {
        const auto found = std::lower_bound(ids_.begin(), ids_.end(), id);
        if (found == ids_.end() || *found != id) return;
        Key &first = first_cells[static_cast<std::size_t>(found - ids_.begin())];
        if (first == unseen) {
            first = cell;
        } else {
            report(cell, describe_repeat(id, first, cell));
        }
    };
    constexpr std::size_t listed_at_once = 1024;
    std::vector<Listed> chunks;
    for (scanner_.list(std::nullopt, listed_at_once, chunks); !chunks.empty();
         scanner_.list(chunks.back().key, listed_at_once, chunks)) {
        for (const Listed &chunk : chunks) {
            const auto content = holds_entities(chunk.key) ? scanner_.read(chunk.key) : std::nullopt;
            if (!content) continue;
            for_each_entity_id(content->bytes, [&](std::uint64_t id) { meet(id, chunk.key); });
            on_step();
        }
    }
}

} // namespace ows::pack
