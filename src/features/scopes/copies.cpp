#include "features/scopes/copies.hpp"

namespace ows::scopes {

using content::LooseChunk;
using world::ChunkView;

LooseChunk copy_chunk(std::span<const std::byte> bytes, std::span<const std::uint32_t> assets) {
    LooseChunk chunk{.absent = false, .asset_count = static_cast<std::uint16_t>(assets.size())};
    chunk.bytes.reserve(bytes.size() + assets.size_bytes());
    for (const std::span<const std::byte> part : {bytes, std::as_bytes(assets)})
        chunk.bytes.insert(chunk.bytes.end(), part.begin(), part.end());
    return chunk;
}

LooseChunk copy_chunk(const save::Write &write) {
    using Action = save::Action;
    require(write.record.empty() && write.action != Action::remove, "A scope can only write and delete chunks.");
    return write.action == Action::put ? copy_chunk(write.bytes, write.assets) : LooseChunk{};
}

ChunkView view_of(const LooseChunk &chunk) noexcept {
    static_assert(__STDCPP_DEFAULT_NEW_ALIGNMENT__ >= 16, "Chunks are promised to be 16-byte aligned.");
    if (chunk.absent) return {ChunkView::State::absent};
    const std::span<const std::byte> all = chunk.bytes;
    const std::size_t size = all.size() - (sizeof(std::uint32_t) * chunk.asset_count);
    return {ChunkView::State::present, all.first(size), all.subspan(size)};
}

EntityCopy::EntityCopy(const entities::View &view, const Key &home)
    : id(view.id), cell(home), position(view.position), bounds(view.bounds), distance(view.distance), type(view.type),
      assets(view.assets.begin(), view.assets.end()), data(view.data.begin(), view.data.end()) {}

EntityCopy::EntityCopy(const ows_entity &entity)
    : id(entity.id), cell(entity.cell), position(std::to_array(entity.position)), distance(entity.distance),
      flags(entity.flags), type(entity.type), assets(entity.assets, entity.assets + entity.asset_count),
      data(static_cast<const std::byte *>(entity.data), static_cast<const std::byte *>(entity.data) + entity.size) {
    std::ranges::copy(entity.bounds_max, std::ranges::copy(entity.bounds_min, bounds.begin()).out);
}

std::span<const ows_entity> EntityListing::assign(std::vector<EntityCopy> copies) {
    entities_.clear();
    names_.clear();
    copies_ = std::move(copies);
    std::ranges::sort(copies_, {}, &EntityCopy::id);
    for (const EntityCopy &copy : copies_) {
        for (const std::string &name : copy.assets) names_.push_back(name.c_str());
    }
    const char *const *names = names_.data();
    for (const EntityCopy &copy : copies_) {
        ows_entity &entity = entities_.emplace_back();
        entity.id = copy.id;
        entity.cell = copy.cell;
        std::ranges::copy(copy.position, entity.position);
        std::copy_n(copy.bounds.begin(), 3, entity.bounds_min);
        std::copy_n(copy.bounds.begin() + 3, 3, entity.bounds_max);
        entity.type = copy.type.c_str();
        entity.assets = std::exchange(names, names + copy.assets.size());
        entity.asset_count = static_cast<std::uint32_t>(copy.assets.size());
        entity.data = copy.data.data();
        entity.size = static_cast<std::uint32_t>(copy.data.size());
        entity.flags = copy.flags;
        entity.distance = copy.distance;
    }
    return entities_;
}

void GivenCopies::add(const EntityCopy &copy) {
    std::span<const std::string_view> names;
    if (!copy.assets.empty()) names = names_.emplace_back(copy.assets.begin(), copy.assets.end());
    given_.push_back(
        {{copy.id, copy.position, copy.bounds, copy.type, names, copy.data}, copy.cell.space, copy.cell.layer});
}

} // namespace ows::scopes
