// A profiler's zones, with real workers.

#include "support/rig.hpp"
#include "support/temp_dir.hpp"

#include <atomic>
#include <mutex>
#include <stdexcept>

using namespace ows::test;

namespace {

// Keeps a stack for each thread, as a profiler does.
struct ZoneLog {
    static inline thread_local std::vector<std::pair<const char *, std::uint64_t>> stack;
    static inline std::mutex mutex;
    static inline std::map<std::string, std::set<std::string>> parents; // "" for none.
    static inline std::atomic<std::uint64_t> begun, ended, misplaced;

    static void plug_into(ows_world_desc &desc) {
        parents.clear();
        begun = ended = misplaced = 0;
        desc.on_zone_begin = [](void *, const char *name) {
            const std::scoped_lock lock(mutex);
            parents[name].insert(stack.empty() ? "" : stack.back().first);
            return stack.emplace_back(name, ++begun).second;
        };
        desc.on_zone_end = [](void *, const char *name, std::uint64_t token) {
            ++ended;
            if (stack.empty() || stack.back() != std::pair(name, token)) ++misplaced;
            if (!stack.empty()) stack.pop_back();
        };
    }
    static void check_closed() {
        CHECK(begun == ended);
        CHECK(misplaced == 0);
    }
};

} // namespace

TEST_CASE("zones nest on each thread, also when an exception passes") {
    const TempDir dir;
    const std::string path = dir.path("w.ows");
    Packer(path).layer("ground", {10, 10, 0}).chunks(square(-9, 9), 70).finish();
    static std::atomic<int> prepares;
    prepares = 0;
    {
        Rig rig;
        ZoneLog::plug_into(rig.desc);
        rig.desc.path = path.c_str();
        rig.desc.workers = 2;
        rig.desc.prepare = [](void *, const ows_key *, const void *, std::uint64_t) -> void * {
            if (++prepares == 3) throw std::runtime_error("no mesh");
            return nullptr;
        };
        rig.open();
        rig.add_generator(rig.add_layer("made"), generate_number);
        const ows_observer walker = rig.observe({0, 0, 0}, 30);
        rig.update_until([&] { return rig.stats().loads == 2 * 64; });
        rig.on_event = [](const ows_event &) { throw std::runtime_error("a fault of the game's"); };
        rig.move(walker, {50, 0, 0});
        CHECK(ows_world_update(rig.world, 99, nullptr) == OWS_ERROR_INTERNAL);
        CHECK(ZoneLog::stack.empty());
        rig.on_event = nullptr;
    }
    ZoneLog::check_closed();
    using Names = std::set<std::string>;
    CHECK(ZoneLog::parents["ows_world_update"] == Names{""});
    for (const char *phase : {"collect", "chores", "save", "windows", "schedule", "events"})
        CHECK(ZoneLog::parents[std::string("owstream ") + phase] == Names{"ows_world_update", "ows_world_close"});
    CHECK(ZoneLog::parents["owstream on_event"] == Names{"owstream events"});
    for (const char *job : {"read", "decode", "prepare", "generate"})
        CHECK(ZoneLog::parents[std::string("owstream ") + job].contains(""));
}
