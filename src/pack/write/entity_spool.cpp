#include "pack/write/entity_spool.hpp"

#include "base/error.hpp"
#include "format/entity_body.hpp"
#include "format/fields.hpp"

#include <utility>

namespace ows::pack {
namespace {

// A batch is `is_named` and a count, and then the id, the position and the body of each entity.
format::Bytes encode_entity_batch(std::span<const entities::View> batch, bool is_named) {
    format::FieldWriter fields;
    fields.number(is_named ? 1 : 0);
    fields.number(batch.size());
    format::Bytes body;
    for (const entities::View &entity : batch) {
        body.clear();
        entities::append_body(entity, body);
        fields.number(entity.id);
        fields.bytes(std::as_bytes(std::span(entity.position)));
        fields.bytes(body);
    }
    return fields.take();
}

void decode_entity_batches(EntitySpool::Cell &cell) {
    std::vector<std::string_view> names;
    std::vector<std::size_t> asset_counts;
    for (format::FieldReader fields(cell.bytes); !fields.rest().empty();) {
        cell.named_count += fields.up_to<std::size_t>(1);
        for (std::uint64_t left = fields.number(); left > 0; --left) {
            const std::uint64_t id = fields.number();
            const auto position = format::load<Vec3>(fields.bytes().data());
            entities::View &entity = cell.entities.emplace_back(entities::decode_body(fields.bytes(), names));
            entity.id = id;
            entity.position = position;
            cell.asset_names.insert(cell.asset_names.end(), entity.assets.begin(), entity.assets.end());
            asset_counts.push_back(entity.assets.size());
        }
    }
    // Only now do the names stay where they are.
    std::span<const std::string_view> rest = cell.asset_names;
    for (std::size_t at = 0; at < cell.entities.size(); ++at) {
        cell.entities[at].assets = rest.first(asset_counts[at]);
        rest = rest.subspan(asset_counts[at]);
    }
}

} // namespace

void EntitySpool::add(const Order &cell, std::span<const entities::View> entities, bool is_named) {
    const format::Bytes batch = encode_entity_batch(entities, is_named);
    const format::Extent extent{bytes_.size(), static_cast<std::uint32_t>(batch.size())};
    bytes_.append(batch);
    batches_.add({{}, cell, extent});
}

std::optional<PackEntry> EntitySpool::next_batch() {
    if (waiting_) return std::exchange(waiting_, std::nullopt);
    while (const std::optional<PackEntry> batch = batches_.next()) {
        const auto range = std::ranges::upper_bound(dropped_, batch->extent.offset, {}, &Range::end);
        if (range == dropped_.end() || batch->extent.offset < range->start) return batch;
    }
    return std::nullopt;
}

bool EntitySpool::take(Cell &out) {
    std::optional<PackEntry> batch = next_batch();
    if (!batch) {
        bytes_.clear();
        return false;
    }
    out = {};
    for (out.order = batch->order; batch && batch->order == out.order; batch = next_batch()) {
        const std::size_t start = out.bytes.size();
        require(start + batch->extent.stored_bytes <= OWS_MAX_CHUNK_BYTES,
                "The large entities that go to one coarse cell may take at most 1 GiB.");
        out.bytes.resize(start + batch->extent.stored_bytes);
        bytes_.read(batch->extent.offset, std::span(out.bytes).subspan(start));
    }
    waiting_ = batch;
    decode_entity_batches(out);
    std::ranges::sort(out.entities, {}, &entities::View::id);
    return true;
}

} // namespace ows::pack
