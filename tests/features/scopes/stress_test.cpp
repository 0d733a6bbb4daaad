// Threads trade under locks, and kernels run, while the world streams and saves. A serial run must give the same.

#include "support/rig.hpp"
#include "support/temp_dir.hpp"

#include <atomic>
#include <mutex>
#include <random>

namespace ows::test {
namespace {

constexpr int town_side = 6;
constexpr std::int64_t first_coins = 1000;
constexpr int vault_layers = 2; // Bits 0 and 1. Bit 2 is the layer of traders, and bit 3 the test's own component.

struct Vault {
    std::uint64_t history;
    std::int64_t coins;
    friend bool operator==(const Vault &, const Vault &) = default;
};
using Vaults = std::map<Id, Vault>;

Vault first_vault(const ows_key &key) { return {number_for(key, key.layer), first_coins}; }

// What one lock did, in the order that they were granted.
struct Trade {
    Id from, to;          // Vaults of one layer.
    Id witness;           // One that is only read.
    bool moves_trader;    // From one vault's cell to the other's; if there is none, one is spawned there.
    std::uint64_t number; // Mixed in, so that no two trades commute.
};

void settle(Vault &from, Vault &to, std::uint64_t seen) {
    const auto amount = static_cast<std::int64_t>(blend(from.history, seen) % 50);
    from = {blend(from.history, seen), from.coins - amount};
    to = {blend(to.history, from.history), to.coins + amount};
}

class Town {
public:
    explicit Town(const std::string &save, const std::string &snapshot = {}) {
        rig.desc.save = save.empty() ? nullptr : save.c_str();
        rig.desc.snapshot = snapshot.empty() ? nullptr : snapshot.c_str();
        rig.desc.commit_interval_s = OWS_NONE;
        rig.desc.workers = 2;
        rig.open();
        for (const char *name : {"gold", "silver"}) {
            rig.add_generator(rig.add_layer(name), [](ows_scope *scope, const ows_key &key, std::uint64_t) {
                return put(scope, key, first_vault(key));
            });
        }
        rig.set_up_regions({0, 1, rig.add_entity_layer("traders")}, 2);
    }

    // For any thread. A trade in cells that are not resident is dropped.
    void trade(std::mt19937 &random) {
        const auto pick = [&](int layer) {
            const auto index = static_cast<int>(random() % (town_side * town_side));
            return Id{index % town_side, index / town_side, 0, layer};
        };
        const auto layer = static_cast<int>(random() % vault_layers);
        Trade trade{pick(layer), pick(layer), pick(1 - layer), random() % 3 == 0, random()};
        if (trade.from == trade.to) return;
        const std::vector<ows_region> regions{{trade.from.x, trade.from.y, 0, 0},
                                              {trade.to.x, trade.to.y, 0, 0},
                                              {trade.witness.x, trade.witness.y, 0, 0}};
        const std::uint64_t writes = (1U << static_cast<unsigned>(layer)) | (trade.moves_trader ? 12U : 0U);
        ows_scope *scope = nullptr;
        const ows_status status = rig.lock(regions, 3, writes, random() % 4 == 0 ? 0 : 300, scope);
        if (status == OWS_ERROR_LOCKED) return;
        CHECK(status == OWS_OK);
        const bool done = carry_out(scope, trade) && random() % 8 != 0;
        if (done) {
            own_component_[index_of(trade.from)] += trade.moves_trader ? 1 : 0;
            const std::scoped_lock lock(mutex_);
            log_.emplace_back(trade);
        }
        CHECK(ows_region_unlock(scope, done ? 0U : unsigned{OWS_UNLOCK_DISCARD}, nullptr) == OWS_OK);
    }

    void age_all_gold() {
        CHECK(rig.run(0, 1, [this](ows_scope *scope, const ows_region &region) {
            const Id cell{region.x, region.y};
            const Vault vault = get<Vault>(scope, cell.key()).value_or(Vault{});
            const std::scoped_lock lock(mutex_);
            log_.push_back({cell, cell, cell, false, 0});
            return put(scope, cell.key(), Vault{blend(vault.history, 1), vault.coins});
        }) == OWS_OK);
    }

    [[nodiscard]] std::size_t trades() {
        const std::scoped_lock lock(mutex_);
        return static_cast<std::size_t>(
            std::ranges::count_if(log_, [](const Trade &trade) { return trade.from != trade.to; }));
    }

    struct Ledger {
        Vaults vaults;
        std::map<Id, std::uint32_t> traders;
    };

    [[nodiscard]] Ledger replay() const {
        Ledger ledger;
        for (int layer = 0; layer < vault_layers; ++layer) {
            for (const Id &cell : square(-2, town_side + 1, layer)) ledger.vaults[cell] = first_vault(cell.key());
        }
        std::array<int, std::size_t{town_side} * town_side> own{};
        for (const Trade &trade : log_) {
            Vault &from = ledger.vaults.at(trade.from);
            if (trade.from == trade.to) {
                from.history = blend(from.history, 1);
                continue;
            }
            std::uint32_t present = 0;
            if (trade.moves_trader) {
                ++own[index_of(trade.from)];
                present = ledger.traders[{trade.from.x, trade.from.y}];
                ledger.traders[{trade.from.x, trade.from.y}] -= present > 0 ? 1 : 0;
                ++ledger.traders[{trade.to.x, trade.to.y}];
            }
            settle(from, ledger.vaults.at(trade.to), ledger.vaults.at(trade.witness).history + trade.number + present);
        }
        CHECK(own == own_component_);
        std::erase_if(ledger.traders, [](const auto &entry) { return entry.second == 0; });
        return ledger;
    }

