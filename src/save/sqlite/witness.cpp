#include "save/sqlite/witness.hpp"

#include "format/checksum.hpp"

namespace ows::save {
namespace {

constexpr std::uint64_t page_bytes = 4096;
// The only row of the second page ends that page.
constexpr std::uint64_t witness_offset = (2 * page_bytes) - sizeof(Witness::Stored);

} // namespace

Witness::Stored Witness::stored() const noexcept {
    Stored words{identity, frame, has_no_log ? 1U : 0U, 0};
    words[3] = format::checksum(std::as_bytes(std::span(words).first(3)));
    return words;
}

std::optional<Witness> Witness::read(Database &database) {
    Stored words{};
    if (!database.read_at(witness_offset, std::as_writable_bytes(std::span(words)))) return std::nullopt;
    const Witness found{words[0], words[1], words[2] != 0};
    return found.stored() == words ? std::optional(found) : std::nullopt;
}

bool Witness::is_in_place(Database &database) {
    // A leaf of a table, with one cell of 36 bytes.
    constexpr std::array<std::uint8_t, 10> expected{0x0D, 0, 0, 0, 1, 0x0F, 0xDC, 0, 0x0F, 0xDC};
    std::array<std::uint8_t, 10> header{};
    return database.ask("PRAGMA page_size") == page_bytes &&
           database.ask("SELECT rootpage FROM sqlite_master WHERE name = 'witness'") == 2 &&
           database.read_at(page_bytes, std::as_writable_bytes(std::span(header))) && header == expected;
}

void Witness::write(Database &database) const {
    const Stored words = stored();
    database.write_at(witness_offset, std::as_bytes(std::span(words)));
}

} // namespace ows::save
