#include "features/shows/curtains.hpp"

#include <algorithm>
#include <utility>

namespace ows::shows {

Curtains::Entry &Curtains::edit(const Key &key) {
    Entry &entry = entries_[key];
    if (!entry.is_dirty) dirty_.push_back(key);
    entry.is_dirty = true;
    return entry;
}

void Curtains::draw(const Key &key, Curtain curtain, bool is_drawn) {
    const Entry *entry = entries_.find(key);
    if (entry != nullptr && ((entry->curtains & curtain) != 0) != is_drawn) edit(key).curtains ^= curtain;
}

void Curtains::draw_over_layer(std::uint8_t layer, bool is_drawn) {
    if (hidden_layers_[layer] == is_drawn) return;
    hidden_layers_[layer] = is_drawn;
    std::vector<Key> keys;
    entries_.for_each([&](const Key &key, const Entry &) {
        if (key.layer == layer) keys.push_back(key);
    });
    std::sort(keys.begin(), keys.end());
    for (const Key &key : keys) static_cast<void>(edit(key));
}

void Curtains::take_changes(std::vector<Change> &changes) {
    for (const bool shows : {false, true}) {
        for (const Key &key : dirty_) {
            Entry &entry = *entries_.find(key);
            if (should_show(key, entry) != shows || entry.is_shown == shows) continue;
            changes.push_back({key, entry.prepared, shows});
            entry.is_shown = shows;
        }
    }
    for (const Key &key : dirty_) {
        Entry &entry = *entries_.find(key);
        entry.is_dirty = false;
        if (!entry.is_usable) entries_.erase(key);
    }
    dirty_.clear();
}

} // namespace ows::shows
