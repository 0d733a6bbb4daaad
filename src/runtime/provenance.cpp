#include "runtime/provenance.hpp"

#include <charconv>

namespace ows::runtime {
namespace {

constexpr const char *seed_record = "owstream.seed";

std::string save_title(const Settings &settings) {
    return "The save \"" + (settings.snapshot.empty() ? settings.save : settings.snapshot) + "\"";
}

std::optional<std::uint64_t> read_number(const SaveEdits &edits, const Settings &settings, const std::string &name) {
    const SaveEdits::Bytes bytes = edits.record(name);
    if (bytes == nullptr) return std::nullopt;
    const char *first = reinterpret_cast<const char *>(bytes->data());
    std::uint64_t number = 0;
    const auto [end, failure] = std::from_chars(first, first + bytes->size(), number);
    if (failure == std::errc() && end == first + bytes->size()) return number;
    throw Error(OWS_ERROR_CORRUPT, save_title(settings) + " is damaged: its record \"" + name +
                                       "\" is not a number. Restore it from a snapshot or a backup.");
}

void note_number(SaveEdits &edits, const Settings &settings, const std::string &name, std::uint64_t number) {
    if (read_number(edits, settings, name) == number) return;
    const std::string text = std::to_string(number);
    edits.note_own_record(name, std::as_bytes(std::span(text)));
}

} // namespace

std::uint64_t settle_seed(SaveEdits &edits, const Settings &settings) {
    const std::optional<std::uint64_t> saved = read_number(edits, settings, seed_record);
    if (settings.seed == 0) return saved.value_or(0);
    if (saved && *saved != settings.seed) {
        throw Error(OWS_ERROR_MISMATCH, save_title(settings) + " is of a world with the seed " +
                                            std::to_string(*saved) + ", not " + std::to_string(settings.seed) +
                                            ". Leave the seed at 0 to use the save's, or start another save.");
    }
    note_number(edits, settings, seed_record, settings.seed);
    return settings.seed;
}

void note_generator(SaveEdits &edits, const Parts &parts, const std::string &layer, std::uint32_t version,
                    bool upgrades) {
    const std::string name = "owstream.generator " + layer;
    const std::optional<std::uint64_t> saved = read_number(edits, parts.settings, name);
    if (saved && *saved != version && !upgrades) {
        throw Error(OWS_ERROR_MISMATCH, save_title(parts.settings) + " was made with version " +
                                            std::to_string(*saved) + " of the generator of layer \"" + layer +
                                            "\", not " + std::to_string(version) +
                                            ". Use that one, or upgrade the save to this.");
    }
    note_number(edits, parts.settings, seed_record, parts.seed);
    note_number(edits, parts.settings, name, version);
}

} // namespace ows::runtime
