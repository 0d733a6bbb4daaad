#pragma once

#include "io/remote.hpp"
#include "platform/clock.hpp"
#include "platform/profiler.hpp"
#include "save/leases.hpp"

#include <owstream/owstream.h>

#include <optional>
#include <string>
#include <vector>

namespace ows::world {

// ows_world_desc, checked and with its defaults filled in.
struct Settings {
    std::vector<std::string> packs;
    std::string save, snapshot;
    std::optional<save::Sharing> sharing;
    bool is_read_only = false, salvages = false;
    decltype(ows_world_desc::on_progress) on_progress = nullptr;
    double commit_interval_s = 0;
    std::uint64_t write_headroom_bytes = 0; // 0: an eighth of the budget.
    std::uint64_t budget_bytes = 0;
    std::uint64_t total_limit_bytes = 0; // Never 0: without a limit, more than there can be.
    std::uint64_t index_cache_bytes = 0;
    double frame_budget_s = 0; // May be infinite.
    double hysteresis_cells = 0;
    double hysteresis_s = 0;
    std::optional<double> lookahead_s; // Empty: learnt.
    std::uint64_t seed = 0;            // 0: the save's.
    unsigned workers = 0;
    std::uint32_t max_requests = 0;

    void *user = nullptr;
    ows_event_fn on_event = nullptr;
    decltype(ows_world_desc::prepare) prepare = nullptr;
    decltype(ows_world_desc::dispose) dispose = nullptr;
    decltype(ows_world_desc::on_jobs) on_jobs = nullptr;
    decltype(ows_world_desc::on_marked) on_marked = nullptr;
    decltype(ows_world_desc::on_log) on_log = nullptr;
    platform::Profiler profiler;
    ows_allocator allocator{};
    std::optional<ows_file_reader> file_reader;
    io::HttpSettings http;
    ows_request_fn pace = nullptr;
    void *pace_user = nullptr;
    platform::Clock clock;
};

} // namespace ows::world
