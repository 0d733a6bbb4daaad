#pragma once

#include "save/sqlite/entries.hpp"
#include "save/sqlite/index.hpp"

namespace ows::save {

constexpr std::uint32_t save_application_id = 0x4F575376; // "OWSv"
constexpr std::uint32_t save_version = 2;

// Throws unless the database has these statements, and nothing that would change what they do.
void check_schema(Database &database, std::span<const std::string_view> schema);

// Where the bytes of one chunk or record lie in the table `parts`. Part 0 names a chunk's assets.
class Blob {
public:
    // So that writing a large one takes little memory.
    static constexpr std::size_t part_bytes = 1U << 20U;

    Blob(std::uint64_t brick_number, std::uint8_t slot, const Key &cell, std::size_t size) noexcept
        : first_row_(((brick_number << 8U) | slot) << 9U), size_(size), seed_(cell) {}
    Blob(const entry::Record &record, std::string_view name) noexcept;

    [[nodiscard]] std::uint32_t last_part() const noexcept {
        return static_cast<std::uint32_t>((size_ + part_bytes - 1) / part_bytes);
    }
    [[nodiscard]] std::uint64_t row_of(std::uint32_t part) const noexcept { return first_row_ + part; }
    [[nodiscard]] std::uint64_t last_row() const noexcept { return first_row_ + 511; }
    [[nodiscard]] Key seed_of(std::uint32_t part) const noexcept;
    template <class Byte>
    [[nodiscard]] static std::span<Byte> piece(std::span<Byte> all, std::uint32_t part) noexcept {
        const std::span<Byte> rest = all.subspan((part - 1) * part_bytes);
        return rest.first(std::min(rest.size(), part_bytes));
    }

private:
    std::uint64_t first_row_;
    std::size_t size_;
    Key seed_;
};

// A position and its check, as a row of `positions` holds them.
using StoredPosition = std::array<std::byte, 28>;
[[nodiscard]] StoredPosition store_position(std::uint64_t id, const Vec3 &position) noexcept;
// Empty if it is damaged.
[[nodiscard]] std::optional<Vec3> load_position(std::uint64_t id, const StoredPosition &stored) noexcept;

// The tables of a save through one connection, as docs/save-format.md describes them.
class Tables {
public:
    enum class Bulk : std::uint8_t { parts, positions, entities };

    explicit Tables(Database opened) noexcept : database(std::move(opened)) {}
    Tables(const Tables &) = delete;
    Tables &operator=(const Tables &) = delete;

    // In an empty database.
    void create();
    // Throws unless the tables are ours.
    void check_schema();

    // Runs a decoder, and turns what it refuses into an Error.
    template <class Decode>
    auto decoding(Decode &&decode) const {
        try {
            return decode();
        } catch (const format::Malformed &fault) {
            throw database.damage(fault.what());
        }
    }
    [[nodiscard]] entry::Head head();
    [[nodiscard]] SavedNames names(const entry::Head &head);
    // These are empty where nothing is saved.
    [[nodiscard]] SavedBrick brick(const Key &brick_key, const BrickShape &shape);
    [[nodiscard]] entry::Group group(const Key &group_key);
    [[nodiscard]] entry::Homes homes(std::uint64_t bucket);
    [[nodiscard]] std::optional<entry::Record> record(std::string_view name);
    // One for each member. Those that the row lacks are damaged.
    [[nodiscard]] std::vector<StoredPosition> positions(const entry::Group &group);

    // Calls use(bytes), which gives null or a phrase that says what is wrong, and returns the same.
    const char *read(Bulk table, std::uint64_t row, const std::function<const char *(format::ByteView)> &use);
    void put(Bulk table, std::uint64_t row, format::ByteView bytes);
    void erase(Bulk table, std::uint64_t first_row, std::uint64_t last_row);

    // Null, or a phrase that says what is wrong.
    [[nodiscard]] const char *read_blob(const Blob &blob, std::span<std::byte> into);
    void put_blob(const Blob &blob, format::ByteView bytes);

    // What it keeps in memory.
    [[nodiscard]] std::size_t bytes() const noexcept;

    Database database;
    RowCodec codec;
    Index index{database, codec};

private:
    // Directories with their versions. One is read to locate its brick, and again for each job in it.
    std::array<std::pair<std::uint64_t, SavedBrick>, 16> recent_;
};

} // namespace ows::save
