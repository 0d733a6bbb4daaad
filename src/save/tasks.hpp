#pragma once

// What those who run a world do to its save, with no world and no pack.

#include "save/store.hpp"

namespace ows::save {

// ows_save_task, checked.
struct Task {
    std::uint32_t kind = OWS_SAVE_TASK_INFO;
    std::string save{}, output{}, backup{};
    std::optional<std::string> space{}, layer{};
    std::optional<std::array<double, 6>> box{};
    std::optional<std::int64_t> before_s{};
    bool is_dry_run = false;
    std::function<void(const Damage &, const SavedNames &)> on_damage{};
    OnProgress on_progress{};
};

struct TaskReport {
    StoreInfo info;
    std::uint64_t changed_chunks = 0, changed_entities = 0;
};

[[nodiscard]] TaskReport run_task(const Task &task);

} // namespace ows::save
