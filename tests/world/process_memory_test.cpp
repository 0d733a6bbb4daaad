// The process grows by little more than total_limit_bytes, or without a limit than the peak of total_bytes.

#include "support/rig.hpp"
#include "support/temp_dir.hpp"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <fstream>
#include <iostream>

using namespace ows::test;

namespace {

constexpr std::uint64_t mib = 1U << 20U;

struct Peaks {
    std::uint64_t growth_bytes = 0; // Of the process's resident memory.
    std::uint64_t total_bytes = 0;
};

// Runs `work` in a child, since a heap that has been used hides growth. Only a failed REQUIRE is seen from here.
Peaks in_own_process(const std::function<void(Peaks &)> &work) {
    void *shared = mmap(nullptr, sizeof(Peaks), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    REQUIRE(shared != MAP_FAILED);
    auto *peaks = new (shared) Peaks;
    std::cout.flush();
    const pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        try {
            work(*peaks);
        } catch (...) {
            std::cout.flush();
            _exit(1);
        }
        _exit(0);
    }
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    const Peaks result = *peaks;
    munmap(shared, sizeof(Peaks));
    REQUIRE_MESSAGE(status == 0, "the child failed");
    return result;
}

std::uint64_t process_bytes(const std::string &field) {
    std::ifstream status("/proc/self/status");
    std::string word;
    while (status >> word && word != field) {
    }
    std::uint64_t kib = 0;
    status >> kib;
    REQUIRE(kib > 0);
    return kib * 1024;
}

// A world on real workers, which notes the peak of its total after each update.
class MeasuredWorld : public Rig {
public:
    void settle() {
        for (int quiet = 0; quiet < 3;) {
            update();
            const ows_stats now = stats();
            peak_total_bytes = std::max(peak_total_bytes, now.total_bytes);
            quiet = now.pending_jobs == 0 ? quiet + 1 : 0;
            if (quiet == 0) std::this_thread::sleep_for(std::chrono::microseconds(200));
        }
    }
    // Updates until the observer is ready, and until the rest of its window has come as far as it fits.
    void load(ows_observer observer) {
        auto info = sized<ows_observer_info>();
        do {
            settle();
            ok(ows_observer_get_info(world, observer, &info, &error));
        } while (info.readiness == OWS_READINESS_PENDING);
        REQUIRE(info.readiness == OWS_READINESS_READY);
    }
    ows_status try_observe(const Point &at, double radius, double required_radius, ows_observer &observer) {
        auto view = sized<ows_observer_desc>();
        std::ranges::copy(at, view.position);
        view.radius = radius;
        view.required_radius = required_radius;
        return ows_observer_add(world, &view, &observer, &error);
    }

