#pragma once

#include "save/row_codec.hpp"
#include "save/sqlite/sqlite.hpp"

#include <functional>

namespace ows::save {

// An ordered map that vouches for all else in a save. Damage to a tree can hide a row with no trace, so each entry is
// kept in two trees, with a checksum, and either copy serves.
class Index {
public:
    Index(Database &database, RowCodec &codec) noexcept : database_(database), codec_(codec) {}

    // Empty for none. Throws if no copy is sound.
    [[nodiscard]] std::optional<format::Bytes> get(format::ByteView key);
    // The same for a reader that has kept what it made of an entry. `version` is that of its copy, or 0, and becomes
    // the entry's. If they are the same, the value is left empty.
    [[nodiscard]] std::optional<format::Bytes> get(format::ByteView key, std::uint64_t &version);
    void put(format::ByteView key, format::ByteView value, std::uint64_t frame);
    void erase(format::ByteView key);

    // Gives false to stop.
    using Visit = std::function<bool(format::ByteView key, format::ByteView value)>;
    // `is_lost` is false if only one copy is damaged.
    using OnFlaw = std::function<void(bool is_lost)>;
    // Visits the entries after `after` that share its first byte. False if it was stopped.
    bool scan(format::ByteView after, const Visit &visit, const OnFlaw &on_flaw);

private:
    class Cursor;
    struct Copy {
        std::uint64_t frame = 0, size = 0;
        Key seed{};
        format::ByteView record;
    };

    [[nodiscard]] static std::optional<Copy> sound_copy(format::ByteView key, format::ByteView row) noexcept;
    [[nodiscard]] bool decode(const Copy &copy, format::Bytes &value);

    Database &database_;
    RowCodec &codec_;
};

} // namespace ows::save
