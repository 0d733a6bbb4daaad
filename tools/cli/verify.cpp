#include "cli/pack_sizes.hpp"
#include "cli/shared_options.hpp"
#include "common/credentials.hpp"
#include "common/damage_log.hpp"
#include "common/text.hpp"

namespace ows::tools {
namespace {

struct Verification {
    Relay relay;
    DamageLog log;
};

void report_damage(void *user, const ows_key *, const char *message) {
    auto &verification = *static_cast<Verification *>(user);
    verification.relay.guard([&] { verification.log.add(message); });
}

int32_t report_verified(void *user, uint64_t done, uint64_t total) {
    return static_cast<Verification *>(user)->relay.progress(done, total);
}

void print_sound(const std::string &name, const WorldSizes &sizes, bool is_alone, Console &console) {
    uint64_t chunks = 0;
    uint64_t deltas = 0;
    for (const ows_pack_level &level : sizes.levels) {
        chunks += level.chunks;
        deltas += level.deltas;
    }
    console.line("{} is sound: {}{} checked.", name, counted(chunks, "chunk"),
                 sizes.asset_names.empty() ? "" : " and " + counted(sizes.asset_names.size(), "asset"));
    for (const PackSizes &pack : sizes.packs) pack.print(console);
    if (!is_alone) return;
    const ows_pack_info &patch = sizes.packs.at(0).info;
    if (deltas > 0 || patch.delta_assets > 0 || patch.external_assets > 0)
        console.line("What it takes from its base was not checked. For that, verify the base with this as --patch.");
}

int run_verify(const Arguments &arguments, Console &console) {
    WorldFiles files = world_files(arguments);
    files.save = arguments.text("--save");
    files.may_lack_base = !files.path.empty() && files.patches.empty() && files.save.empty();
    const World world =
        files.may_lack_base ? World(files) : open_saved_world(arguments, console, World::Damage::is_noted);
    Verification verification{{console, "Checking"},
                              DamageLog([&](const std::string &message) { console.line("{}", message); })};
    ows_error error{};
    const ows_status status = ows_world_verify(world.get(), report_damage, report_verified, &verification, &error);
    verification.relay.rethrow();
    const bool has_save = arguments.has("--save");
    if (has_save)
        for (const std::string &message : world.take_damage()) verification.log.add(message);
    const std::string name =
        world.path() +
        (has_save && arguments.has("WORLD") ? " with " + without_credentials(arguments.text("--save")) : "");
    if (verification.log.count() > 0) {
        console.flush();
        throw Failure(exit_failed, fmt::format("{} has {}. Restore it from a copy, or {}.", name,
                                               counted(verification.log.count(), "damaged part"),
                                               has_save ? "for a save use \"owstream save repair\"" : "pack it again"));
    }
    check(status, error);
    print_sound(name, measure_world(world, files, console), files.may_lack_base, console);
    return 0;
}

} // namespace

Command verify_command() {
    return {"verify", "Check every part of a world or a patch, and name what is damaged", saved_world_parameters(),
            "  owstream verify world.ows", run_verify};
}

} // namespace ows::tools