    std::uint64_t peak_total_bytes = 0;
};

// Plays once with no limit, and once with `limit_bytes`.
void check_growth(std::uint64_t limit_bytes, const std::function<void(MeasuredWorld &)> &play) {
    for (const std::uint64_t total_limit_bytes : {std::uint64_t{0}, limit_bytes}) {
        const Peaks peaks = in_own_process([&](Peaks &found) {
            const std::uint64_t before = process_bytes("VmRSS:");
            MeasuredWorld game;
            game.desc.total_limit_bytes = total_limit_bytes;
            game.desc.workers = 4;
            game.desc.hysteresis_cells = game.desc.hysteresis_s = game.desc.lookahead_s = 0;
            play(game);
            found = {process_bytes("VmHWM:") - before, game.peak_total_bytes};
        });
        CAPTURE(total_limit_bytes);
        CAPTURE(peaks.total_bytes);
        const std::uint64_t bound_bytes = total_limit_bytes > 0 ? total_limit_bytes : peaks.total_bytes;
        CHECK(peaks.growth_bytes <= (bound_bytes * 115 / 100) + (8 * mib));
        if (total_limit_bytes == 0) CHECK_MESSAGE(peaks.total_bytes > limit_bytes, "the limit would not bind");
    }
}

// 70 by 36 cells of 400 entities.
void pack_forest(const std::string &path) {
    Packer packer(path);
    packer.layer("forest", {10, 10, 0}, "owstream.entities");
    std::vector<ows_entity> trees(400);
    std::uint64_t last_id = 0;
    for (int cell = 0; cell < 70 * 36; ++cell) {
        const ows_key key = Id{cell % 70, cell / 70}.key();
        for (ows_entity &tree : trees) {
            tree = entity_in(key, static_cast<double>(blend(++last_id, 1) % 1000) / 100);
            tree.id = last_id;
            tree.type = "tree";
            tree.data = "sixteen bytes...";
            tree.size = 16;
        }
        REQUIRE(ows_pack_add_entities(packer.get(), &key, trees.data(), 400, nullptr) == OWS_OK);
    }
    packer.finish();
}

// Bands of 40 columns, whose chunks are in turn of about 4, 32 and 256 KiB, and of any size from 256 bytes to 1 MiB.
std::uint64_t mixed_size(const ows_key &key) {
    const double share = static_cast<double>(number_for(key, 1) % 1024) / 1024;
    const int band = (key.x + 40) / 40 % 4;
    return static_cast<std::uint64_t>(band == 3 ? std::exp2(8 + (12 * share)) : std::exp2(12 + (3 * band) + share));
}

} // namespace

TEST_CASE("the process stays near the total with hundreds of thousands of entities") {
    const TempDir dir;
    const std::string path = dir.path("forest.ows");
    in_own_process([&](Peaks &) { pack_forest(path); });
    check_growth(32 * mib, [&](MeasuredWorld &game) {
        game.desc.path = path.c_str();
        game.desc.budget_bytes = 64 * mib;
        game.open();
        ows_observer camera = 0;
        game.ok(game.try_observe({175, 180, 0}, 165, 30, camera));
        game.load(camera);
        game.ok(ows_observer_teleport(game.world, camera, 0, 525, 180, 0, &game.error));
        game.load(camera);
    });
}

TEST_CASE("the process stays near the total while workers generate chunks of very mixed sizes") {
    const std::vector<char> filling(mib, 'x');
    check_growth(64 * mib, [&](MeasuredWorld &game) {
        game.desc.budget_bytes = 96 * mib;
        game.open();
        const auto generate = [&](ows_scope *scope, const ows_key &key, std::uint64_t) {
            const ows_write write{OWS_WRITE_CHUNK, 0, key, nullptr, filling.data(), mixed_size(key), nullptr, {}};
            return ows_scope_write(scope, &write, 1, nullptr);
        };
        game.add_generator(game.add_layer("ground"), generate, {}, mib);
        ows_observer walker = 0;
        game.ok(game.try_observe({5, 5, 0}, 250, 20, walker));
        for (int x = 0; x < 200; x += 2) {
            game.move(walker, {5 + (10.0 * x), 5, 0});
            game.load(walker);
        }
    });
}

TEST_CASE("the process stays near the total with the largest empty 3D window that is allowed") {
    const TempDir dir;
    const std::string path = dir.path("speck.ows");
    in_own_process([&](Peaks &) {
        Packer(path).layer("rock", {10, 10, 10}).layer("water", {10, 10, 10}).chunk({}, "speck").finish();
    });
    check_growth(8 * mib, [&](MeasuredWorld &game) {
        game.desc.path = path.c_str();
        game.open();
        ows_observer camera = 0;
        int cells = 98;
        while (cells > 8 && game.try_observe({}, 10.0 * cells, 0, camera) == OWS_ERROR_BUDGET) cells -= 2;
        REQUIRE(camera != 0);
        game.load(camera);
        game.ok(ows_observer_teleport(game.world, camera, 0, 1e5, 0, 0, &game.error));
        game.load(camera);
    });
}
