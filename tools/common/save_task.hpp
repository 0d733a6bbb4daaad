#pragma once

#include "common/failure.hpp"
#include "common/feedback.hpp"

#include <owstream/saves.h>

#include <array>
#include <vector>

namespace ows::tools {

// A copy of an ows_save_damage.
struct SaveDamage {
    uint32_t kind = OWS_DAMAGED_OTHER;
    std::string message;
    std::string space{}, layer{}; // Empty if the cell is not known.
    std::array<int32_t, 3> cell{};
    uint32_t lod = 0;
    uint64_t entity = 0;
    std::string record{};
};

struct SaveOutcome {
    // Its format is 0 if a verification could not read the save at all.
    ows_save_report report = sized<ows_save_report>();
    std::vector<SaveDamage> damage;
};

// Runs a task, and gives it its callbacks. Damage that a verification finds is an outcome, and not a Failure.
SaveOutcome run_save_task(ows_save_task task, Feedback &feedback, const std::string &stage);

// The report of a save as it is, which takes no time.
SaveOutcome inspect_save(const std::string &path, Feedback &feedback);

} // namespace ows::tools
