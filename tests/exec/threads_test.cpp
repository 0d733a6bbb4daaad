// Real workers, hung reads and shutdown.

#include "support/host.hpp"
#include "support/temp_dir.hpp"

#include <future>
#include <thread>

using namespace ows::test;

namespace {

void use_threads(Host &host, int workers) {
    host.desc.workers = workers;
    host.desc.clock = nullptr;
}

void set_promise(void *promise) { static_cast<std::promise<void> *>(promise)->set_value(); }

} // namespace

TEST_CASE("a walk on real workers delivers the right bytes") {
    const TempDir dir;
    Packer(dir.path("w.ows")).layer("ground", {10, 10, 0}).chunks(square(-40, 40), 300).finish();
    Host host;
    use_threads(host, 3);
    host.no_hysteresis();
    host.desc.budget_bytes = 100000;
    SUBCASE("from the disk") {}
    SUBCASE("with prepare") { host.use_prepare(); }
    SUBCASE("through a file reader") { host.use_file_reader(); }
    host.open(dir.path("w.ows"));
    const ows_observer player = host.add({0, 0, 0}, 70);
    for (int step = 0; step < 120; ++step) {
        const Point at{-295 + (step * 5.0), 250 * std::sin(step / 9.0), 0};
        host.move(player, at);
        host.frame();
        if (step % 10 != 9) continue;
        REQUIRE(ows_observer_wait(host.world, player, 30, nullptr) == OWS_OK);
        REQUIRE(host.resident() == brute_window(at, 70, {10, 10, 0}, true));
        for (const auto &[id, shown] : host.shown) REQUIRE(shown.bytes == bytes_for(id, 300));
    }
    CHECK(host.stats().peak_bytes <= 100000);
}

TEST_CASE("the host's job system can do the workers' work") {
    static std::atomic<int> calls;
    calls = 0;
    Host host;
    host.desc.on_jobs = [](void *, ows_world *) {
        ++calls;
        calls.notify_all();
    };
    host.open_source();
    const ows_observer player = host.add({5, 5, 0}, 50);
    std::atomic<bool> done = false;
    std::thread helper([&] {
        for (int handled = 0; !done;) {
            calls.wait(handled);
            handled = calls;
            CHECK(ows_world_run_jobs(host.world, 0, nullptr, nullptr) == OWS_OK);
        }
    });
    while (host.info(player).readiness != OWS_READINESS_READY) {
        CHECK(ows_world_update(host.world, 0, nullptr) == OWS_OK);
        std::this_thread::yield();
    }
    done = true;
    host.desc.on_jobs(nullptr, nullptr);
    helper.join();
    CHECK(host.resident() == square(-5, 5));
}

TEST_CASE("a reader that hangs inside its call blocks neither update nor wait nor close") {
    Host host;
    use_threads(host, 1);
    std::promise<void> entered;
    std::promise<void> let_go;
    std::promise<void> released;
    host.content = [&](const Id &id) {
        entered.set_value();
        let_go.get_future().wait();
        return bytes_for(id, 100);
    };
    host.open_source();
    const ows_observer player = host.add({5, 5, 0}, 0);
    host.frame();
    entered.get_future().wait();
    for (int frame = 0; frame < 100; ++frame) host.frame();
    CHECK(host.info(Id{0, 0}).state == OWS_CHUNK_LOADING);
    CHECK(ows_observer_wait(host.world, player, 0.01, &host.error) == OWS_ERROR_TIMEOUT);
    CHECK(ows_world_close(host.world, 0.01, &host.error) == OWS_ERROR_TIMEOUT);

    REQUIRE(ows_world_abandon(std::exchange(host.world, nullptr), set_promise, &released, nullptr) == OWS_OK);
    CHECK(host.allocated_bytes > 0);
    let_go.set_value();
    released.get_future().wait();
    CHECK(host.allocated_bytes == 0);
}

TEST_CASE("close returns on time when one read never finishes") {
    Host host;
    host.holds = true;
    host.use_prepare();
    host.open_source();
    host.add({5, 5, 0}, 10);
    host.frame();
    while (host.held.size() > 1) host.answer();
    host.settle();
    REQUIRE(host.shown.size() == 8);

    CHECK(ows_world_close(host.world, 0.01, &host.error) == OWS_ERROR_TIMEOUT);
    CHECK(mentions(host.error.message, "1 reads unfinished"));
    CHECK(host.shown.empty());

    SUBCASE("and succeeds once it has") { host.close(); }
    SUBCASE("and the world lives on") {
        host.holds = false;
        CHECK(ows_observer_wait(host.world, host.add({5, 5, 0}, 10), 30, nullptr) == OWS_OK);
    }
    SUBCASE("and after giving up, the late completion is harmless") {
        bool released = false;
        const auto note = [](void *flag) { *static_cast<bool *>(flag) = true; };
        REQUIRE(ows_world_abandon(std::exchange(host.world, nullptr), note, &released, nullptr) == OWS_OK);
        CHECK_FALSE(released);
        host.answer();
        CHECK(released);
        CHECK(host.count(OWS_EVENT_LOAD) == 8);
    }
}

TEST_CASE("abandoning a busy world frees everything") {
    const TempDir dir;
    Packer(dir.path("w.ows")).layer("ground", {10, 10, 0}).chunks(square(-30, 30), 100).finish();
    for (int frames = 0; frames < 30; ++frames) {
        Host host;
        use_threads(host, 2);
        host.use_prepare();
        host.open(dir.path("w.ows"));
        host.add({5, 5, 0}, 300);
        for (int frame = 0; frame < frames; ++frame, std::this_thread::yield()) host.frame();
        std::promise<void> released;
        REQUIRE(ows_world_abandon(std::exchange(host.world, nullptr), set_promise, &released, nullptr) == OWS_OK);
        released.get_future().wait();
        CHECK(host.allocated_bytes == 0);
    }
}

TEST_CASE("overlapping worlds open and close in mid-load; stale handles fail, and each missing chunk has a reason") {
    const TempDir dir;
    Packer(dir.path("w.ows")).layer("ground", {10, 10, 0}).chunks(square(-3, 6), 100).finish();
    std::unique_ptr<Host> older;
    ows_observer older_player = 0;
    for (int round = 0; round < 100; ++round) {
        auto host = std::make_unique<Host>();
        use_threads(*host, 2);
        host->open(dir.path("w.ows"));
        const ows_observer player = host->add({5, 5, 0}, 50);
        for (int frame = 0; frame <= round % 5; ++frame, std::this_thread::yield()) host->frame();
        for (const Id &id : square(-5, 5)) {
            const ows_chunk_info info = host->info(id);
            CHECK(info.wanted_by == 1);
            CHECK((info.state == OWS_CHUNK_RESIDENT) == host->shown.contains(id));
            CHECK((info.state != OWS_CHUNK_UNWANTED && std::strlen(info.reason) > 10));
        }
        CHECK(ows_observer_move(host->world, older_player, 0, 0, 0, nullptr) == OWS_ERROR_STALE_HANDLE);
        older = std::move(host);
        older_player = player;
    }
}
