#include "pack/fixtures.hpp"

#include "pack/write/entry_sorter.hpp"

#include <cmath>
#include <random>

#ifndef _WIN32
#include <sys/resource.h>

#include <csignal>
#endif

namespace {

using namespace ows;
using namespace ows::test;

// Three chunks, which make three slices of 4 cells.
ows_status write_three(const std::string &path, const ows_pack_desc &desc, const std::string &text) {
    Writer writer(path, desc);
    writer.layer("ground", {1, 1, 0});
    for (const std::int32_t x : {-4, 0, 4}) writer.chunk(cell(x), text);
    return writer.finish();
}

} // namespace

TEST_CASE("a rejected add leaves no trace in the pack") {
    const TempDir dir;
    Writer writer(dir.path("tried"));
    REQUIRE(writer.layer("ground", {1, 1, 0}) == OWS_OK);
    CHECK(writer.layer("ground", {1, 1, 0}) == OWS_ERROR_ARGUMENT);
    CHECK(writer.layer("", {1, 1, 0}) == OWS_ERROR_ARGUMENT);
    CHECK(writer.layer("nan", {1, std::nan(""), 0}) == OWS_ERROR_ARGUMENT);
    ows_pack_layer_desc odd{};
    odd.element_bytes = 3;
    CHECK(writer.layer("odd", {1, 1, 0}, odd) == OWS_ERROR_ARGUMENT);
    for (const Key &key : {cell(0, 0, 1), Key{0, 0, 0, 1, 0, 0}, Key{0, 0, 0, 0, 1, 0}, Key{0, 0, 0, 0, asset_layer, 0},
                           Key{0, 0, 0, 0, 0, OWS_MAX_LODS}}) {
        CHECK(writer.chunk(key, "x", {"never added"}) == OWS_ERROR_ARGUMENT);
        CHECK(mentions(writer.message(), cell_text(key)));
    }
    CHECK(writer.chunk(cell(0), "x", {}, OWS_PACK_CHUNK_DELETED) == OWS_ERROR_ARGUMENT);
    CHECK(writer.chunk(cell(0), "x", {}, 2) == OWS_ERROR_UNSUPPORTED);
    CHECK(writer.chunk(cell(0), "x", {"fine", "\xFF"}) == OWS_ERROR_ARGUMENT);
    CHECK(writer.asset("far", "x", {}, OWS_PACK_ASSET_EXTERNAL) == OWS_ERROR_ARGUMENT);
    ows_pack_chunk_desc chunk{sizeof(chunk), 0, {}, nullptr, 1, nullptr, 0, 0, nullptr, 0};
    CHECK(ows_pack_add_chunk(writer.pack, &chunk, nullptr) == OWS_ERROR_ARGUMENT);
    chunk.data = "x";
    CHECK(ows_pack_add_chunk(nullptr, &chunk, nullptr) == OWS_ERROR_ARGUMENT);
    chunk.size = std::uint64_t{OWS_MAX_CHUNK_BYTES} + 1;
    CHECK(ows_pack_add_chunk(writer.pack, &chunk, nullptr) == OWS_ERROR_ARGUMENT);
    CHECK(ows_pack_add_chunk(writer.pack, nullptr, nullptr) == OWS_ERROR_ARGUMENT);
    CHECK(ows_pack_finish(nullptr, nullptr) == OWS_ERROR_ARGUMENT);

    for (const std::int32_t x : {-4, 0, 4}) writer.chunk(cell(x), "text");
    REQUIRE(writer.finish() == OWS_OK);
    REQUIRE(write_three(dir.path("clean"), {}, "text") == OWS_OK);
    CHECK((read_file(dir.path("tried")) == read_file(dir.path("clean"))));
}

