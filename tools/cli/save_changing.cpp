// "owstream save repair", "copy", "compact", "revert" and "restore".

#include "cli/save_options.hpp"
#include "cli/save_report.hpp"
#include "cli/shared_options.hpp"
#include "common/credentials.hpp"
#include "common/file.hpp"
#include "common/text.hpp"

namespace ows::tools {
namespace {

// One run of a task that has --dry-run and --json.
class SaveChange {
public:
    SaveChange(uint32_t kind, const Arguments &arguments, Console &console)
        : arguments_(arguments), console_(console), save_(path_argument(arguments, "SAVE")) {
        task_.kind = kind;
        task_.save = save_.c_str();
        if (is_dry_run()) task_.flags = OWS_SAVE_TASK_DRY_RUN;
        Console::defer_signals();
    }
    SaveChange(const SaveChange &) = delete;
    SaveChange &operator=(const SaveChange &) = delete;
    ~SaveChange() = default;

    [[nodiscard]] ows_save_task &task() { return task_; }
    [[nodiscard]] const std::string &save() const { return save_; }
    [[nodiscard]] std::string shown() const { return without_credentials(save_); }
    [[nodiscard]] bool is_dry_run() const { return arguments_.has("--dry-run"); }
    [[nodiscard]] const ows_save_report &before() const { return before_; }

    // Takes --box, --space and --layer, which concern these saves.
    void choose(const std::vector<std::string> &saves) {
        if (arguments_.has("--space")) task_.space = arguments_.all("--space").back().c_str();
        if (arguments_.has("--layer")) task_.layer = arguments_.all("--layer").back().c_str();
        if (!arguments_.has("--box")) return;
        box_ = box_option(arguments_, saves, console_);
        task_.box = box_.data();
    }

