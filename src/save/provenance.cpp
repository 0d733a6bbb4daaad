#include "save/provenance.hpp"

#include <charconv>

namespace ows::save {
namespace {

constexpr const char *seed_record = "owstream.seed";

std::string save_title(const Journal &journal) { return "The save \"" + journal.path() + "\""; }

std::optional<std::uint64_t> read_number(const Journal &journal, const std::string &name) {
    const SavedRecords::Bytes bytes = journal.records().find(name);
    if (bytes == nullptr) return std::nullopt;
    const char *first = reinterpret_cast<const char *>(bytes->data());
    std::uint64_t number = 0;
    const auto [end, failure] = std::from_chars(first, first + bytes->size(), number);
    if (failure == std::errc() && end == first + bytes->size()) return number;
    throw damage_error(journal.path(), "its record \"" + name + "\" is not a number");
}

void note_number(Journal &journal, const std::string &name, std::uint64_t number) {
    if (read_number(journal, name) == number) return;
    const std::string text = std::to_string(number);
    journal.note_own_record(name, std::as_bytes(std::span(text)));
}

} // namespace

bool is_provenance(std::string_view record) {
    return record == seed_record || record.starts_with(generator_record(""));
}

std::uint64_t settle_seed(Journal &journal, std::uint64_t given) {
    const std::optional<std::uint64_t> saved = read_number(journal, seed_record);
    if (given == 0) return saved.value_or(0);
    if (saved && *saved != given) {
        throw Error(OWS_ERROR_MISMATCH, save_title(journal) + " is of a world with the seed " + std::to_string(*saved) +
                                            ", not " + std::to_string(given) +
                                            ". Leave the seed at 0 to use the save's, or start another save.");
    }
    note_number(journal, seed_record, given);
    return given;
}

void note_generator(Journal &journal, std::uint64_t seed, const std::string &layer, std::uint32_t version,
                    bool upgrades) {
    const std::string name = generator_record(layer);
    const std::optional<std::uint64_t> saved = read_number(journal, name);
    if (saved && *saved != version && !upgrades) {
        throw Error(OWS_ERROR_MISMATCH, save_title(journal) + " was made with version " + std::to_string(*saved) +
                                            " of the generator of layer \"" + layer + "\", not " +
                                            std::to_string(version) + ". Use that one, or upgrade the save to this.");
    }
    note_number(journal, seed_record, seed);
    note_number(journal, name, version);
}

} // namespace ows::save
