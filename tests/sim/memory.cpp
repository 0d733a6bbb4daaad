// The budget and the total limit, and what the host does to them.

#include "sim/game.hpp"

namespace ows::test::sim {
namespace {

// Above all that the library adds to an entity's bytes, to a chunk of tiles, and to a list of assets.
constexpr std::uint64_t most_thing_overhead_bytes = 300;
constexpr std::uint64_t most_tiles_bytes = 64;
constexpr std::uint64_t most_needs_bytes = 16;

} // namespace

void Game::retain() {
    if (ledger_.resident.empty() || retained_.size() >= 4) return;
    const auto [id, chunk] = *random_.among(ledger_.resident);
    if (id.layer == things || chunk.data == nullptr) return;
    const ows_key key = id.key();
    trace.note("retain", id);
    retained_.push_back({0, id, chunk});
    ok(ows_chunk_retain(world_, &key, &retained_.back().handle, &error_));
}

void Game::acquire() {
    if (!plan_.land->style.has_assets || closing_ || ledger_.acquired.size() >= 3) return;
    const unsigned asset = random_.below(asset_names.size() - 1);
    trace.note("acquire", asset);
    ok(ows_asset_acquire(world_, asset_names[asset], &ledger_.acquired.emplace(asset, 0)->second, &error_));
}

void Game::request() {
    if (!plan_.land->style.has_assets || closing_ || ledger_.requested.size() >= 3) return;
    const unsigned asset = random_.below(asset_names.size() - 1);
    const int priority = random_.pick({-100, 0, 0, 100});
    trace.note("request", asset, priority);
    ok(ows_asset_request(world_, asset_names[asset], priority, &ledger_.requested.emplace(asset, 0)->second, &error_));
}

void Game::release() {
    std::uint64_t handle = 0;
    const std::uint32_t kind = random_.below(4);
    if (kind == 0 && !retained_.empty()) {
        const auto chosen = random_.among(retained_);
        ledger_.check_bytes(chosen->id, chosen->chunk);
        handle = chosen->handle;
        retained_.erase(chosen);
    } else if (kind == 1 && !ledger_.acquired.empty()) {
        handle = ledger_.acquired.extract(random_.among(ledger_.acquired)).mapped();
    } else if (kind == 2 && !portals_.empty()) {
        handle = portals_.back();
        portals_.pop_back();
    } else if (kind == 3 && !ledger_.requested.empty()) {
        handle = ledger_.requested.extract(random_.among(ledger_.requested)).mapped();
    } else {
        return;
    }
    trace.note("release", kind);
    ok(ows_handle_release(world_, handle, nullptr));
    expect(ows_handle_release(world_, handle, nullptr) == OWS_ERROR_STALE_HANDLE, "a handle was released twice");
}

std::uint64_t Game::cost_of(const Id &id) const {
    const std::uint64_t hash = mix(digest(id), 5);
    const bool is_heavy = plan_.most_heavy_cost_bytes > 0 && (id.layer == things || id.layer == tiles);
    const std::uint32_t most_bytes = is_heavy ? plan_.most_heavy_cost_bytes : plan_.most_cost_bytes;
    return most_bytes > 0 && hash % 3 != 0 ? 1 + ((hash >> 8U) % most_bytes) : 0;
}

void Game::declare_cost(const Id &id) {
    const auto chunk = ledger_.resident.find(id);
    const std::uint64_t cost = cost_of(id);
    if (cost == 0 || chunk == ledger_.resident.end()) return;
    const bool drops = cost % 4 == 0 && id.layer != things && id.layer != tiles;
    const ows_key key = id.key();
    const ows_status status = ows_chunk_set_cost(world_, &key, cost, drops ? OWS_COST_DROP_BYTES : 0, &error_);
    trace.note(drops ? "drop bytes" : "declare cost", id, cost, status);
    if (status == OWS_ERROR_ABSENT && polls_ && ledger_.may_have_left(id)) return;
    ok(status);
    chunk->second.cost = cost;
    if (drops) chunk->second.data = nullptr;
    most_used_bytes_ += cost;
}

void Game::change_budget() {
    const std::uint64_t usual = plan_.total_limit_bytes > 0 ? plan_.total_limit_bytes
                                                            : std::min<std::uint64_t>(plan_.usual_budget_bytes, 20000);
    set_budget(random_.pick<std::uint64_t>({usual / 4, usual / 2, usual, usual, usual * 2, ample_bytes}));
}

void Game::change_pool() {
    pools_.change_budget();
    switches_.excuse_all();
}

void Game::set_budget(std::uint64_t bytes) {
    switches_.excuse_all();
    trace.note("set budget", bytes);
    ok(ows_world_set_budget(world_, budget_bytes_ = bytes, nullptr));
    most_used_bytes_ = std::max(most_used_bytes_, bytes);
}

void Game::invalidate() {
    const Id min = near(any_layer());
    Id max = min;
    max.x += random_.between(0, 1);
    max.y += random_.between(0, 1);
    for (int corner = 0; min.layer == sky && corner < 4; ++corner) {
        const Id id{min.x + (corner % 2), min.y + (corner / 2), min.z, sky, min.space, min.lod};
        if (id.x <= max.x && id.y <= max.y) model_.change_source(id);
    }
    trace.note("invalidate", min, max);
    const ows_key low = min.key();
    const ows_key high = max.key();
    ok(ows_world_invalidate(world_, &low, &high, &error_));
}

// Over the budget, only declared costs may add to what is used.
void Game::check_budget() {
    pools_.check();
    pools_.lower_ceilings();
    const ows_stats now = stats();
    trace.note("used", now.used_bytes, now.unsaved_bytes, now.cached_bytes, now.pending_jobs);
    most_peak_bytes_ = std::max(most_peak_bytes_, most_used_bytes_);
    expect(now.used_bytes <= most_used_bytes_ && now.peak_bytes <= most_peak_bytes_, now.used_bytes,
           "bytes are used where", most_used_bytes_, "may be. The peak is", now.peak_bytes, "and the budget",
           budget_bytes_);
    most_used_bytes_ = std::max(budget_bytes_, now.used_bytes);

    std::uint64_t held = 0;
    std::uint64_t costs = 0;
    for (const auto &[id, chunk] : ledger_.resident) {
        // Its bytes last until its evict, but its cost ends when that is decided.
        if (!ledger_.may_have_left(id)) costs += chunk.cost;
        if (chunk.data != nullptr) held += chunk.size;
    }
    for (auto kept = retained_.begin(); kept != retained_.end(); ++kept) {
        const auto is_same = [&](const Retained &other) { return other.chunk.data == kept->chunk.data; };
        const auto chunk = ledger_.resident.find(kept->id);
        if ((chunk == ledger_.resident.end() || chunk->second.data != kept->chunk.data) &&
            std::none_of(retained_.begin(), kept, is_same))
            held += kept->chunk.size;
    }
    expect(held + costs <= now.used_bytes, "the host holds", held, "bytes and costs of", costs, "but the budget counts",
           now.used_bytes);
    expect(now.unsaved_bytes <= now.used_bytes, "more is unsaved than is used");
    const std::uint64_t beside =
        now.slack_bytes + now.staging_bytes + now.index_cache_bytes + now.window_bytes + now.generator_cache_bytes;
    expect(now.total_bytes >= now.used_bytes + beside, "a total of", now.total_bytes, "bytes is less than the",
           now.used_bytes, "in the budget and the", beside, "beside it");
}

// What `used_bytes` may surely grow to. All else that so small a world holds is less than half of a total limit, but
// for the windows' state, which grows with the layers and the levels.
std::uint64_t Game::sure_room_bytes() const {
    const std::uint64_t limit = plan_.total_limit_bytes;
    if (limit == 0) return budget_bytes_;
    return std::min(budget_bytes_, (limit / 2) - std::min(limit / 2, stats().window_bytes));
}

bool Game::may_not_fit(std::uint64_t bytes) const {
    // An eighth of a total limit is set aside for free places.
    const bool fills_total =
        plan_.total_limit_bytes > 0 && stats().total_bytes + bytes > plan_.total_limit_bytes / 8 * 7;
    return fills_total || stats().used_bytes + bytes > sure_room_bytes();
}

// No less than what the library cannot give up, with all saved and nothing marked.
std::uint64_t Game::pinned_bytes() const {
    std::uint64_t bytes = 0;
    for (const Retained &kept : retained_) bytes += kept.chunk.size + most_needs_bytes;

    for (unsigned asset = 0; plan_.land->style.has_assets && asset < asset_names.size(); ++asset)
        bytes += Content::of_asset(asset).size + plan_.most_cost_bytes;
    return bytes;
}

// No more than evicts would free. A cell's bytes may stay with its unsaved entities, and a change may be unsaved too.
std::uint64_t Game::evictable_bytes() const {
    std::uint64_t bytes = 0;
    for (const auto &[id, chunk] : ledger_.resident) {
        if (id.layer == OWS_ASSET_LAYER || ledger_.marked.contains(id)) continue;
        const bool shared = id.layer == things || model_.touched().contains(id) || plan_.keeps ||
                            std::ranges::count(retained_, id, &Retained::id) > 0;
        bytes += chunk.cost + (chunk.data != nullptr && !shared ? chunk.size : 0);
    }
    return bytes;
}

// A budget of this size must make every observer ready.
std::uint64_t Game::most_bytes_for(const Ids &required) const {
    std::uint64_t bytes = pinned_bytes() + (headroom_bytes_ != 0 ? headroom_bytes_ : budget_bytes_ / 8);
    for (const Id &id : required) {
        if (id.lod > 0 && id.layer == things && !model_.may_exist(id)) continue;
        bytes += cost_of(id);
        if (id.layer == things) {
            // What has left the cell is still in its chunk.
            bytes += std::max<std::size_t>(3, model_.pristine_things(id).size()) * most_thing_overhead_bytes;
            for (const Thing &thing : model_.things_in(id)) bytes += 2 * thing.data.size + most_thing_overhead_bytes;
        } else if (const MaybeContent content = model_.chunk(id)) {
            bytes += (id.layer == tiles ? most_tiles_bytes : content->size) + most_needs_bytes;
        }
    }
    const bool reserves = std::ranges::count(plan_.filled, true) > 0;
    return bytes + (plan_.filled[things] ? 3 * most_made_things_bytes : 0) + (reserves ? most_made_bytes : 0);
}

} // namespace ows::test::sim
