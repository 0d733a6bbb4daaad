#pragma once

#include "grid/zones.hpp"
#include "save/leases.hpp"

#include <unordered_map>

namespace ows::save::postgres {

// How the database's rows are keyed, as docs/database-format.md describes it.
//
// A layer or a space goes by a hash of its name, since servers that never talk to each other must agree on it. The
// numbers in a Key are only those of one opening.
class RowKeys {
public:
    // A cell's key is that of its brick, and then its slot.
    static constexpr std::size_t brick_bytes = 29;
    using Cell = std::array<std::byte, brick_bytes + 1>;

    explicit RowKeys(const Vec3 &zone_size) noexcept : zones_(zone_size) {}

    [[nodiscard]] const SavedNames &names() const noexcept { return names_; }
    [[nodiscard]] const Vec3 &zone_size() const noexcept { return zones_.size(); }
    // Takes those past its own, which must be their start. True if there were any.
    bool learn(const SavedNames &names);
    // These pass over a name that it has.
    void add_layer(SavedNames::Layer layer);
    void add_space(const std::string &name);
    void replace_layer(std::size_t number, const SavedNames::Layer &layer) { names_.layers.at(number) = layer; }
    [[nodiscard]] static std::uint64_t tag_of(std::string_view name) noexcept;

    [[nodiscard]] Cell encode(const Key &cell) const;
    // Of a cell or of a brick. Empty if it is malformed, or of a layer or a space that it has no name for.
    [[nodiscard]] std::optional<Key> decode(format::ByteView bytes) const noexcept;

    [[nodiscard]] std::uint64_t zone_of(const Key &cell) const;
    [[nodiscard]] std::vector<std::uint64_t> zones_of_brick(const Key &brick) const;
    [[nodiscard]] static std::uint64_t zone_of(std::string_view record) noexcept;
    [[nodiscard]] std::uint64_t zone_of(const Leasable &what) const;

private:
    [[nodiscard]] std::uint64_t tag_of_zone(const Key &zone) const;

    ZoneGrid zones_;
    SavedNames names_;
    std::vector<std::uint64_t> layer_tags_, space_tags_;
    std::unordered_map<std::uint64_t, std::uint16_t> space_numbers_;
};

} // namespace ows::save::postgres
