#pragma once

#include "save/contents.hpp"

#include <set>

namespace ows::save {

// What changes to authored entities have done, by id: the cell whose chunk had one that play has taken over, or nothing
// for one that follows the packs again. Keys are the world's.
using Takeovers = std::map<std::uint64_t, std::optional<Key>>;

// The saved entities under which the packs have changed. Each keeps its old base until play writes it whole.
class StaleEntities {
public:
    // For one whose base the save has.
    void add(std::uint64_t id) { ids_.insert(id); }
    // For one that a mount has changed. A commit beside that may have taken its base from the new packs.
    void add(std::uint64_t id, std::uint32_t former_base) {
        if (ids_.insert(id).second) unwritten_[id] = former_base;
    }
    // Play has written it whole. True if it was stale, and needs a new base.
    bool settle(std::uint64_t id) noexcept {
        unwritten_.erase(id);
        return ids_.erase(id) > 0;
    }

    // The bases that the next commit is to write.
    [[nodiscard]] const EntityBases &unwritten() const noexcept { return unwritten_; }
    void note_written(const EntityBases &written) noexcept {
        for (const auto &[id, base] : written) {
            const auto found = unwritten_.find(id);
            if (found != unwritten_.end() && found->second == base) unwritten_.erase(found);
        }
    }

    // While one is set, it gathers what commits make durable, which the unsaved changes then no longer show.
    void set_watch(Takeovers *watch) noexcept { watch_ = watch; }
    [[nodiscard]] Takeovers *watch() const noexcept { return watch_; }

    [[nodiscard]] std::size_t bytes() const noexcept { return node_bytes * (ids_.size() + unwritten_.size()); }

private:
    static constexpr std::size_t node_bytes = 64;

    std::set<std::uint64_t> ids_;
    EntityBases unwritten_;
    Takeovers *watch_ = nullptr;
};

} // namespace ows::save
