#include "support/rig.hpp"

#include <atomic>
#include <random>

namespace ows::test {
namespace {

// Layer 0, with a number in each cell, is bit 0.
ows_observer open_numbers(Rig &rig, std::uint32_t threads = 1, const Point &cell_size = {10, 10, 0}) {
    rig.open();
    rig.add_generator(rig.add_layer("numbers", cell_size), generate_number);
    rig.set_up_regions({0}, threads);
    const ows_observer observer = rig.observe({5, 5, 5}, 20);
    rig.wait(observer);
    return observer;
}

TEST_CASE("two signatures conflict only where writes meet reads or writes in a shared region") {
    Rig rig;
    open_numbers(rig);
    std::mt19937 random(1);
    struct Signature {
        std::uint32_t regions;
        std::uint64_t reads, writes;
    };
    const auto try_lock = [&](const Signature &signature, ows_scope *&scope) {
        std::vector<ows_region> list;
        for (int x = 0; x < 4; ++x) {
            if ((signature.regions >> static_cast<unsigned>(x) & 1U) != 0) list.push_back({x, 0, 0, 0});
        }
        return rig.lock(list, signature.reads, signature.writes, 0, scope);
    };
    // Bits 0, 21, 42 and 63.
    const auto mask = [&] { return ((std::uint64_t{random()} << 32U) | random()) & 0x8000040000200001U; };
    const auto sparser_mask = [&] {
        const std::uint64_t first = mask();
        return first & mask();
    };
    for (int round = 0; round < 1000; ++round) {
        const Signature a{static_cast<std::uint32_t>(random() % 16), mask(), sparser_mask()};
        const Signature b{static_cast<std::uint32_t>(random() % 16), mask(), sparser_mask()};
        const bool conflict =
            (a.regions & b.regions) != 0 && ((a.writes & (b.reads | b.writes)) | (b.writes & a.reads)) != 0;
        ows_scope *first = nullptr;
        ows_scope *second = nullptr;
        REQUIRE(try_lock(a, first) == OWS_OK);
        CHECK(try_lock(b, second) == (conflict ? OWS_ERROR_LOCKED : OWS_OK));
        if (second != nullptr) rig.ok(ows_region_unlock(second, 0, nullptr));
        rig.ok(ows_region_unlock(first, 0, nullptr));
    }
}

TEST_CASE("null pointers, reserved fields and the wrong kind of scope are refused") {
    Rig rig;
    rig.open();
    const std::array layers{rig.add_layer("numbers"), rig.add_tile_layer("tiles", {1, 1, 0}, 10)};
    const ows_generator_input input{1, 0, {0, 1}};
    const ows_generate_fn nothing = [](void *, ows_scope *, const ows_key *, std::uint64_t) -> ows_status {
        return OWS_OK;
    };
    const ows_generator_desc generator{sizeof generator, 0, nothing, nullptr, 0, 0, &input, 1, 0};
    CHECK(ows_generator_add(rig.world, &generator, nullptr) == OWS_ERROR_ARGUMENT);
    CHECK(ows_generator_add(rig.world, nullptr, nullptr) == OWS_ERROR_ARGUMENT);
    const ows_region_setup_desc regions{sizeof regions, 2, layers.data(), {}, 0, 1};
    CHECK(ows_region_setup(rig.world, &regions, nullptr) == OWS_ERROR_ARGUMENT);
    rig.set_up_regions({0, 1});
    rig.wait(rig.observe({5, 5, 0}, 1));

    const ows_kernel_fn idle = [](void *, ows_scope *, const ows_region *) -> ows_status { return OWS_OK; };
    const ows_run_desc run{sizeof run, 1, idle, nullptr, 0, 1};
    CHECK(ows_region_run(rig.world, &run, 30, nullptr, nullptr) == OWS_ERROR_ARGUMENT);
    CHECK(ows_region_unlock(nullptr, 0, nullptr) == OWS_ERROR_ARGUMENT);
    CHECK(ows_scope_check(nullptr, nullptr) == OWS_ERROR_ARGUMENT);
    CHECK(rig.run(0, 3, [](ows_scope *scope, const ows_region &) { return ows_region_unlock(scope, 0, nullptr); }) ==
          OWS_ERROR_ARGUMENT);
    CHECK(rig.run(0, 3, [](ows_scope *scope, const ows_region &) {
        return put(scope, Id{0, 0, 0, 1}.key(), ~std::uint64_t{0});
    }) == OWS_ERROR_CORRUPT);
}

TEST_CASE("a writer that waits is not overtaken by readers, and sees no edit in half") {
    Rig rig;
    open_numbers(rig);
    ows_scope *reader = nullptr;
    rig.ok(rig.lock({{0, 0, 0, 0}}, 1, 0, 0, reader));
    std::thread([&] {
        ows_scope *scope = nullptr;
        CHECK(rig.lock({{0, 0, 0, 0}}, 0, 1, 0.01, scope) == OWS_ERROR_TIMEOUT);
    }).join();
    std::thread writer([&] {
        ows_scope *scope = nullptr;
        CHECK(rig.lock({{1, 0, 0, 0}, {0, 0, 0, 0}}, 0, 1, 300, scope) == OWS_OK);
        for (const int x : {0, 1}) CHECK(put(scope, Id{x}.key(), std::uint64_t{42}) == OWS_OK);
        CHECK(ows_region_unlock(scope, 0, nullptr) == OWS_OK);
    });
    // Until the writer has joined the line, more readers get in. This thread holds a lock, so it never waits.
    for (ows_scope *more = nullptr; rig.lock({{1, 0, 0, 0}}, 1, 0, 300, more) == OWS_OK; rig.update())
        rig.ok(ows_region_unlock(more, 0, nullptr));
    CHECK(get(reader, Id{}.key()) == number_for({}, 0));
    rig.ok(ows_region_unlock(reader, 0, nullptr));
    rig.ok(rig.lock({{0, 0, 0, 0}, {1, 0, 0, 0}}, 1, 0, 300, reader));
    for (const int x : {0, 1}) CHECK(get(reader, Id{x}.key()) == 42U);
    rig.ok(ows_region_unlock(reader, 0, nullptr));
    writer.join();
}

TEST_CASE("a lock pins its chunks, but locks in a row cannot keep them for ever") {
    Rig rig;
    rig.desc.hysteresis_s = 0.5;
    const ows_observer observer = open_numbers(rig);
    ows_scope *held = nullptr;
    rig.ok(rig.lock({{0, 0, 0, 0}}, 1, 0, 0, held));
    rig.move(observer, {1000, 0, 0});
    for (int frame = 0; frame < 60; ++frame) {
        ows_scope *brief = nullptr;
        rig.ok(rig.lock({{1, 0, 0, 0}}, 1, 0, 0, brief));
        rig.update();
        rig.ok(ows_region_unlock(brief, 0, nullptr));
    }
    CHECK(rig.info({1}).data == nullptr);
    CHECK(mentions(rig.info({}).reason, "lock"));
    CHECK(get(held, Id{}.key()) == number_for({}, 0));
    CHECK(ows_world_close(rig.world, 30, nullptr) == OWS_ERROR_LOCKED);
    CHECK(ows_world_abandon(rig.world, nullptr, nullptr, nullptr) == OWS_ERROR_LOCKED);

    ows_scope *later = nullptr;
    rig.ok(rig.lock({{0, 0, 0, 0}}, 1, 0, 0, later));
    rig.ok(ows_region_unlock(held, 0, nullptr));
    rig.update();
    CHECK(rig.info({}).data == nullptr);
    CHECK_FALSE(get(later, Id{}.key()));
    rig.ok(ows_region_unlock(later, 0, nullptr));
}

TEST_CASE("what prepare made for a chunk that a lock replaces is disposed of on the world's thread") {
    static std::atomic<int> disposed_elsewhere = 0;
    static std::atomic<int> outstanding = 0;
    static const std::thread::id own_thread = std::this_thread::get_id();
    {
        Rig rig;
        rig.desc.workers = OWS_NONE;
        rig.desc.prepare = [](void *user, const ows_key *, const void *, std::uint64_t) { return ++outstanding, user; };
        rig.desc.dispose = [](void *, const ows_key *, void *) {
            --outstanding;
            disposed_elsewhere += std::this_thread::get_id() != own_thread ? 1 : 0;
        };
        const ows_observer observer = open_numbers(rig);
        // During the first load of a new column, its ends are prepared and not yet delivered.
        bool done = false;
        rig.on_event = [&](const ows_event &event) {
            if (event.kind != OWS_EVENT_LOAD || std::exchange(done, true)) return;
            std::thread([&] {
                ows_scope *scope = nullptr;
                CHECK(rig.lock({{3, -2, 0, 0}, {3, 2, 0, 0}}, 0, 1, 0, scope) == OWS_OK);
                for (const int y : {-2, 2}) CHECK(put(scope, Id{3, y}.key(), 1) == OWS_OK);
                CHECK(ows_region_unlock(scope, 0, nullptr) == OWS_OK);
            }).join();
        };
        rig.move(observer, {15, 5, 0});
        rig.update();
        rig.ok(ows_world_run_jobs(rig.world, 0, nullptr, nullptr));
        rig.wait(observer);
        CHECK(value_at<int>(rig.info({3, 2}).data) == 1);
        rig.on_event = {};
    }
    CHECK(disposed_elsewhere == 0);
    CHECK(outstanding == 0);
}

// Depends on the order of its neighbours' turns.
template <class Read>
std::uint64_t stir(const Id &cell, int depth, const Read &read) {
    std::uint64_t sum = 0;
    for (int z = -depth; z <= depth; ++z) {
        for (int i = 0; i < 9; ++i) sum = blend(sum, read(Id{cell.x + (i % 3) - 1, cell.y + (i / 3) - 1, cell.z + z}));
    }
    return sum;
}

void stir_serially(std::map<Id, std::uint64_t> &model, int depth) {
    for (int parity = 0; parity < 8; ++parity) {
        for (auto &[cell, value] : model) {
            if ((cell.x & 1) + (2 * (cell.y & 1)) + (4 * (cell.z & 1)) != parity) continue;
            value = stir(cell, depth, [&](const Id &near) { return model.contains(near) ? model.at(near) : 0; });
        }
    }
}

TEST_CASE("a kernel gives the result of a serial run on any number of threads, in 2D and 3D") {
    for (const int depth : {0, 1}) {
        for (const std::uint32_t threads : {1U, 2U, 7U}) {
            CAPTURE(depth);
            CAPTURE(threads);
            Rig rig;
            const Point cell_size{10, 10, 10.0 * depth};
            const ows_observer observer = open_numbers(rig, threads, cell_size);
            std::map<Id, std::uint64_t> model;
            for (const Id &cell : brute_window({5, 5, 5}, 20, cell_size, true)) model[cell] = number_for(cell.key(), 0);
            const auto kernel = [depth](ows_scope *scope, const ows_region &region) {
                const Id cell{region.x, region.y, region.z};
                return put(scope, cell.key(),
                           stir(cell, depth, [&](const Id &near) { return get(scope, near.key()).value_or(0); }));
            };
            for (int round = 0; round < 3; ++round) {
                std::uint32_t count = 0;
                rig.ok(rig.run(0, 1, kernel, &count));
                CHECK(count == model.size());
                stir_serially(model, depth);
            }
            rig.wait(observer);
            std::map<Id, std::uint64_t> found;
            for (const auto &entry : model) found[entry.first] = value_at(rig.info(entry.first).data);
            CHECK((found == model));
        }
    }
}

TEST_CASE("an unlock that does not fit keeps the lock and its edits, until there is room") {
    Rig rig;
    rig.desc.budget_bytes = 1U << 20U;
    const ows_observer observer = open_numbers(rig);
    ows_scope *scope = nullptr;
    rig.ok(rig.lock({{0, 0, 0, 0}, {1, 0, 0, 0}}, 0, 1, 0, scope));
    const std::string large(2U << 20U, 'x');
    const ows_write write{OWS_WRITE_CHUNK, 0, Id{1}.key(), nullptr, large.data(), large.size(), nullptr, {}};
    rig.ok(put(scope, Id{}.key(), std::uint64_t{7}));
    rig.ok(ows_scope_write(scope, &write, 1, nullptr));
    CHECK(ows_region_unlock(scope, 0, nullptr) == OWS_ERROR_BUDGET);
    rig.wait(observer);
    CHECK(value_at(rig.info({}).data) == number_for({}, 0));
    rig.ok(ows_world_set_budget(rig.world, 16U << 20U, nullptr));
    rig.ok(ows_region_unlock(scope, 0, nullptr));
    rig.wait(observer);
    CHECK(value_at(rig.info({}).data) == 7);
    CHECK(rig.info({1}).size == large.size());
}

} // namespace
} // namespace ows::test
