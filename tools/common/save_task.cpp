#include "common/save_task.hpp"

#include "common/relay.hpp"

namespace ows::tools {
namespace {

struct RunningTask {
    Relay relay;
    SaveOutcome outcome{};
};

void note_save_damage(void *user, const ows_save_damage *damage) {
    auto &running = *static_cast<RunningTask *>(user);
    running.relay.guard([&] {
        running.outcome.damage.push_back({damage->kind, damage->message, damage->space, damage->layer,
                                          std::to_array(damage->cell), damage->lod, damage->entity, damage->record});
    });
}

} // namespace

SaveOutcome run_save_task(ows_save_task task, Feedback &feedback, const std::string &stage) {
    RunningTask running{{feedback, stage}};
    task.user = &running;
    task.on_damage = note_save_damage;
    task.on_progress = [](void *user, uint64_t done, uint64_t total) {
        return static_cast<RunningTask *>(user)->relay.progress(done, total);
    };
    ows_error error{};
    const ows_status status = ows_save_run(&task, &running.outcome.report, &error);
    running.relay.rethrow();
    if (task.kind != OWS_SAVE_TASK_VERIFY || status != OWS_ERROR_CORRUPT)
        check(status, error);
    else if (running.outcome.report.format == 0)
        running.outcome.damage.push_back({OWS_DAMAGED_OTHER, error.message});
    return std::move(running.outcome);
}

SaveOutcome inspect_save(const std::string &path, Feedback &feedback) {
    auto task = sized<ows_save_task>();
    task.kind = OWS_SAVE_TASK_INFO;
    task.save = path.c_str();
    return run_save_task(task, feedback, "Reading");
}

} // namespace ows::tools
