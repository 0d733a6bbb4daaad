#pragma once

#include "base/flat_map.hpp"
#include "grid/key.hpp"

#include <bitset>
#include <cstdint>
#include <vector>

namespace ows::shows {

// Knows which chunks should be shown, and how that differs from what the host was last told.
//
// A usable chunk is shown unless a curtain is drawn over it. Each rule that picks among chunks has a curtain of its
// own.
class Curtains {
public:
    enum Curtain : std::uint8_t { of_detail = 1, of_proxies = 2 };

    // From when the chunk is usable to its evict.
    void add(const Key &key, void *prepared) {
        Entry &entry = edit(key);
        entry = {prepared, 0, true, entry.is_shown, true};
    }
    void remove(const Key &key) {
        if (is_usable(key)) edit(key).is_usable = false;
    }
    void set_prepared(const Key &key, void *prepared) noexcept {
        if (Entry *entry = entries_.find(key)) entry->prepared = prepared;
    }
    // Nothing happens to a chunk that is not usable.
    void draw(const Key &key, Curtain curtain, bool is_drawn);
    void draw_over_layer(std::uint8_t layer, bool is_drawn);

    [[nodiscard]] bool is_usable(const Key &key) const noexcept {
        const Entry *entry = entries_.find(key);
        return entry != nullptr && entry->is_usable;
    }
    [[nodiscard]] bool should_show(const Key &key) const noexcept {
        const Entry *entry = entries_.find(key);
        return entry != nullptr && should_show(key, *entry);
    }

    struct Change {
        Key key;
        void *prepared;
        bool shows;
    };
    // Appends what has changed since the last call, with the hides first.
    void take_changes(std::vector<Change> &changes);

    [[nodiscard]] std::size_t bytes() const noexcept { return entries_.bytes() + (dirty_.capacity() * sizeof(Key)); }

private:
    struct Entry {
        void *prepared = nullptr;
        std::uint8_t curtains = 0;
        bool is_usable = false;
        bool is_shown = false; // As of the last changes.
        bool is_dirty = false;
    };

    [[nodiscard]] bool should_show(const Key &key, const Entry &entry) const noexcept {
        return entry.is_usable && entry.curtains == 0 && !hidden_layers_[key.layer];
    }
    [[nodiscard]] Entry &edit(const Key &key);

    FlatMap<Key, Entry, KeyHash> entries_;
    std::vector<Key> dirty_;
    std::bitset<256> hidden_layers_;
};

} // namespace ows::shows
