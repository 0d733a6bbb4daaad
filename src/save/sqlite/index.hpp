#pragma once

#include "format/codec.hpp"
#include "save/sqlite/sqlite.hpp"

#include <functional>

namespace ows::save {

// A compressor and a decompressor, each made when it is first needed.
class RowCodec {
public:
    // A pack's record of `raw`, valid until the next call. Its checksum is seeded by `seed`.
    [[nodiscard]] format::ByteView encode(const Key &seed, format::ByteView raw);
    // Null, or a phrase that says what is wrong.
    [[nodiscard]] const char *decode(const Key &seed, format::ByteView record, std::span<std::byte> raw);
    // The same without decompressing.
    [[nodiscard]] static bool is_sound(const Key &seed, format::ByteView record) noexcept;
    // A seed that no chunk's key equals.
    [[nodiscard]] static Key seed_of(std::uint64_t hash, std::uint32_t number) noexcept;

    void drop_encoder() noexcept;
    [[nodiscard]] std::size_t bytes() const noexcept { return decoder_ ? 192U << 10U : 0; }

private:
    std::optional<format::Encoder> encoder_;
    std::optional<format::Decoder> decoder_;
    format::Bytes record_;
};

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
