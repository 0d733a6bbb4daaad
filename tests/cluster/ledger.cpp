#include "cluster/ledger.hpp"

namespace ows::test {

Holding Holding::of(std::string_view bytes) {
    Holding holding;
    REQUIRE(bytes.size() == sizeof holding);
    std::memcpy(&holding, bytes.data(), sizeof holding);
    return holding;
}

void Ledger::note_read(const std::string &thing, std::uint64_t version, int server) {
    CAPTURE(thing);
    Entry &entry = entries_[thing];
    REQUIRE(version <= entry.newest);
    REQUIRE(version >= (entry.is_certain ? entry.newest : entry.flushed));
    changes_of_hands_ += entry.writer >= 0 && entry.writer != server ? 1 : 0;
    // It can only have come from another server through the save.
    if (entry.writer != server) entry = {version, version};
}

void Ledger::note_write(const std::string &thing, std::uint64_t version, int server) {
    Entry &entry = entries_[thing];
    entry = {version, entry.flushed, server};
}

void Ledger::note_flush(int server) {
    for (auto &[thing, entry] : entries_) {
        if (entry.writer == server) entry.flushed = entry.newest;
    }
}

void Ledger::note_death(int server) {
    for (auto &[thing, entry] : entries_) {
        if (entry.writer == server) entry = {entry.newest, entry.flushed, -1, false};
    }
}

void Ledger::check_saved(const std::string &thing, std::uint64_t version) const {
    CAPTURE(thing);
    const auto entry = entries_.find(thing);
    REQUIRE(version >= (entry != entries_.end() ? entry->second.flushed : 0));
    REQUIRE(version <= (entry != entries_.end() ? entry->second.newest : 0));
}

} // namespace ows::test
