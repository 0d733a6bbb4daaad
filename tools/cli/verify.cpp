#include "cli/shared_options.hpp"
#include "common/text.hpp"

namespace ows::tools {
namespace {

struct Verification {
    Console &console;
    uint64_t damaged = 0;
    std::exception_ptr stopped;

    // No exception may pass through the library.
    template <class Report>
    void guard(const Report &report) noexcept {
        try {
            if (!stopped) report();
        } catch (...) {
            stopped = std::current_exception();
        }
    }
};

void report_damage(void *user, const ows_key *, const char *message) {
    auto &verification = *static_cast<Verification *>(user);
    ++verification.damaged;
    verification.guard([&] { verification.console.line("{}", message); });
}

int32_t report_verified(void *user, uint64_t done, uint64_t total) {
    auto &verification = *static_cast<Verification *>(user);
    verification.guard([&] { verification.console.progress("Checking", done, total); });
    return verification.stopped ? 1 : 0;
}

int run_verify(const Arguments &arguments, Console &console) {
    const World world(saved_world_files(arguments));
    Verification verification{console, 0, nullptr};
    ows_error error{};
    const ows_status status = ows_world_verify(world.get(), report_damage, report_verified, &verification, &error);
    if (verification.stopped) std::rethrow_exception(verification.stopped);
    const std::string name = world.path() + (arguments.has("--save") ? " with " + arguments.text("--save") : "");
    if (verification.damaged > 0) {
        console.flush();
        throw Failure(exit_failed, fmt::format("{} has {}. Restore it from a copy, or pack it again.", name,
                                               counted(verification.damaged, "damaged part")));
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
