// A world gives the chunks of the version of a pack that it opened, or none.

#include "io/reading.hpp"
#include "support/temp_dir.hpp"

#include <fstream>

using namespace ows::test;

namespace {

// The versions lie alike in their files, so each record of one passes its checksum in the place of the other's.
void write_version(const std::string &path, int version, std::uint32_t slice_cells = 0) {
    Packer packer(path, OWS_NONE, slice_cells);
    packer.layer("ground", {10, 10, 0});
    for (const Id &id : square(0, 7)) packer.chunk(id, bytes_for(id, 50, version));
    packer.finish();
}

void copy_in_place(const std::string &from, const std::string &to, std::ios::openmode mode = std::ios::trunc) {
    std::ofstream file(to, std::ios::binary | mode);
    REQUIRE(file.is_open());
    file << std::ifstream(from, std::ios::binary).rdbuf();
}

std::string only_slice_in(const std::string &folder) {
    std::string slice;
    for (const auto &entry : std::filesystem::directory_iterator(folder)) {
        if (entry.path().filename() != "index.ows") slice = entry.path().generic_string();
    }
    return slice;
}

void check_only_failure(const Host &host, const std::string &path, const char *cause) {
    REQUIRE(host.count(OWS_EVENT_FAIL) == 1);
    const Host::Seen &failure = *std::ranges::find(host.seen, std::uint32_t{OWS_EVENT_FAIL}, &Host::Seen::kind);
    CHECK(failure.status == OWS_ERROR_UNAVAILABLE);
    CHECK(mentions(failure.text, path));
    CHECK(mentions(failure.text, cause));
    CHECK(!host.shown.contains(failure.id));
}

} // namespace

TEST_CASE("a file that is overwritten in place gives no chunk until the old version is back") {
    const TempDir dir;
    std::uint32_t slice_cells = 0;
    std::ios::openmode mode = std::ios::trunc;
    SUBCASE("a pack, emptied first") {}
    SUBCASE("a pack, not emptied") { mode = std::ios::in; }
    SUBCASE("an open slice") { slice_cells = 8; }
    write_version(dir.path("world"), 0, slice_cells);
    write_version(dir.path("old"), 0, slice_cells);
    write_version(dir.path("new"), 1, slice_cells);
    const auto file_of = [&](const char *name) {
        return slice_cells != 0 ? only_slice_in(dir.path(name)) : dir.path(name);
    };
    Host host;
    host.open(dir.path("world"));
    host.add({5, 5, 0}, 0);
    host.settle();
    REQUIRE(read_now(host, {0, 0}) == bytes_for({0, 0}, 50));

    copy_in_place(file_of("new"), file_of("world"), mode);
    host.add({75, 75, 0}, 0);
    host.settle();
    check_only_failure(host, file_of("world"), "has been overwritten");
    CHECK(mentions(read_now(host, {7, 0}, OWS_ERROR_MISMATCH), "has been overwritten"));
    CHECK(ows_world_verify(host.world, nullptr, nullptr, nullptr, nullptr) == OWS_ERROR_CORRUPT);

    copy_in_place(file_of("old"), file_of("world"), mode);
    host.frame(20);
    host.settle();
    CHECK(host.shown.at({7, 7}).bytes == bytes_for({7, 7}, 50));
}

TEST_CASE("a slice that was overwritten before it is opened gives no chunk") {
    const TempDir dir;
    write_version(dir.path("world"), 0, 8);
    write_version(dir.path("new"), 1, 8);
    Host host;
    host.open(dir.path("world"));
    const std::string slice = only_slice_in(dir.path("world"));
    copy_in_place(only_slice_in(dir.path("new")), slice);
    host.add({5, 5, 0}, 0);
    host.settle();
    check_only_failure(host, slice, "another version");
    CHECK(mentions(read_now(host, {0, 0}, OWS_ERROR_MISMATCH), "another version"));
}

TEST_CASE("a slice with a damaged header gives its chunks, also after it has been restored") {
    const TempDir dir;
    write_version(dir.path("world"), 0, 8);
    write_version(dir.path("old"), 0, 8);
    const std::string slice = only_slice_in(dir.path("world"));
    std::ofstream(slice, std::ios::binary | std::ios::in).seekp(40) << "damage";
    Host host;
    host.open(dir.path("world"));
    CHECK(read_now(host, {0, 0}) == bytes_for({0, 0}, 50));
    copy_in_place(only_slice_in(dir.path("old")), slice);
    CHECK(read_now(host, {7, 7}) == bytes_for({7, 7}, 50));
}

// Windows does not replace a file that is open.
#ifndef _WIN32
TEST_CASE("after a pack is replaced by renaming, every reader of the world goes on with the old file") {
    const TempDir dir;
    write_version(dir.path("world"), 0);
    Host host;
    host.open(dir.path("world"));
    add_copying_generator(host);
    write_version(dir.path("world"), 1);
    host.add({75, 75, 0}, 0);
    host.settle();
    REQUIRE(host.shown.size() == 2);
    CHECK(host.shown.at({7, 7}).bytes == bytes_for({7, 7}, 50));
    CHECK(host.shown.at({7, 7, 0, 1}).bytes == bytes_for({7, 7}, 50));
    CHECK(read_now(host, {0, 7}) == bytes_for({0, 7}, 50));
}
#endif
