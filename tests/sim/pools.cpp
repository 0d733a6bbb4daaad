#include "sim/pools.hpp"

namespace ows::test::sim {
namespace {

bool is_delivered(std::uint32_t state) {
    return state == OWS_CHUNK_RESIDENT || state == OWS_CHUNK_LINGERING || state == OWS_CHUNK_EVICTING ||
           state == OWS_CHUNK_UPLOADING;
}

} // namespace

void Pools::begin_session(ows_world *world) {
    world_ = world;
    pools_.assign(plan_.usual_pool_bytes > 0 ? pool_names.size() : 0, {});
    for (std::size_t pool = 0; pool < pools_.size(); ++pool)
        set_budget(pool, random_.pick({plan_.usual_pool_bytes, plan_.usual_pool_bytes * 3}));
    lower_ceilings();
}

ows_pool_info Pools::info(std::size_t pool) const {
    auto now = sized<ows_pool_info>();
    expect(ows_pool_get_info(world_, pools_[pool].number, &now, nullptr) == OWS_OK, "a pool has gone");
    return now;
}

void Pools::set_budget(std::size_t pool, std::uint64_t bytes) {
    Pool &own = pools_[pool];
    trace.note(bytes < own.budget_bytes ? "cut a pool" : "raise a pool", pool, bytes);
    expect(ows_pool_set(world_, pool_names[pool], bytes, &own.number, nullptr) == OWS_OK, "a pool cannot be set");
    own.budget_bytes = bytes;
    own.ceiling_bytes = std::max(own.ceiling_bytes, bytes);
    lower_ceilings();
}

void Pools::change_budget() {
    if (pools_.empty()) return;
    const std::uint64_t usual = std::min<std::uint64_t>(plan_.usual_pool_bytes, 5000);
    const std::size_t pool = random_.below(pools_.size());
    set_budget(pool, random_.pick({usual / 8, usual / 2, usual, usual * 3, ample_bytes}));
}

void Pools::set_ample() {
    for (std::size_t pool = 0; pool < pools_.size(); ++pool) set_budget(pool, ample_bytes);
}

bool Pools::are_ample() const {
    return std::ranges::all_of(pools_, [](const Pool &pool) { return pool.budget_bytes >= ample_bytes; });
}

// The packs state nothing of bytes that play has written, so for those the host declares what the packs' bytes cost.
std::uint64_t Pools::cost_of(const Id &id, std::size_t pool) const {
    if (const std::uint64_t stated = model_.stated_costs(id)[pool]; stated > 0) return stated;
    const std::uint64_t hash = mix(digest(id), 11 + pool);
    return plan_.declares_pool_costs && hash % 2 == 0 ? 1 + ((hash >> 8U) % most_pool_cost_bytes) : 0;
}

bool Pools::declare(const Id &id) {
    const ows_key key = id.key();
    bool fits = true;
    for (std::size_t pool = 0; pool < pools_.size(); ++pool) {
        std::uint64_t &paid = ledger_.resident.at(id).pool_bytes[pool];
        const std::uint64_t bytes = cost_of(id, pool);
        if (bytes <= paid) continue;
        const std::uint64_t budget = pools_[pool].budget_bytes;
        ows_error error{};
        const ows_status status = ows_chunk_set_pool_cost(world_, &key, pools_[pool].number, bytes, &error);
        trace.note(status == OWS_ERROR_BUDGET ? "refusal: pool" : "declare a pool cost", id, pool, bytes, status);
        if (status == OWS_OK) paid = bytes;
        expect(status == OWS_OK || (status == OWS_ERROR_ABSENT && ledger_.may_have_left(id)) ||
                   (status == OWS_ERROR_BUDGET &&
                    (info(pool).used_bytes + bytes > budget || taken_bytes(pool) + bytes > budget)),
               "a cost that fits was refused:", error.message);
        fits = fits && status == OWS_OK;
    }
    return fits;
}

std::uint64_t Pools::delivered_bytes(std::size_t pool) const {
    std::uint64_t bytes = 0;
    for (const auto &[id, chunk] : ledger_.resident) bytes += chunk.pool_bytes[pool];
    return bytes;
}

// What the library counts may leave out one chunk whose evict is on its way.
std::uint64_t Pools::taken_bytes(std::size_t pool) const {
    std::uint64_t leaving = 0;
    for (const auto &[id, chunk] : ledger_.resident) {
        const ows_key key = id.key();
        auto now = sized<ows_chunk_info>();
        if (cost_of(id, pool) == 0 || !ledger_.may_have_left(id)) continue;
        expect(ows_chunk_get_info(world_, &key, &now, nullptr) == OWS_OK, "the chunk", id, "cannot be explained");
        if (!is_delivered(now.state)) leaving = std::max(leaving, cost_of(id, pool));
    }
    return info(pool).used_bytes + leaving;
}

void Pools::lower_ceilings() {
    for (std::size_t pool = 0; pool < pools_.size(); ++pool) {
        Pool &own = pools_[pool];
        if (own.ceiling_bytes == own.budget_bytes) continue;
        own.ceiling_bytes = std::max(own.budget_bytes, std::min(own.ceiling_bytes, taken_bytes(pool)));
    }
}

void Pools::check() const {
    for (std::size_t pool = 0; pool < pools_.size(); ++pool) {
        const std::uint64_t delivered = delivered_bytes(pool);
        const std::uint64_t used = info(pool).used_bytes;
        trace.note(delivered > pools_[pool].budget_bytes ? "pool over a cut budget" : "pool", pool, delivered, used);
        expect(std::max(delivered, used) <= pools_[pool].ceiling_bytes, "the host has", delivered, "bytes in the pool",
               pool_names[pool], "and the library counts", used, "where", pools_[pool].ceiling_bytes, "may be");
    }
}

std::uint64_t Pools::most_bytes_for(Ids chunks, std::size_t pool) const {
    chunks.insert(ledger_.marked.begin(), ledger_.marked.end());
    unsigned assets = plan_.land->style.has_assets && model_.patched ? 1U << (asset_names.size() - 1) : 0;
    for (const auto &[asset, handle] : ledger_.acquired) assets |= 1U << asset;
    std::uint64_t bytes = 0;
    for (const Id &id : chunks) {
        // A declared cost is reserved before the source is asked, even if that then has no chunk.
        if (!model_.may_exist(id) && !model_.has_changed_source(id)) continue;
        const auto chunk = ledger_.resident.find(id);
        const bool is_resident = chunk != ledger_.resident.end();
        bytes += std::max(cost_of(id, pool), is_resident ? chunk->second.pool_bytes[pool] : 0);
        assets |= model_.most_assets_of(id) | (is_resident ? chunk->second.content.assets : 0);
    }
    for (unsigned asset = 0; asset < asset_names.size(); ++asset)
        bytes += ((with_needs(assets) >> asset) & 1U) != 0 ? cost_of(asset_id(asset), pool) : 0;
    return bytes;
}

bool Pools::has_room_for(const Ids &chunks) const {
    for (std::size_t pool = 0; pool < pools_.size(); ++pool) {
        if (most_bytes_for(chunks, pool) > pools_[pool].budget_bytes) return false;
    }
    return true;
}

void Pools::check_rest() const {
    for (std::size_t pool = 0; pool < pools_.size(); ++pool) {
        const std::uint64_t delivered = delivered_bytes(pool);
        const std::uint64_t used = info(pool).used_bytes;
        expect(delivered <= used, "the host has", delivered, "bytes in the pool", pool_names[pool], "and only", used,
               "are counted");
        expect(used <= pools_[pool].budget_bytes || used <= most_bytes_for({}, pool), used, "bytes stay in the pool",
               pool_names[pool], "with a budget of", pools_[pool].budget_bytes);
    }
}

} // namespace ows::test::sim
