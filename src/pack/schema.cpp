#include "pack/schema.hpp"

#include "base/messages.hpp"
#include "format/manifest.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <utility>

namespace ows::pack {
namespace {

template <class Numbers>
std::optional<std::uint32_t> find_number(const Numbers &numbers, std::string_view name) {
    const auto found = numbers.find(name);
    return found == numbers.end() ? std::nullopt : std::optional(found->second);
}

template <class Info, class Numbers>
std::uint32_t add_name(std::deque<Info> &infos, Numbers &numbers, const std::string &name, std::size_t limit,
                       const char *kind) {
    if (const auto found = find_number(numbers, name)) return *found;
    if (infos.size() >= limit) {
        throw Error(OWS_ERROR_ARGUMENT, "There is no room for " + in_quotes(name) + ": a world has at most " +
                                            std::to_string(limit) + " " + kind + ".");
    }
    const auto number = static_cast<std::uint32_t>(infos.size());
    infos.emplace_back();
    try {
        infos.back().name = name;
        numbers.emplace(infos.back().name, number);
    } catch (...) {
        infos.pop_back();
        throw;
    }
    return number;
}

template <class Info>
void append_name(std::string &text, const std::deque<Info> &infos, std::size_t number) {
    number < infos.size() ? text.append(1, '"').append(infos[number].name).append(1, '"')
                          : text += std::to_string(number);
}

struct NeedStep {
    std::uint32_t asset;
    std::size_t needs_seen;
};

std::string cycle_text(const std::deque<AssetInfo> &assets, std::span<const NeedStep> cycle) {
    constexpr std::size_t most_named = 8;
    std::string text;
    for (const NeedStep &step : cycle.first(std::min(cycle.size(), most_named))) {
        text += in_quotes(assets[step.asset].name) + " needs ";
    }
    if (cycle.size() > most_named)
        text += std::to_string(cycle.size() - most_named) + " more, of which the last needs ";
    return text + in_quotes(assets[cycle[0].asset].name);
}

} // namespace

std::string cell_size_text(const Vec3 &cell_size) {
    std::string text = "(";
    for (const double size : cell_size) {
        std::array<char, 32> digits{};
        for (int precision = 15; precision <= 17; ++precision) {
            if (std::snprintf(digits.data(), digits.size(), "%.*g", precision, size) < 0) break;
            if (std::strtod(digits.data(), nullptr) == size) break;
        }
        text.append(text.size() > 1 ? ", " : "").append(digits.data());
    }
    return text + ")";
}

Schema::Schema() { add_space("main"); }

std::uint32_t Schema::add_layer(const std::string &layer_name, const Vec3 &cell_size) {
    check_cell_size(cell_size);
    const std::size_t count = layers.size();
    const std::uint32_t number = add_name(layers, layer_numbers_, layer_name, OWS_MAX_LAYERS, "layers");
    if (number == count) layers[number].cell_size = cell_size;
    if (layers[number].cell_size != cell_size) {
        throw Error(OWS_ERROR_MISMATCH, "Layer " + in_quotes(layer_name) + " has cells of " +
                                            cell_size_text(layers[number].cell_size) + ", not " +
                                            cell_size_text(cell_size) + ". Use that size, or another name.");
    }
    return number;
}

std::uint32_t Schema::add_space(const std::string &space_name) {
    return add_name(spaces, space_numbers_, space_name, OWS_MAX_SPACES, "spaces");
}

std::uint32_t Schema::add_asset(const std::string &asset_name) {
    return add_name(assets, asset_numbers_, asset_name, format::max_assets, "assets");
}

std::uint32_t Schema::add_pool(const std::string &pool_name) {
    return add_name(pools, pool_numbers_, pool_name, OWS_MAX_POOLS, "pools");
}

std::optional<std::uint32_t> Schema::find_layer(std::string_view layer_name) const {
    return find_number(layer_numbers_, layer_name);
}

std::optional<std::uint32_t> Schema::find_space(std::string_view space_name) const {
    return find_number(space_numbers_, space_name);
}

std::optional<std::uint32_t> Schema::find_asset(std::string_view asset_name) const {
    const std::shared_lock lock(assets_mutex_);
    const std::optional<std::uint32_t> number = find_number(asset_numbers_, asset_name);
    return number && assets[*number].is_gone ? std::nullopt : number;
}

std::size_t Schema::bytes() const noexcept {
    // A node of a map, and a block of the heap.
    constexpr std::size_t entry_bytes = 80;
    std::size_t bytes = metadata.size() + (portals.size() * sizeof(ows_portal));
    for (const LayerInfo &layer : layers) bytes += sizeof(layer) + layer.metadata.size() + layer.parameters.size();
    for (const SpaceInfo &space : spaces) bytes += sizeof(space) + entry_bytes + space.name.size();
    for (const AssetInfo &asset : assets)
        bytes += sizeof(asset) + entry_bytes + asset.name.size() + (4 * asset.needs.size());
    for (const auto &[record_name, content] : records) bytes += (2 * entry_bytes) + record_name.size() + content.size();
    return bytes;
}

void Schema::copy_all_but_assets(const Schema &other) {
    name = other.name;
    metadata = other.metadata;
    may_lack_base = other.may_lack_base;
    for (const LayerInfo &layer : other.layers) layers[add_layer(layer.name, layer.cell_size)] = layer;
    for (const SpaceInfo &space : other.spaces) spaces[add_space(space.name)] = space;
    for (const PoolInfo &pool : other.pools) add_pool(pool.name);
    portals = other.portals;
    records = other.records;
}

void Schema::copy_assets(const Schema &other) {
    for (const AssetInfo &asset : other.assets) assets[add_asset(asset.name)] = asset;
}

void Schema::forget_packs() noexcept {
    for (AssetInfo &asset : assets) asset.forget();
    portals.clear();
    records.clear();
}

void Schema::adopt(const Schema &next, std::span<AssetChange> changes) {
    const auto adopt_bytes = [this](std::vector<std::byte> &own, const std::vector<std::byte> &other) {
        if (own != other) former_bytes_.push_back(std::exchange(own, other));
    };
    adopt_bytes(metadata, next.metadata);
    for (std::size_t layer = 0; layer < layers.size(); ++layer) {
        adopt_bytes(layers[layer].metadata, next.layers[layer].metadata);
        layers[layer].min_cell = next.layers[layer].min_cell;
        layers[layer].max_cell = next.layers[layer].max_cell;
    }
    for (const SpaceInfo &space : next.spaces) {
        SpaceInfo &own = spaces[add_space(space.name)];
        own.min = space.min;
        own.max = space.max;
    }
    for (const PoolInfo &pool : next.pools) add_pool(pool.name);
    if (!std::ranges::equal(std::as_bytes(std::span(portals)), std::as_bytes(std::span(next.portals))))
        former_portals_.push_back(std::exchange(portals, next.portals));
    for (auto record = records.begin(); record != records.end();) {
        const auto other = next.records.find(record->first);
        const bool stays = other != next.records.end() && other->second == record->second;
        if (!stays) former_bytes_.push_back(std::move(record->second));
        record = stays ? std::next(record) : records.erase(record);
    }
    records.insert(next.records.begin(), next.records.end());

    const std::scoped_lock lock(assets_mutex_);
    for (AssetChange &change : changes) {
        const AssetInfo &asset = next.assets[change.number];
        AssetInfo &own = assets[add_asset(asset.name)];
        change.former_needs = own.needs;
        if (own.needs != asset.needs) former_needs_.push_back(std::exchange(own.needs, asset.needs));
        own.location = asset.location;
        own.costs = asset.costs;
        own.resident = asset.resident;
        own.is_gone = asset.is_gone;
        own.is_unlisted = own.is_unlisted && asset.is_gone;
    }
}

std::size_t Schema::listed_asset_count() const noexcept {
    const auto is_hidden = [](const AssetInfo &asset) { return asset.is_unlisted && asset.is_gone; };
    return static_cast<std::size_t>(std::find_if_not(assets.rbegin(), assets.rend(), is_hidden).base() -
                                    assets.begin());
}

void Schema::truncate_assets(std::size_t count) noexcept {
    for (; assets.size() > count; assets.pop_back()) asset_numbers_.erase(assets.back().name);
}

void Schema::append_description(std::string &text, const Key &key) const {
    if (key.layer == asset_layer) {
        const std::shared_lock lock(assets_mutex_);
        return append_name(text += "asset ", assets, static_cast<std::uint32_t>(key.x));
    }
    append_cell_text(text += "chunk ", key);
    append_name(text += " of layer ", layers, key.layer);
    if (key.lod != 0) text.append(" at level ").append(std::to_string(key.lod));
    if (key.space != 0) append_name(text += " in space ", spaces, key.space);
}

std::string Schema::describe(const Key &key) const {
    std::string text;
    append_description(text, key);
    return text;
}

void Schema::check_chunk(const Key &key, std::span<const std::byte> bytes, std::string_view origin) const {
    if (const char *fault = find_fault(key, bytes)) {
        throw Error(OWS_ERROR_CORRUPT, std::string(origin) + ": " + describe(key) + " is corrupt: " + fault + ".");
    }
}

// A depth-first search with its own stack, since a chain of needs may be a million long.
std::string Schema::find_asset_cycle() const {
    enum class Mark : std::uint8_t { unseen, on_path, done };
    std::vector<Mark> marks(assets.size(), Mark::unseen);
    std::vector<NeedStep> path;
    const auto enter = [&](std::uint32_t asset) {
        if (marks[asset] != Mark::unseen) return;
        marks[asset] = Mark::on_path;
        path.push_back({asset, 0});
    };
    for (std::uint32_t start = 0; start < assets.size(); ++start) {
        for (enter(start); !path.empty();) {
            NeedStep &step = path.back();
            const std::vector<std::uint32_t> &needs = assets[step.asset].needs;
            if (step.needs_seen == needs.size()) {
                marks[step.asset] = Mark::done;
                path.pop_back();
                continue;
            }
            const std::uint32_t need = needs[step.needs_seen++];
            if (marks[need] == Mark::on_path) {
                return cycle_text(assets, {std::ranges::find(path, need, &NeedStep::asset), path.end()});
            }
            enter(need);
        }
    }
    return {};
}

} // namespace ows::pack
