// A relative path means what it did when it was given.

#include "io/reading.hpp"
#include "support/temp_dir.hpp"

using namespace ows::test;

namespace {

// Works in a fresh folder, which has an empty one called "elsewhere".
class InTempDir {
public:
    InTempDir() {
        std::filesystem::current_path(dir_.path());
        std::filesystem::create_directory("elsewhere");
    }
    InTempDir(const InTempDir &) = delete;
    InTempDir &operator=(const InTempDir &) = delete;
    ~InTempDir() { std::filesystem::current_path(before_); }

    void go_to(const std::string &name) const { std::filesystem::current_path(dir_.path(name)); }

private:
    std::filesystem::path before_ = std::filesystem::current_path();
    TempDir dir_;
};

} // namespace

TEST_CASE("every reader of a world finds its packs after the working folder has changed") {
    const InTempDir dir;
    std::uint32_t slice_cells = 0;
    SUBCASE("in one file") {}
    SUBCASE("in slices") { slice_cells = 2; }
    Packer("world", 1, slice_cells).layer("ground", {10, 10, 0}).chunks(square(0, 3), 50).finish();
    Packer("patch", 1, slice_cells).layer("ground", {10, 10, 0}).chunk({3, 3}, "patched").finish();
    Host host;
    host.open("world", {"patch"});
    add_copying_generator(host);

    dir.go_to("elsewhere");
    host.add({20, 20, 0}, 15);
    host.settle();
    REQUIRE(host.shown.size() == 2 * 16);
    CHECK(host.shown.at({3, 3}).bytes == "patched");
    CHECK(host.shown.at({0, 2, 0, 1}).bytes == bytes_for({0, 2}, 50));
    CHECK(read_now(host, {2, 0}) == bytes_for({2, 0}, 50));
    CHECK(ows_world_verify(host.world, nullptr, nullptr, nullptr, nullptr) == OWS_OK);
}

TEST_CASE("a message shows a slice's path as the pack's was given") {
    const InTempDir dir;
    Packer("world", 1, 2).layer("ground", {10, 10, 0}).chunk({0, 0}, "only").finish();
    for (const auto &entry : std::filesystem::directory_iterator("world")) {
        if (entry.path().filename() != "index.ows") std::filesystem::remove(entry);
    }
    Host host;
    host.open("world");
    dir.go_to("elsewhere");
    host.add({5, 5, 0}, 0);
    host.settle();
    REQUIRE(host.count(OWS_EVENT_FAIL) == 1);
    CHECK(mentions(host.seen[0].text, "\"world/slice_0_0_0_0_"));
    CHECK(mentions(read_now(host, {0, 0}, OWS_ERROR_UNAVAILABLE), "\"world/slice_0_0_0_0_"));
}

TEST_CASE("a host's file reader is given relative paths unchanged") {
    const InTempDir dir;
    Packer("world", 1, 2).layer("ground", {10, 10, 0}).chunk({0, 0}, "only").finish();
    Host host;
    std::vector<std::string> paths;
    host.on_open = [&](const std::string &path) { paths.push_back(path); };
    host.use_file_reader();
    host.open("./world");
    CHECK(read_now(host, {0, 0}) == "only");
    REQUIRE(paths.size() == 2);
    CHECK(paths[0] == "./world/index.ows");
    CHECK(paths[1].starts_with("./world/slice_"));
}

TEST_CASE("a pack is written where its path led when the writer was made") {
    const InTempDir dir;
    std::uint32_t slice_cells = 0;
    SUBCASE("in one file") {}
    SUBCASE("in slices") { slice_cells = 2; }
    Packer packer("world", 1, slice_cells);
    dir.go_to("elsewhere");
    packer.layer("ground", {10, 10, 0}).chunks(square(0, 3), 50).finish();
    CHECK(std::filesystem::is_empty("."));
    Host host;
    host.open("../world");
    CHECK(read_now(host, {3, 3}) == bytes_for({3, 3}, 50));
}

