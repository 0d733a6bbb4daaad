#include "content/outdated.hpp"

#include <charconv>

namespace ows::content {
namespace {

constexpr std::string_view outdated_prefix = "owstream.outdated";

std::string outdated_name(const save::Journal &journal, const Key &key) {
    const Key saved = journal.numbering().to_save(key);
    std::string name(outdated_prefix);
    for (const int part : {saved.x, saved.y, saved.z, int{saved.space}, int{saved.layer}, int{saved.lod}}) {
        name.append(" ").append(std::to_string(part));
    }
    return name;
}

std::optional<Key> outdated_key(const save::Journal &journal, std::string_view name) {
    std::array<int, 6> parts{};
    const char *at = name.data() + outdated_prefix.size();
    for (int &part : parts) {
        if (at == name.data() + name.size()) return std::nullopt;
        at = std::from_chars(at + 1, name.data() + name.size(), part).ptr;
    }
    return journal.numbering().to_world({parts[0], parts[1], parts[2], static_cast<std::uint16_t>(parts[3]),
                                         static_cast<std::uint8_t>(parts[4]), static_cast<std::uint8_t>(parts[5])});
}

} // namespace

void note_outdated(const pack::Schema &schema, const save::Journal &journal, std::vector<save::Write> &writes) {
    std::map<Key, bool> outdated;
    for (const save::Write &write : writes) {
        if (!write.record.empty()) continue;
        if (write.key.lod > 0) outdated[write.key] = false;
        const std::uint32_t levels = schema.layers[write.key.layer].lod_count;
        for (Key above = write.key; above.lod + 1U < levels;) outdated[above = parent_of(above)] = true;
    }
    for (const auto &[key, is_outdated] : outdated) {
        save::Write write{
            is_outdated ? save::Action::put : save::Action::remove, outdated_name(journal, key), {}, {}, {}};
        if ((journal.records().find(write.record) != nullptr) != is_outdated) writes.push_back(std::move(write));
    }
}

std::vector<Key> list_outdated(const save::Journal &journal) {
    std::vector<Key> keys;
    const auto &records = journal.records().all();
    for (auto record = records.lower_bound(outdated_prefix);
         record != records.end() && record->first.starts_with(outdated_prefix); ++record) {
        if (const std::optional<Key> key = outdated_key(journal, record->first)) keys.push_back(*key);
    }
    std::ranges::sort(keys, [](const Key &a, const Key &b) { return a.lod != b.lod ? a.lod < b.lod : a < b; });
    return keys;
}

} // namespace ows::content
