#pragma once

#include "interest/bricks.hpp"

namespace ows::residency {

// Bricks by a key, lowest first, each at most once. Among equal keys the lower id comes first.
class BrickHeap {
public:
    struct Entry {
        Urgency key = 0;
        BrickId id = no_id;

        friend bool operator<(const Entry &a, const Entry &b) noexcept {
            return ((std::uint64_t{a.key} << 32U) | a.id) < ((std::uint64_t{b.key} << 32U) | b.id);
        }
    };

    [[nodiscard]] bool empty() const noexcept { return entries_.empty(); }
    [[nodiscard]] const Entry &top() const noexcept { return entries_.front(); }
    [[nodiscard]] const std::vector<Entry> &entries() const noexcept { return entries_; }
    [[nodiscard]] bool contains(BrickId id) const noexcept { return id < places_.size() && places_[id] != no_id; }
    [[nodiscard]] std::size_t bytes() const noexcept {
        return (entries_.capacity() * sizeof(Entry)) + (places_.capacity() * sizeof(std::uint32_t));
    }

    // Adds the brick, or changes its key.
    void set(const Entry &entry) {
        if (entry.id >= places_.size()) places_.resize(std::size_t{entry.id} + 1, no_id);
        if (places_[entry.id] == no_id) {
            entries_.emplace_back();
            places_[entry.id] = static_cast<std::uint32_t>(entries_.size() - 1);
        }
        sift(places_[entry.id], entry);
    }

    void remove(BrickId id) noexcept {
        if (!contains(id)) return;
        const std::size_t place = std::exchange(places_[id], no_id);
        const Entry last = entries_.back();
        entries_.pop_back();
        if (place < entries_.size()) sift(place, last);
    }

private:
    void put(std::size_t place, const Entry &entry) noexcept {
        entries_[place] = entry;
        places_[entry.id] = static_cast<std::uint32_t>(place);
    }

    void sift(std::size_t place, const Entry &entry) noexcept {
        for (; place > 0 && entry < entries_[(place - 1) / 2]; place = (place - 1) / 2)
            put(place, entries_[(place - 1) / 2]);
        for (std::size_t child = (2 * place) + 1; child < entries_.size(); child = (2 * place) + 1) {
            if (child + 1 < entries_.size() && entries_[child + 1] < entries_[child]) ++child;
            if (!(entries_[child] < entry)) break;
            put(place, entries_[child]);
            place = child;
        }
        put(place, entry);
    }

    std::vector<Entry> entries_;
    std::vector<std::uint32_t> places_; // By id.
};

} // namespace ows::residency