TEST_CASE("finish refuses bad content by name, and leaves the old output") {
    const TempDir dir;
    REQUIRE(write_three(dir.path("world"), {}, "old") == OWS_OK);
    const Snapshot before = snapshot(dir.path());
    Writer writer(dir.path("world"));
    writer.layer("ground", {1, 1, 0});
    writer.chunk(cell(3, -4), "a", {"tree"});
    std::string named = R"(chunk (3, -4, 0) of layer "ground" needs asset "tree")";
    SUBCASE("an asset that a chunk lacks") {}
    SUBCASE("an asset that an asset lacks") {
        writer.asset("tree", "t", {"bark"});
        named = R"(asset "tree" needs asset "bark")";
    }
    SUBCASE("an asset that needs itself") {
        writer.asset("tree", "t", {"tree"});
        named = R"("tree" needs "tree")";
    }
    SUBCASE("a circle too long for recursion") {
        writer.asset("tree", "t", {"0"});
        for (int at = 0; at < 100'000; ++at) writer.asset(std::to_string(at), "", {std::to_string((at + 1) % 100'000)});
        named = R"("7" needs 99992 more, of which the last needs "0")";
    }
    SUBCASE("a key added twice") {
        writer.asset("tree", "t");
        CHECK(writer.asset("tree", "again") == OWS_ERROR_ARGUMENT);
        writer.chunk(cell(3, -4), "", {}, OWS_PACK_CHUNK_DELETED);
        named = R"(chunk (3, -4, 0) of layer "ground" was added twice)";
    }
    CHECK(writer.finish() == OWS_ERROR_ARGUMENT);
    CHECK_MESSAGE(mentions(writer.message(), named), writer.message());
    CHECK((snapshot(dir.path()) == before));
}

TEST_CASE("cancelling at any report of progress leaves everything as it was") {
    struct Progress {
        int calls_left;
        std::uint64_t done = 0, total = 0;
    };
    for (const std::uint32_t slice_cells : {0U, 4U}) {
        for (const std::string old : {"", "old", "new"}) {
            const TempDir dir;
            ows_pack_desc desc = sliced_by(slice_cells);
            if (!old.empty()) REQUIRE(write_three(dir.path("world"), desc, old) == OWS_OK);
            const Snapshot before = snapshot(dir.path());
            Progress progress{0};
            desc.user = &progress;
            desc.on_progress = [](void *user, std::uint64_t done, std::uint64_t total) -> std::int32_t {
                auto &seen = *static_cast<Progress *>(user);
                CHECK(done >= seen.done);
                seen = {seen.calls_left - 1, done, total};
                return seen.calls_left < 0 ? 1 : 0;
            };
            int cancelled = 0;
            while (write_three(dir.path("world"), desc, "new") == OWS_ERROR_CANCELLED) {
                REQUIRE((snapshot(dir.path()) == before));
                progress = {++cancelled};
            }
            CHECK(cancelled >= (slice_cells == 0 ? 2 : 5));
            CHECK(progress.done == progress.total);
            CHECK(Mounted({dir.path("world")}).text(cell(4)) == "new");
        }
    }
}

TEST_CASE("a new folder of slices removes the old slices, and nothing else") {
    const TempDir dir;
    const TempDir fresh;
    REQUIRE(write_three(dir.path("world"), sliced_by(2), "old") == OWS_OK);
    REQUIRE(write_three(fresh.path("world"), sliced_by(4), "new") == OWS_OK);
    for (const std::string name :
         {"notes.txt", "slice_mine.ows", "slice_0_0_0_0_12345678.ows.bak", "slice_0_1_2_3_4.ows"}) {
        write_file(dir.path("world/" + name), {});
        write_file(fresh.path("world/" + name), {});
    }
    REQUIRE(write_three(dir.path("world/"), sliced_by(4), "new") == OWS_OK);
    CHECK((snapshot(dir.path()) == snapshot(fresh.path())));
}

TEST_CASE("an output that cannot be written is refused") {
    const TempDir dir;
    write_file(dir.path("file"), {});
    CHECK(Writer(dir.path()).created == OWS_ERROR_ARGUMENT);
    CHECK(Writer(dir.path("file"), sliced_by(4)).created == OWS_ERROR_ARGUMENT);
    const Writer homeless(dir.path("nowhere/world"));
    CHECK(homeless.created == OWS_ERROR_ABSENT);
    CHECK(mentions(homeless.message(), "nowhere"));

    // A folder in the way of index.ows fails the very last step, when all the slices are in place.
    std::filesystem::create_directories(dir.path("world/index.ows"));
    const Snapshot before = snapshot(dir.path());
    CHECK(write_three(dir.path("world"), sliced_by(4), "new") == OWS_ERROR_UNAVAILABLE);
    CHECK((snapshot(dir.path()) == before));
}

