#include "save/entity_bases.hpp"

#include "format/checksum.hpp"
#include "format/entity_body.hpp"
#include "grid/vector.hpp"

#include <algorithm>

namespace ows::save {
namespace {

// About 16 MiB.
constexpr std::size_t most_held_bases = 1U << 20U;
// What a cell takes, in bases that would take as much.
constexpr std::size_t held_cell_cost = 8;

void decode_packed_cell(pack::Scanner &packs, const Key &cell,
                        const std::function<void(const entities::View &)> &visit) {
    const std::optional<pack::Scanner::Content> content = packs.read(cell);
    if (!content || content->bytes.empty()) return;
    // Copied to align it.
    const format::Bytes chunk(content->bytes.begin(), content->bytes.end());
    if (const char *fault = entities::check_cell(chunk)) throw Error(OWS_ERROR_CORRUPT, fault);
    const Vec3 size = scaled(packs.schema().layers[cell.layer].cell_size, 1U << cell.lod);
    std::vector<std::string_view> names;
    entities::decode_cell(chunk, entities::corner_of(cell, size), names, visit);
}

} // namespace

CellBases::CellBases(pack::Scanner &packs, const Key &cell) {
    format::Bytes bytes;
    try {
        decode_packed_cell(packs, cell, [&](const entities::View &entity) {
            // Adding 0 turns -0.0 into 0.0.
            const Vec3 position{entity.position[0] + 0.0, entity.position[1] + 0.0, entity.position[2] + 0.0};
            bytes.clear();
            entities::append_body(entity, bytes);
            const std::uint64_t hash = format::checksum(bytes, format::checksum(std::as_bytes(std::span(position))));
            bases_.emplace_back(entity.id, static_cast<std::uint32_t>(hash) | 1U);
        });
    } catch (const Error &) {
        return;
    }
    std::ranges::sort(bases_);
    are_known_ = true;
}

CellBases CellBases::of_empty_cell() noexcept {
    CellBases none;
    none.are_known_ = true;
    return none;
}

std::uint32_t CellBases::of(std::uint64_t id) const noexcept {
    if (!are_known_) return unknown_base;
    const auto found = std::ranges::lower_bound(bases_, std::pair(id, std::uint32_t{0}));
    return found != bases_.end() && found->first == id ? found->second : std::uint32_t{absent_base};
}

std::uint32_t BaseFinder::operator()(const Key &origin, std::uint64_t id) {
    if (!entities::is_authored(id)) return unknown_base;
    auto cell = cells_.find(origin);
    if (cell == cells_.end()) {
        if (held_ > most_held_bases) {
            cells_.clear();
            held_ = 0;
        }
        cell = cells_.emplace(origin, read_(origin)).first;
        held_ += cell->second.size() + held_cell_cost;
    }
    return cell->second.of(id);
}

void for_each_packed_entity(pack::Scanner &packs, const std::bitset<256> &layers,
                            const std::function<void()> &before_read,
                            const std::function<bool(const Key &, std::uint64_t)> &visit) {
    constexpr std::size_t listed_at_once = 256;
    std::vector<pack::Listed> chunks;
    std::optional<Key> after;
    bool goes_on = true;
    while (goes_on) {
        before_read();
        packs.list(after, listed_at_once, chunks);
        if (chunks.empty()) return;
        after = chunks.back().key;
        // With such a level, the list goes on behind that layer.
        if (!layers[after->layer]) after->lod = OWS_MAX_LODS;
        for (const pack::Listed &chunk : chunks) {
            if (!goes_on || !layers[chunk.key.layer]) continue;
            before_read();
            std::vector<std::uint64_t> ids;
            try {
                decode_packed_cell(packs, chunk.key, [&](const entities::View &entity) { ids.push_back(entity.id); });
            } catch (const Error &failure) {
                if (failure.status() != OWS_ERROR_CORRUPT) throw;
            }
            goes_on = std::ranges::all_of(ids, [&](std::uint64_t id) { return visit(chunk.key, id); });
        }
    }
}

} // namespace ows::save
