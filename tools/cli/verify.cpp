#include "cli/shared_options.hpp"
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

int run_verify(const Arguments &arguments, Console &console) {
    const World world = open_saved_world(arguments, console, World::Damage::is_noted);
    Verification verification{{console, "Checking"},
                              DamageLog([&](const std::string &message) { console.line("{}", message); })};
    ows_error error{};
    const ows_status status = ows_world_verify(world.get(), report_damage, report_verified, &verification, &error);
    verification.relay.rethrow();
    const bool has_save = arguments.has("--save");
    if (has_save)
        for (const std::string &message : world.take_damage()) verification.log.add(message);
    const std::string name =
        world.path() + (has_save && arguments.has("WORLD") ? " with " + arguments.text("--save") : "");
    if (verification.log.count() > 0) {
        console.flush();
        throw Failure(exit_failed, fmt::format("{} has {}. Restore it from a copy, or {}.", name,
                                               counted(verification.log.count(), "damaged part"),
                                               has_save ? "for a save use \"owstream save repair\"" : "pack it again"));
    }
    check(status, error);
    uint64_t chunks = 0;
    world.for_each_chunk([&](const ows_chunk_entry &) { console.progress("Counting", chunks++, 0); });
    console.line("{} is sound: {}{} checked.", name, counted(chunks, "chunk"),
                 world.asset_count() > 0 ? " and " + counted(world.asset_count(), "asset") : "");
    return 0;
}

} // namespace

Command verify_command() {
    return {"verify", "Check every part of a world, and name what is damaged", saved_world_parameters(),
            "  owstream verify world.ows", run_verify};
}

} // namespace ows::tools
