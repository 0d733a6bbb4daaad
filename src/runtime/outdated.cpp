#include "runtime/outdated.hpp"

#include <charconv>

namespace ows::runtime {
namespace {

constexpr std::string_view outdated_prefix = "owstream.outdated";

std::string outdated_name(const SaveEdits &edits, const Key &key) {
    const Key saved = edits.index().numbering()->to_save(key);
    std::string name(outdated_prefix);
    for (const int part : {saved.x, saved.y, saved.z, int{saved.space}, int{saved.layer}, int{saved.lod}}) {
        name.append(" ").append(std::to_string(part));
    }
    return name;
}

std::optional<Key> outdated_key(const SaveEdits &edits, std::string_view name) {
    std::array<int, 6> parts{};
    const char *at = name.data() + outdated_prefix.size();
    for (int &part : parts) {
        if (at == name.data() + name.size()) return std::nullopt;
        at = std::from_chars(at + 1, name.data() + name.size(), part).ptr;
    }
    return edits.index().to_world({parts[0], parts[1], parts[2], static_cast<std::uint16_t>(parts[3]),
                                   static_cast<std::uint8_t>(parts[4]), static_cast<std::uint8_t>(parts[5])});
}

} // namespace

void note_outdated(const Parts &parts, const SaveEdits &edits, std::vector<Write> &writes) {
    std::map<Key, bool> outdated;
    for (const Write &write : writes) {
        if (!write.record.empty()) continue;
        if (write.key.lod > 0) outdated[write.key] = false;
        const std::uint32_t levels = parts.catalog.schema().layers[write.key.layer].lod_count;
        for (Key above = write.key; above.lod + 1U < levels;) outdated[above = parent_of(above)] = true;
    }
    for (const auto &[key, is_outdated] : outdated) {
        Write write{
            is_outdated ? SaveEdits::Action::put : SaveEdits::Action::remove, outdated_name(edits, key), {}, {}, {}};
        if ((edits.record(write.record) != nullptr) != is_outdated) writes.push_back(std::move(write));
    }
}

std::vector<Key> list_outdated(const SaveEdits &edits) {
    std::vector<Key> keys;
    const auto &records = edits.records();
    for (auto record = records.lower_bound(outdated_prefix);
         record != records.end() && record->first.starts_with(outdated_prefix); ++record) {
        if (const std::optional<Key> key = outdated_key(edits, record->first)) keys.push_back(*key);
    }
    std::ranges::sort(keys, [](const Key &a, const Key &b) { return a.lod != b.lod ? a.lod < b.lod : a < b; });
    return keys;
}

} // namespace ows::runtime
