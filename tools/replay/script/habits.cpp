#include "replay/script/habits.hpp"

#include <algorithm>

namespace ows::tools {
namespace {

// The same on every platform, so that a replay repeats there too.
const ows_key &stand_in_for(const ows_key &key, const std::vector<ows_key> &known) {
    uint64_t hash = key.lod;
    for (const int32_t part : {key.x, key.y, key.z}) hash = (hash ^ static_cast<uint32_t>(part)) * 0x9E3779B97F4A7C15U;
    return known[static_cast<size_t>((hash >> 32U) % known.size())];
}

template <class Item>
const Item &nth_or_last(const std::vector<Item> &items, uint32_t count) {
    return items[std::min<size_t>(count, items.size() - 1)];
}

} // namespace

const Habits::Chunk &Habits::find(const ows_key &key) const {
    static const Chunk unknown;
    const auto found = chunks_.find(key);
    return found != chunks_.end() ? found->second : unknown;
}

Stay &Habits::add_stay(const ows_key &key, uint32_t size) {
    Chunk &chunk = chunks_[key];
    Layer &layer = layers_[key.layer];
    if (chunk.stays.empty()) layer.loaded.push_back(key);
    chunk.size = size;
    layer.largest_bytes = std::max({layer.largest_bytes, size, 1U});
    largest_bytes_ = std::max(largest_bytes_, size);
    return chunk.stays.emplace_back();
}

Stay *Habits::last_stay(const ows_key &key) {
    const auto found = chunks_.find(key);
    return found != chunks_.end() && !found->second.stays.empty() ? &found->second.stays.back() : nullptr;
}

void Habits::add_making(const ows_key &key, const Making &making) {
    std::vector<Making> &makings = chunks_[key].makings;
    if (makings.empty()) layers_[key.layer].made.push_back(key);
    makings.push_back(making);
    largest_bytes_ = std::max(largest_bytes_, making.size.value_or(0));
}

void Habits::add_prepares(uint8_t layer, uint64_t count, double took_s) {
    layers_[layer].prepares += count;
    layers_[layer].prepare_s += took_s;
}

const Stay &Habits::stay(const ows_key &key, uint32_t count) const {
    static const Stay costless;
    const Layer &layer = layers_[key.layer];
    if (layer.usual) return *layer.usual;
    if (const Chunk &own = find(key); !own.stays.empty()) return nth_or_last(own.stays, count);
    return layer.loaded.empty() ? costless : find(stand_in_for(key, layer.loaded)).stays.back();
}

Making Habits::making(const ows_key &key, uint32_t count, bool is_kept) const {
    const Chunk &own = find(key);
    const bool is_saved = own.makings.empty() || (is_kept && count >= own.makings.size());
    if (is_saved && !own.stays.empty()) return {own.size, 0};
    if (!own.makings.empty()) return nth_or_last(own.makings, count);
    const std::vector<ows_key> &made = layers_[key.layer].made;
    return made.empty() ? Making{} : find(stand_in_for(key, made)).makings.front();
}

Making Habits::own_making(const ows_key &key, uint32_t count) const {
    const Chunk &own = find(key);
    return own.makings.empty() ? Making{} : nth_or_last(own.makings, count);
}

double Habits::callback_s(const ows_key &key, uint32_t kind, uint32_t count) const {
    const Chunk &own = find(key);
    const auto found = own.callbacks.find(kind);
    return found != own.callbacks.end() && count < found->second.size() ? found->second[count] : 0;
}

bool Habits::spends_on_callbacks() const {
    const auto spends = [](const Stay &stay) { return stay.load_s + stay.evict_s > 0; };
    return std::ranges::any_of(layers_, [&](const Layer &layer) { return layer.usual && spends(*layer.usual); }) ||
           std::ranges::any_of(chunks_, [&](const auto &chunk) {
               return !chunk.second.callbacks.empty() || std::ranges::any_of(chunk.second.stays, spends);
           });
}

double Habits::prepare_s(uint8_t layer) const {
    return layers_[layer].prepare_s / std::max(static_cast<double>(layers_[layer].prepares), 1.0);
}

} // namespace ows::tools
