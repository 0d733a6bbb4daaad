#pragma once

#include "common/world.hpp"
#include "import/pack_writer.hpp"

#include <map>
#include <set>

namespace ows::tools {

// Gives each entity of a played world an id that a pack takes, which is from 1 to 2^62 - 1.
//
// That is its id without the top two bits, so an authored one is kept, and any id is the same in each export. Where
// two ids differ only in those bits, one that is not authored gets a hash of its id. It takes 8 bytes an entity.
class PackIds {
public:
    // First note every id, then close, and then take each once.
    void note(uint64_t id);
    void close();
    uint64_t take(uint64_t id);

    [[nodiscard]] uint64_t renumbered() const { return hashed_.size(); }

private:
    std::vector<uint64_t> usual_;
    std::set<uint64_t> hashed_;
};

// Copies a world's entities to a pack, which takes each only in the cell that its position lies in.
//
// An entity that has left the map is still owned by its last cell. It waits in memory until its true cell is written.
class EntityCopy {
public:
    // Says whether the pack will have an asset of that name.
    using HasAsset = std::function<bool(const char *)>;

    EntityCopy(const World &world, PackWriter &writer, HasAsset has_asset)
        : world_(world), writer_(writer), has_asset_(std::move(has_asset)) {}

    // First survey every cell of entities, then close, then copy each, and finish.
    void survey(const ows_key &cell);
    void close() { ids_.close(); }
    void copy(const ows_key &cell);
    void finish();

    [[nodiscard]] uint64_t renumbered() const { return ids_.renumbered(); }
    [[nodiscard]] uint64_t off_map() const { return off_map_; }
    // Those that were beyond the range of cells, and were brought back to their last one.
    [[nodiscard]] uint64_t fetched() const { return fetched_; }

private:
    // An entity with its own copy of what it points to.
    struct Stray {
        ows_entity entity;
        std::string type, data;
        std::vector<std::string> assets;
    };
    struct KeyLess {
        bool operator()(const ows_key &a, const ows_key &b) const {
            return std::tie(a.space, a.layer, a.lod, a.x, a.y, a.z) < std::tie(b.space, b.layer, b.lod, b.x, b.y, b.z);
        }
    };

    [[nodiscard]] double cell_side(const ows_entity &entity, size_t axis, uint8_t lod) const;
    // The cell of its position at that level. Empty if none reaches that far.
    [[nodiscard]] std::optional<ows_key> true_cell(const ows_entity &entity, uint8_t lod) const;
    [[nodiscard]] bool is_at_home(const ows_entity &entity) const;
    void keep_stray(ows_entity entity);
    void write(ows_key cell, std::vector<ows_entity> entities);

    const World &world_;
    PackWriter &writer_;
    HasAsset has_asset_;
    PackIds ids_;
    std::map<ows_key, std::vector<Stray>, KeyLess> strays_;
    uint64_t off_map_ = 0, fetched_ = 0;
};

} // namespace ows::tools