TEST_CASE("chunks larger than the writer's buffers come back whole") {
    const TempDir dir;
    std::mt19937 random(4);
    std::vector<std::string> texts;
    Writer writer(dir.path("world"));
    writer.layer("ground", {1, 1, 0});
    for (const std::size_t size : {700'000U, 3U, 700'000U, 1'300'000U, 5U}) {
        std::string &text = texts.emplace_back(size, '\0');
        for (char &byte : text) byte = static_cast<char>(random());
        writer.chunk(cell(static_cast<std::int32_t>(texts.size())), text);
    }
    REQUIRE(writer.finish() == OWS_OK);
    CHECK(snapshot(dir.path()).size() == 1);
    Mounted world({dir.path("world")});
    for (std::size_t at = 0; at < texts.size(); ++at)
        CHECK((world.text(cell(static_cast<std::int32_t>(at) + 1)) == texts[at]));
}

#ifndef _WIN32
TEST_CASE("a full disk fails an add that can be repeated, or a finish that changes nothing") {
    const auto with_full_disk = [](auto call) {
        rlimit usual{};
        REQUIRE(getrlimit(RLIMIT_FSIZE, &usual) == 0);
        const rlimit full{100, usual.rlim_max};
        const auto handler = std::signal(SIGXFSZ, SIG_IGN);
        setrlimit(RLIMIT_FSIZE, &full);
        const ows_status status = call();
        setrlimit(RLIMIT_FSIZE, &usual);
        CHECK((std::signal(SIGXFSZ, handler) != SIG_ERR));
        return status;
    };
    const TempDir dir;
    const std::string large(2'000'000, 'x');
    Writer writer(dir.path("world"));
    writer.layer("ground", {1, 1, 0});
    writer.chunk(cell(0), "small");
    CHECK(with_full_disk([&] { return writer.chunk(cell(1), large, {"never added"}); }) == OWS_ERROR_UNAVAILABLE);
    CHECK(mentions(writer.message(), dir.path("world")));
    CHECK(writer.chunk(cell(1), large) == OWS_OK);
    REQUIRE(writer.finish() == OWS_OK);
    CHECK(Mounted({dir.path("world")}).text(cell(0)) == "small");
    CHECK((Mounted({dir.path("world")}).text(cell(1)) == large));

    const Snapshot before = snapshot(dir.path());
    CHECK(with_full_disk([&] { return write_three(dir.path("world"), {}, "new"); }) == OWS_ERROR_UNAVAILABLE);
    CHECK(with_full_disk([&] { return write_three(dir.path("slices"), sliced_by(4), "new"); }) ==
          OWS_ERROR_UNAVAILABLE);
    CHECK((snapshot(dir.path()) == before));
}
#endif

TEST_CASE("the sorter merges any number of runs") {
    const TempDir dir;
    std::mt19937 random(5);
    for (const std::size_t count : {0U, 100U, 101U, 30'000U}) {
        pack::EntrySorter sorter({dir.path(), "world"}, 100);
        std::multiset<std::pair<std::int32_t, std::uint64_t>> model;
        for (std::size_t at = 0; at < count; ++at) {
            const auto slice = static_cast<std::int32_t>(random() % 5) - 2;
            const auto added = model.emplace(slice, random());
            sorter.add({{slice, 0, 0, 0, true}, {0, added->second}, {}});
        }
        for (const auto &expected : model) {
            const pack::PackEntry entry = sorter.next().value_or(pack::PackEntry{});
            REQUIRE(std::pair(entry.slice.x, entry.order.low) == expected);
        }
        CHECK_FALSE(sorter.next());
    }
}
