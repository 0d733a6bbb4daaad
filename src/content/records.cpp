#include "content/records.hpp"

#include "format/manifest.hpp"

namespace ows::content {

std::string record_tombstone(std::string_view name) {
    return std::string(format::own_record_prefix).append("deleted/").append(name);
}

void note_deleted_records(const pack::Schema &schema, std::vector<save::Write> &writes) {
    for (std::size_t i = 0, given = writes.size(); i < given; ++i) {
        if (writes[i].action != save::Action::remove || !schema.records.contains(writes[i].record)) continue;
        writes.push_back({save::Action::put, record_tombstone(writes[i].record), {}, {}, {}});
    }
}

const std::vector<std::byte> *find_record(const pack::Schema &schema, const save::Journal &journal,
                                          std::string_view name) {
    if (journal.records().is_damaged(name)) {
        throw Error(OWS_ERROR_CORRUPT,
                    journal.damage_text(
                        {.kind = OWS_DAMAGED_RECORD, .cause = "its bytes are wrong", .record = std::string(name)}));
    }
    if (const auto saved = journal.records().all().find(name); saved != journal.records().all().end())
        return saved->second.get();
    const auto packed = schema.records.find(name);
    if (packed == schema.records.end() || journal.records().all().contains(record_tombstone(name))) return nullptr;
    return &packed->second;
}

const std::string *next_record(const pack::Schema &schema, const save::Journal &journal, std::string_view after) {
    auto saved = journal.records().all().upper_bound(after);
    while (saved != journal.records().all().end() && saved->first.starts_with(format::own_record_prefix)) ++saved;
    const std::string *first_saved = saved != journal.records().all().end() ? &saved->first : nullptr;
    for (auto packed = schema.records.upper_bound(after); packed != schema.records.end(); ++packed) {
        if (first_saved != nullptr && packed->first >= *first_saved) break;
        if (!journal.records().all().contains(record_tombstone(packed->first))) return &packed->first;
    }
    return first_saved;
}

} // namespace ows::content
