#pragma once

#include "content/stored_cell.hpp"
#include "pack/schema.hpp"
#include "save/store.hpp"

namespace ows::content {

// Reads cells of one brick from the save into reserved payloads. It blocks, and is for any thread.
class BrickRead {
public:
    // The key is the save's.
    BrickRead(std::unique_ptr<save::Reader> reader, const Key &brick_key, const BrickShape &shape)
        : reader_(std::move(reader)), brick_(reader_->brick(brick_key, shape)) {}

    [[nodiscard]] const save::SavedBrick &brick() const noexcept { return brick_; }

    struct Chunk {
        std::uint8_t slot;
        io::Payload *payload; // Of the right size. It gets the world's numbers for the chunk's assets.
        const char *damage = nullptr;
        std::vector<std::string> assets{};
        bool has_changed = false; // The save has it with another size by now, or not at all.
    };
    // Sorts them by slot.
    void read_chunks(const pack::Schema &schema, std::span<Chunk> chunks);

    // A hint that the save is about to be laid over these cells.
    void expect(const Mask &cells) { reader_->expect_entities(brick_, cells); }
    // Lays the save over a cell of rows. `payload` has the cell's chunk; if it is null, the save may have kept one. It
    // may be replaced, and is then never null. Returns null, or a phrase that says what is wrong.
    [[nodiscard]] const char *lay_over(std::uint32_t slot, const pack::Location &where, io::Payload *&payload,
                                       const io::Payloads &payloads);

private:
    void add_overrides(format::ByteView chunk, format::Bytes &rows);
    void add_saved_rows(const save::SavedCell &cell, format::Bytes &rows);

    std::unique_ptr<save::Reader> reader_;
    save::SavedBrick brick_;
    std::optional<bool> has_overrides_;
};

// Null, or a phrase that says what is wrong with a cell of rows. For any thread.
[[nodiscard]] const char *check_stored(const StoredCell &stored) noexcept;

} // namespace ows::content
