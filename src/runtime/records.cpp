#include "runtime/records.hpp"

#include "format/manifest.hpp"

namespace ows::runtime {
namespace {

std::string record_tombstone(std::string_view name) {
    return std::string(format::own_record_prefix).append("deleted/").append(name);
}

} // namespace

void note_deleted_records(const pack::Schema &schema, std::vector<Write> &writes) {
    for (std::size_t i = 0, given = writes.size(); i < given; ++i) {
        if (writes[i].action != SaveEdits::Action::remove || !schema.records.contains(writes[i].record)) continue;
        writes.push_back({SaveEdits::Action::put, record_tombstone(writes[i].record), {}, {}, {}});
    }
}

const std::vector<std::byte> *find_record(const pack::Schema &schema, const SaveEdits &edits, std::string_view name) {
    if (const auto saved = edits.records().find(name); saved != edits.records().end()) return saved->second.get();
    const auto packed = schema.records.find(name);
    if (packed == schema.records.end() || edits.records().contains(record_tombstone(name))) return nullptr;
    return &packed->second;
}

const std::string *next_record(const pack::Schema &schema, const SaveEdits &edits, std::string_view after) {
    auto saved = edits.records().upper_bound(after);
    while (saved != edits.records().end() && saved->first.starts_with(format::own_record_prefix)) ++saved;
    const std::string *first_saved = saved != edits.records().end() ? &saved->first : nullptr;
    for (auto packed = schema.records.upper_bound(after); packed != schema.records.end(); ++packed) {
        if (first_saved != nullptr && packed->first >= *first_saved) break;
        if (!edits.records().contains(record_tombstone(packed->first))) return &packed->first;
    }
    return first_saved;
}

} // namespace ows::runtime
