#pragma once

#include "base/change_list.hpp"
#include "core/flow.hpp"
#include "core/streamer.hpp"
#include "runtime/slots.hpp"
#include "runtime/workers.hpp"

#include <bitset>
#include <deque>

namespace ows::runtime {

struct Totals {
    std::uint64_t loads = 0, evictions = 0, failures = 0;
    std::uint64_t reads = 0, read_bytes = 0, gap_bytes = 0;
    std::uint64_t commits = 0;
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

    // Gives a result of prepare back to the host.
    void dispose(const Key &key, void *prepared) const {
        if (prepared != nullptr && settings.dispose != nullptr) settings.dispose(settings.user, &key, prepared);
    }

    [[nodiscard]] bool has_rows(const Key &key) const noexcept { return row_layers[key.layer]; }

    [[nodiscard]] bool reads_by_request(std::uint8_t pack) const noexcept {
        return settings.file_reader || catalog.pack(pack).main_file()->is_remote();
    }
    [[nodiscard]] std::uint64_t merged_gap_bytes(std::uint8_t pack) const noexcept {
        return std::min(flow.merged_gap_bytes(), catalog.pack(pack).main_file()->most_gap_bytes());
    }

    // Differs between worlds, and between the kinds of handle in one.
    [[nodiscard]] std::uint64_t next_salt() noexcept { return salt = mix_bits(salt + 1); }

    const Settings settings;
    ows_world *const world;
    std::uint64_t salt;
    Totals totals;
    std::vector<Source> sources; // By layer.
    std::bitset<256> row_layers;
    RowKeeper *rows = nullptr; // Set if there are any.
    std::deque<Notice> notices;
    ChangeList delivered; // The ids of chunks that have had an event.

    BlockPool pool;
    core::Budget budget;
    Payloads payloads;
    JobMemory jobs;
    Slots slots;
    std::unique_ptr<WorldFiles> files;
    store::Catalog catalog;
    core::Flow flow;
    core::Streamer core;
    Workers workers;
};

} // namespace ows::runtime