    // Prints the JSON object, or else the damage and what `to_text` makes of the outcome.
    void run(const std::string &stage, const std::function<std::string(const SaveOutcome &)> &to_text) {
        before_ = inspect_save(save_, console_).report;
        const SaveOutcome outcome = run_save_task(task_, console_, stage);
        if (arguments_.has("--json")) {
            console_.line(R"({{{},"dry_run":{},"old_file_bytes":{},"changed_chunks":{},"changed_entities":{}}})",
                          json_save_members(outcome), is_dry_run(), before_.file_bytes, outcome.report.changed_chunks,
                          outcome.report.changed_entities);
            return;
        }
        print_save_damage(outcome, console_);
        console_.line("{}", to_text(outcome));
    }

private:
    const Arguments &arguments_;
    Console &console_;
    std::string save_;
    std::array<double, 6> box_{};
    ows_save_task task_ = sized<ows_save_task>();
    ows_save_report before_{};
};

std::string changes_text(const ows_save_report &report) {
    return counted(report.changed_chunks, "chunk") + " and " + entities_text(report.changed_entities);
}

int run_save_repair(const Arguments &arguments, Console &console) {
    SaveChange change(OWS_SAVE_TASK_REPAIR, arguments, console);
    const std::string output = path_argument(arguments, "--output");
    if (output.empty() && !change.is_dry_run()) refuse("A repair writes a new save. Name it with -o OUT.");
    protect_input(change.save(), output);
    if (!output.empty()) change.task().output = output.c_str();
    change.run("Repairing", [&](const SaveOutcome &outcome) {
        return fmt::format(
            "{} {}: {}, {}.", change.is_dry_run() ? "Would write" : "Wrote",
            output.empty() ? "a new save" : without_credentials(output), save_content_text(outcome.report),
            outcome.damage.empty() ? "and nothing was damaged"
                                   : "without the " + counted(outcome.damage.size(), "damaged part") + " above");
    });
    return 0;
}

int run_save_copy(const Arguments &arguments, Console &console) {
    SaveChange change(OWS_SAVE_TASK_COPY, arguments, console);
    const std::string output = path_argument(arguments, "--output");
    protect_input(change.save(), output);
    change.task().output = output.c_str();
    change.run("Copying", [&](const SaveOutcome &outcome) {
        return fmt::format("{} {} to {}{}.", change.is_dry_run() ? "Would copy" : "Copied",
                           save_content_text(outcome.report), without_credentials(output),
                           outcome.damage.empty() ? "" : ", where the parts above are damaged too");
    });
    return 0;
}

int run_save_compact(const Arguments &arguments, Console &console) {
    SaveChange change(OWS_SAVE_TASK_COMPACT, arguments, console);
    change.run("Compacting", [&](const SaveOutcome &outcome) {
        const std::string old_size = bytes_text(change.before().file_bytes);
        if (change.is_dry_run())
            return fmt::format("Would compact {}, and free at least {} of its {}.", change.shown(),
                               bytes_text(outcome.report.free_bytes), old_size);
        return fmt::format("Compacted {} from {} to {}.", change.shown(), old_size,
                           bytes_text(outcome.report.file_bytes));
    });
    return 0;
}

int run_save_revert(const Arguments &arguments, Console &console) {
    if (!arguments.has("--box") && !arguments.has("--space") && !arguments.has("--layer") &&
        !arguments.has("--older-than"))
        refuse("Say what to revert, with --box, --space, --layer or --older-than.");
    SaveChange change(OWS_SAVE_TASK_REVERT, arguments, console);
    if (arguments.has("--older-than")) change.task().before_s = older_than_option(arguments);
    change.choose({change.save()});
    change.run("Reverting", [&](const SaveOutcome &outcome) {
        return fmt::format("{} {} in {}, which leaves {}.", change.is_dry_run() ? "Would revert" : "Reverted",
                           changes_text(outcome.report), change.shown(), save_content_text(outcome.report));
    });
    if (arguments.has("--older-than") && change.before().format == 1)
        console.warn(change.save() + " had format 1, which keeps no dates, so all of it counts as written just now.");
    return 0;
}

int run_save_restore(const Arguments &arguments, Console &console) {
    SaveChange change(OWS_SAVE_TASK_RESTORE, arguments, console);
    const std::string backup = path_argument(arguments, "--from");
    change.task().backup = backup.c_str();
    change.choose({change.save(), backup});
    change.run("Restoring", [&](const SaveOutcome &outcome) {
        return fmt::format("{} {} in {} from {}.", change.is_dry_run() ? "Would restore" : "Restored",
                           changes_text(outcome.report), change.shown(), without_credentials(backup));
    });
    return 0;
}

Parameters changing_parameters(const Parameters &own) {
    return Parameters{save_parameter()} + own + Parameters{dry_run_parameter(), json_parameter()};
}

} // namespace

Command save_repair_command() {
    return {"repair", "Copy all that is sound to a new save, and name what is dropped",
            changing_parameters({{"-o,--output", "OUT", "The save to write (required, but for a dry run)"}}),
            "  owstream save repair game.save -o repaired.save", run_save_repair};
}

Command save_copy_command() {
    const Parameters own{{"-o,--output", "OUT", "The file or the postgresql:// URL whose save it replaces (required)",
                          Parameter::required}};
    return {"copy", "Copy a save, as from a file to a database or back", changing_parameters(own),
            "  owstream save copy game.save -o postgresql://game@localhost/world\n"
            "  owstream save copy postgresql://game@localhost/world -o backup.save",
            run_save_copy};
}

Command save_compact_command() {
    return {"compact", "Rewrite a save in the newest format, with no free space", changing_parameters({}),
            "  owstream save compact game.save", run_save_compact};
}

Command save_revert_command() {
    const Parameters own{
        {"--older-than", "DATE", "Only the cells last written before this date or time. UTC unless it has an offset"}};
    return {"revert", "Forget what play did to some cells", changing_parameters(choice_parameters() + own),
            "  owstream save revert game.save --box -500,-500,500,500 --dry-run\n"
            "  owstream save revert game.save --older-than 2025-03-31",
            run_save_revert};
}

Command save_restore_command() {
    const Parameters own{
        {"--from", "BACKUP", "A snapshot or a save of the same world (required)", Parameter::required}};
    return {"restore", "Roll some cells back to a backup, entities too", changing_parameters(own + choice_parameters()),
            "  owstream save restore game.save --from monday.save --box 0,0,256,256", run_save_restore};
}

} // namespace ows::tools