TEST_CASE("a recording goes on in its file after the working folder has changed") {
    const InTempDir dir;
    Host host;
    host.open_source();
    REQUIRE(ows_world_set_recording(host.world, "walk.rec", nullptr) == OWS_OK);
    const std::uintmax_t header_bytes = std::filesystem::file_size("walk.rec");
    dir.go_to("elsewhere");
    host.add({5, 5, 0}, 0);
    host.frame();
    host.close();
    CHECK(std::filesystem::file_size("../walk.rec") > header_bytes);
    CHECK(std::filesystem::is_empty("."));
}

TEST_CASE("a recording cannot replace the world's own files after the working folder has changed") {
    const InTempDir dir;
    Packer("world").layer("ground", {10, 10, 0}).chunks(square(0, 1), 50).finish();
    Packer("patch").layer("ground", {10, 10, 0}).chunk({1, 1}, "patched").finish();
    Host host;
    std::vector<std::string> names{"world", "patch"};
#ifdef OWS_TEST_SAVES
    host.desc.save = "game.save";
    names.emplace_back(host.desc.save);
#endif
    host.open("world", {"patch"});
    dir.go_to("elsewhere");
    for (const std::string &name : names) {
        CAPTURE(name);
        const std::string own = "../" + name;
        const std::uintmax_t size = std::filesystem::file_size(own);
        CHECK(ows_world_set_recording(host.world, own.c_str(), nullptr) == OWS_ERROR_ARGUMENT);
        CHECK(std::filesystem::file_size(own) == size);
        // Here the same name is another file, which a second recording may replace.
        for (int round = 0; round < 2; ++round) {
            CHECK(ows_world_set_recording(host.world, name.c_str(), nullptr) == OWS_OK);
            CHECK(ows_world_set_recording(host.world, nullptr, nullptr) == OWS_OK);
            host.settle();
        }
    }
}

#ifdef OWS_TEST_SAVES
TEST_CASE("a snapshot is written where its path led at the call") {
    const InTempDir dir;
    Packer("world").layer("ground", {10, 10, 0}).chunks(square(0, 1), 50).finish();
    std::filesystem::create_directory("slots");
    {
        Host host;
        host.desc.save = "game.save";
        host.open("world");
        const ows_write write{OWS_WRITE_CHUNK, 0, {}, nullptr, "edited", 6, nullptr, {}};
        REQUIRE(ows_world_write(host.world, &write, 1, nullptr) == OWS_OK);
        dir.go_to("slots");
        REQUIRE(ows_world_snapshot(host.world, "first", 0, nullptr, nullptr) == OWS_STARTED);
        dir.go_to("elsewhere");
        host.settle();
        REQUIRE(host.count(OWS_EVENT_SAVED) == 1);
    }
    CHECK(std::filesystem::is_empty("."));
    Host host;
    host.desc.snapshot = "../slots/first";
    host.open("../world");
    CHECK(read_now(host, {0, 0}) == "edited");
}

TEST_CASE("a save and its snapshot stay where they were after the working folder has changed") {
    const InTempDir dir;
    Packer("world").layer("ground", {10, 10, 0}).chunks(square(0, 1), 50).finish();
    const auto play = [&](const char *snapshot, const char *save, const Id &id) {
        dir.go_to("");
        Host host;
        host.desc.snapshot = snapshot;
        host.desc.save = save;
        host.open("world");
        dir.go_to("elsewhere");
        ows_write write{};
        write.key = id.key();
        write.data = "edited";
        write.size = 6;
        REQUIRE(ows_world_write(host.world, &write, 1, nullptr) == OWS_OK);
        return read_now(host, {0, 0});
    };
    play(nullptr, "first.save", {0, 0});
    CHECK(play("first.save", nullptr, {0, 1}) == "edited");
    CHECK(play("first.save", "second.save", {1, 1}) == "edited");
    CHECK(std::filesystem::is_empty("."));
    Host host;
    host.desc.save = "../second.save";
    host.open("../world");
    CHECK(read_now(host, {1, 1}) == "edited");
}
#endif
