#pragma once

#include "pack/read/scanner.hpp"

#include <deque>

namespace ows::pack {

// Finds the entity ids that a stack of packs shows more than once. No writer can, since each sees only its own pack.
//
// It takes 8 bytes an entity, and keeps no cells: it reads them again to name those of a repeated id.
class EntityCensus {
public:
    EntityCensus(Catalog &catalog, io::FileSystem &files) : catalog_(catalog), scanner_(catalog, files) {}

    // Counts the entities of any chunk of the pack at `place`, unless a later pack hides it. `bytes` is 8-byte aligned.
    void count(const Key &key, std::size_t place, format::ByteView bytes);

    // Calls report(cell, message) for each cell that has an id after the first, and `on_step` for each that it reads.
    // Call it once, and only for packs that are otherwise sound.
    void report_repeats(const std::function<void(const Key &, const std::string &)> &report,
                        const std::function<void()> &on_step);

private:
    [[nodiscard]] bool holds_entities(const Key &key) const noexcept;
    [[nodiscard]] bool is_visible(const Key &key, std::size_t place);
    void keep_only_repeats();
    [[nodiscard]] std::string describe_repeat(std::uint64_t id, const Key &first, const Key &second);

    const Catalog &catalog_;
    Scanner scanner_;
    std::deque<std::uint64_t> ids_; // A vector would take three times the room while it grows.
};

} // namespace ows::pack