    Ledger survey() {
        rig.wait(rig.observe({5.0 * town_side, 5.0 * town_side, 0}, (5.0 * town_side) + 15));
        Ledger ledger;
        for (int layer = 0; layer < vault_layers; ++layer) {
            for (const Id &cell : square(-2, town_side + 1, layer))
                ledger.vaults[cell] = value_at<Vault>(rig.info(cell).data);
        }
        for (const auto &[id, at] : rig.entity_positions())
            ++ledger.traders[{static_cast<int>(at[0] / 10), static_cast<int>(at[1] / 10)}];
        return ledger;
    }

    Rig rig;

private:
    static std::size_t index_of(const Id &cell) {
        const int index = (cell.y * town_side) + cell.x;
        return static_cast<std::size_t>(index);
    }

    static bool carry_out(ows_scope *scope, const Trade &trade) {
        std::optional<Vault> from = get<Vault>(scope, trade.from.key());
        std::optional<Vault> to = get<Vault>(scope, trade.to.key());
        const std::optional<Vault> witness = get<Vault>(scope, trade.witness.key());
        if (!from || !to || !witness) return false;
        std::uint32_t present = 0;
        if (trade.moves_trader) {
            const ows_key cell = Id{trade.from.x, trade.from.y, 0, 2}.key();
            const ows_entity *traders = nullptr;
            if (ows_scope_read_entities(scope, &cell, &traders, &present, nullptr) != OWS_OK) return false;
            ows_entity arrival = entity_in(Id{trade.to.x, trade.to.y, 0, 2}.key());
            arrival.id = present > 0 ? traders[0].id : 0;
            CHECK((present > 0 ? ows_scope_edit_entities : ows_scope_spawn_entities)(scope, &arrival, 1, nullptr) ==
                  OWS_OK);
        }
        settle(*from, *to, witness->history + trade.number + present);
        CHECK(put(scope, trade.from.key(), *from) == OWS_OK);
        std::this_thread::yield();
        CHECK(put(scope, trade.to.key(), *to) == OWS_OK);
        return true;
    }

    std::mutex mutex_;
    std::vector<Trade> log_;
    // Only the locks guard this, so ThreadSanitizer sees whether they do.
    std::array<int, std::size_t{town_side} * town_side> own_component_{};
};

void check_no_half_trade(const std::string &snapshot) {
    const Vaults vaults = Town({}, snapshot).survey().vaults;
    std::int64_t gained = 0;
    for (const auto &entry : vaults) gained += entry.second.coins - first_coins;
    CHECK(gained == 0);
}

TEST_CASE("locks on many threads, beside streaming and saving, agree with a serial run") {
    for (const unsigned seed : {1U, 2U}) {
        CAPTURE(seed);
        const TempDir dir;
        const std::string save = dir.path("town.save");
        const std::string snapshot = dir.path("town.snapshot");
        Town::Ledger expected;
        {
            Town town(save);
            std::atomic<bool> stop = false;
            std::array<std::thread, 4> threads;
            for (unsigned index = 0; index < threads.size(); ++index) {
                threads[index] = std::thread([&, random = std::mt19937((seed * 10) + index), index]() mutable {
                    for (int turn = 1; !stop; ++turn)
                        index == 0 && turn % 40 == 0 ? town.age_all_gold() : town.trade(random);
                });
            }
            std::mt19937 random(seed);
            const auto somewhere = [&] { return static_cast<double>(15 + (random() % 30)); };
            const ows_observer observer = town.rig.observe({30, 30, 0}, 25);
            for (std::size_t frame = 0, snapshots = 0; snapshots < 4; ++frame) {
                if (frame % 4 == 0) town.rig.move(observer, {somewhere(), somewhere(), 0});
                town.rig.update();
                std::this_thread::sleep_for(std::chrono::microseconds(200));
                if (town.trades() < (snapshots + 1) * 500 || frame < snapshots * 25) continue;
                ++snapshots;
                CHECK(ows_world_snapshot(town.rig.world, snapshot.c_str(), 300, nullptr, nullptr) == OWS_OK);
                check_no_half_trade(snapshot);
            }
            stop = true;
            for (std::thread &thread : threads) thread.join();
            CHECK(town.rig.stats().evictions > 0);
            CHECK(town.rig.stats().commits > 0);
            expected = town.replay();
            CHECK((town.survey().vaults == expected.vaults));
        }
        const Town::Ledger reopened = Town(save).survey();
        CHECK((reopened.vaults == expected.vaults));
        CHECK((reopened.traders == expected.traders));
    }
}

} // namespace
} // namespace ows::test
