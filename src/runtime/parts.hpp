#pragma once

#include "base/change_list.hpp"
#include "core/flow.hpp"
#include "core/streamer.hpp"
#include "runtime/out_of_memory_latch.hpp"
#include "runtime/slots.hpp"
#include "runtime/workers.hpp"
#include "runtime/world_lock.hpp"

#include <bitset>
#include <deque>

namespace ows::runtime {

struct Totals {
    std::uint64_t loads = 0, evictions = 0, failures = 0;
    std::uint64_t reads = 0, read_bytes = 0, gap_bytes = 0;
    std::uint64_t commits = 0;

    void count(std::uint32_t event_kind) noexcept {
        if (event_kind == OWS_EVENT_LOAD) ++loads;
        if (event_kind == OWS_EVENT_EVICT) ++evictions;
        if (event_kind == OWS_EVENT_FAIL) ++failures;
    }
};

// An event that concerns no chunk's life cycle.
struct Notice {
    std::uint32_t kind = 0;
    ows_status status = OWS_OK;
    Key key{};
    std::uint64_t handle = 0;
    std::string text{};
    std::optional<double> number{}; // Its `data`.
};

// The state that the parts of a world share. Members are in order of dependence, so they are destroyed safely.
struct Parts {
    Parts(Settings chosen, ows_world *handle, core::Commands &commands);

    // While one exists, the edits are a lock's: the guard lets them pass, and they may be on any thread.
    class UnderLock {
    public:
        explicit UnderLock(Parts &parts) noexcept : parts_(parts) { parts.under_lock = true; }
        UnderLock(const UnderLock &) = delete;
        UnderLock &operator=(const UnderLock &) = delete;
        ~UnderLock() { parts_.under_lock = false; }

    private:
        Parts &parts_;
    };

    // Gives a result of prepare back to the host, on its own thread.
    void dispose(const Key &key, void *prepared) {
        if (prepared == nullptr || settings.dispose == nullptr) return;
        if (under_lock) {
            to_dispose.emplace_back(key, prepared);
        } else {
            settings.dispose(settings.user, &key, prepared);
        }
    }
    // Throws if a lock holds the cell.
    void check_unlocked(const Key &cell) const {
        if (guard != nullptr && !under_lock && guard->holds(cell)) refuse_locked(cell);
    }
    [[noreturn]] void refuse_locked(const Key &cell) const;

    [[nodiscard]] core::Flow &flow_of(Job::Kind kind) noexcept {
        return kind == Job::Kind::generate ? generation : flow;
    }

    [[nodiscard]] bool has_rows(const Key &key) const noexcept { return row_layers[key.layer]; }

    [[nodiscard]] bool reads_by_request(std::uint8_t pack) const noexcept {
        return settings.file_reader || catalog.pack(pack).main_file()->is_remote();
    }
    [[nodiscard]] std::uint64_t merged_read_bytes(std::uint8_t pack) const noexcept {
        return catalog.pack(pack).main_file()->may_merge() ? flow.merged_read_bytes() : 0;
    }
    [[nodiscard]] std::uint64_t merged_gap_bytes(std::uint8_t pack) const noexcept {
        return std::min(flow.merged_gap_bytes(), catalog.pack(pack).main_file()->most_gap_bytes());
    }

    // Differs between worlds, and between the kinds of handle in one.
    [[nodiscard]] std::uint64_t next_salt() noexcept { return salt = mix_bits(salt + 1); }

    const Settings settings;
    ows_world *const world;
    std::uint64_t salt;
    std::uint64_t seed = 0;
    std::atomic<std::size_t> space_count = 0; // For any thread, since spaces can be added at any time.
    Totals totals;
    std::vector<Source> sources; // By layer.
    std::bitset<256> row_layers;
    RowKeeper *rows = nullptr; // Set if there are any.
    std::deque<Notice> notices;
    ChangeList delivered; // The ids of chunks that have had an event.

    mutable WorldLock world_lock;
    OutOfMemoryLatch latch;
    std::unique_ptr<EditGuard> guard; // Set once the world has regions.
    bool under_lock = false;
    std::vector<std::pair<Key, void *>> to_dispose;

    BlockPool pool;
    core::Budget budget;
    Payloads payloads;
    JobMemory jobs;
    Slots slots;
    std::unique_ptr<io::WorldFiles> files;
    pack::Catalog catalog;
    std::unique_ptr<Generator> generator; // Set if any layer has one.
    core::Flow flow, generation;
    core::Streamer core;
    Workers workers;
};

} // namespace ows::runtime
