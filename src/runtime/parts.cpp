#include "runtime/parts.hpp"

namespace ows::runtime {
namespace {

core::Policy policy_of(const Settings &settings) noexcept {
    // A quarter of the index cache is for blocks of the packs' indexes, and the rest for idle bricks.
    const std::uint64_t idle_bytes = settings.index_cache_bytes / 4 * 3;
    return {.hysteresis_cells = settings.hysteresis_cells,
            .hysteresis_s = settings.hysteresis_s,
            .prepares = settings.prepare != nullptr,
            .idle_bricks = static_cast<std::size_t>(idle_bytes / (sizeof(core::Brick) + sizeof(BrickSlots)))};
}

std::uint64_t first_salt(const void *world) noexcept {
    const auto ticks = static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count());
    return mix_bits(reinterpret_cast<std::uintptr_t>(world)) ^ ticks;
}

std::uint64_t spare_limit(std::uint64_t budget_bytes) noexcept {
    return std::clamp<std::uint64_t>(budget_bytes / 16, 1U << 20U, 64U << 20U);
}

} // namespace

Parts::Parts(Settings chosen, ows_world *handle, core::Commands &commands)
    : settings(std::move(chosen)), world(handle), salt(first_salt(handle)),
      pool(settings.allocator, spare_limit(settings.budget_bytes)), budget(settings.budget_bytes),
      payloads(pool, budget), jobs(pool),
      files(std::make_unique<io::WorldFiles>(settings.packs, settings.file_reader, settings.http, handle, next_salt())),
      catalog(pool), core(policy_of(settings), budget, commands, next_salt()),
      workers(settings, handle, catalog, *files, payloads, next_salt()) {}

void Parts::refuse_locked(const Key &cell) const {
    throw Error(OWS_ERROR_LOCKED, "A lock holds the region of " + catalog.schema().describe(cell) +
                                      ", so nothing was changed. Edit it under a lock, or when that one has ended.");
}

} // namespace ows::runtime
