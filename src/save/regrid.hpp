#pragma once

#include "pack/schema.hpp"
#include "save/transfer.hpp"

namespace ows::save {

// Moves a save's entities into other cells, for the layers whose cell size has changed, or that have become or ceased
// to be by bounds. Saved positions are absolute, so only the cells change. Its calls block, and keys are the save's.
class Regrid {
public:
    using VisitPacked = std::function<bool(const Key &cell, std::uint64_t id)>;
    // What is known of the world beyond its layers.
    struct World {
        // Null, or the space of that name.
        std::function<const pack::SpaceInfo *(const std::string &)> find_space{};
        // Visits the entities that the packs have in the layers that change, until a visit gives false.
        std::function<void(const VisitPacked &)> for_each_packed{};
    };

    // Finds the layers of the save that can become like their namesakes in `wanted`. Those with a chunk cannot.
    Regrid(Reader &save, std::span<const SavedNames::Layer> wanted);

    [[nodiscard]] bool is_needed() const noexcept { return layers_.any(); }
    [[nodiscard]] bool changes(std::uint8_t layer) const noexcept { return layers_[layer]; }
    // The save's, afterwards.
    [[nodiscard]] const SavedNames &names() const noexcept { return names_; }

    // As one commit. A damaged entity stays damaged.
    void run(Store &store, const World &world, const OnProgress &on_progress) const;

private:
    [[nodiscard]] bool changes(const std::optional<Key> &cell) const noexcept { return cell && layers_[cell->layer]; }
    [[nodiscard]] Key cell_at(Key grid, const Vec3 &position) const noexcept;
    // The best guess where only the old cell is known.
    [[nodiscard]] Key cell_in_middle_of(const Key &old) const noexcept;
    [[nodiscard]] Key cell_of(const Changes::Entity &entity, const World &world) const;
    [[nodiscard]] Changes::Entity moved(Changes::Entity entity, const World &world) const;

    SavedNames old_names_, names_;
    std::bitset<256> layers_;
};

} // namespace ows::save
