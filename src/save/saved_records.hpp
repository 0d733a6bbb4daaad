#pragma once

#include "save/change_log.hpp"
#include "save/store.hpp"

#include <map>
#include <set>

namespace ows::save {

// The save's records, which are all in memory, with the changes to them.
class SavedRecords {
public:
    using Bytes = std::shared_ptr<const std::vector<std::byte>>;
    using Map = std::map<std::string, Bytes, std::less<>>;
    struct Change {
        std::string name;
        Bytes bytes; // Null if it is deleted.
        std::uint32_t batch = 0;
    };

    void load(Reader &reader, const OnDamage &on_damage);

    // Null deletes it.
    void set(const std::string &name, Bytes bytes);
    // The same for what another server has saved, which is no change of this one's.
    void learn(const std::string &name, Bytes bytes, bool is_damaged = false);
    // Null for none.
    [[nodiscard]] Bytes find(std::string_view name) const;
    // A damaged one is here, with no bytes, until it is set.
    [[nodiscard]] const Map &all() const noexcept { return records_; }
    [[nodiscard]] bool is_damaged(std::string_view name) const { return damaged_.contains(name); }
    [[nodiscard]] std::uint64_t content_bytes() const noexcept { return content_bytes_; }

    [[nodiscard]] ChangeLog<Change>::Sealed seal() { return log_.seal(); }
    bool tidy();
    [[nodiscard]] std::size_t bytes() const noexcept;

private:
    Map records_;
    std::set<std::string, std::less<>> damaged_;
    std::map<std::string, Change *> unsaved_;
    ChangeLog<Change> log_;
    std::uint64_t content_bytes_ = 0;
};

// A record's own copy of some bytes.
[[nodiscard]] inline SavedRecords::Bytes shared_copy(std::span<const std::byte> bytes) {
    return std::make_shared<const std::vector<std::byte>>(bytes.begin(), bytes.end());
}

} // namespace ows::save
