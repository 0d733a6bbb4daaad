#include "pack/fixtures.hpp"

#include "platform/file.hpp"

namespace {

using namespace ows;
using namespace ows::test;

// One chunk in each of `count` bricks.
Snapshot spread_world(std::int32_t count) {
    const TempDir dir;
    ows_pack_desc desc{};
    desc.compression = OWS_NONE;
    Writer writer(dir.path("world"), desc);
    writer.layer("line", {1, 0, 0});
    for (std::int32_t brick = 0; brick < count; ++brick) writer.chunk(cell(brick * 256), std::to_string(brick));
    REQUIRE(writer.finish() == OWS_OK);
    return snapshot(dir.path());
}

void write_layer_only(const std::string &path, const Vec3 &cell_size) {
    Writer writer(path);
    writer.layer("ground", cell_size);
    REQUIRE(writer.finish() == OWS_OK);
}

} // namespace

TEST_CASE("the directory is right at each size where it gains a level, and opening does not grow with it") {
    for (const std::int32_t count : {0, 1, 128, 129, 256, 257, 128 * 128, (128 * 128) + 1}) {
        CAPTURE(count);
        MemoryFiles files(spread_world(count));
        Mounted world({"world"}, &files);
        CHECK(files.reads == 1);
        CHECK(files.read_bytes <= 16384);
        const auto all = world.list_all();
        REQUIRE(all.size() == static_cast<std::size_t>(count));
        for (std::int32_t brick = 0; brick < count; brick += 1 + (count / 300)) {
            REQUIRE(world.text(cell(brick * 256)) == std::to_string(brick));
        }
        CHECK(world.text(cell(-1)) == "(absent)");
        CHECK(world.text(cell(count * 256)) == "(absent)");
        CHECK(world.catalog.cached_bytes() <= 1U << 20U);
        CHECK(world.damage() == Names{});
    }
}

TEST_CASE("the catalog names the blocks that it lacks, and never reads") {
    MemoryFiles files(spread_world(300));
    Mounted world({"world"}, &files);
    pack::Catalog &catalog = world.catalog;
    const format::ByteView file = files.files["world"];
    std::array<pack::Location, brick_cells> found;
    std::vector<pack::IndexBlock> missing;
    const auto rounds_for = [&](std::int32_t brick) {
        int rounds = 0;
        for (missing.clear(); !catalog.locate(cell(brick * 256), found, missing); missing.clear(), ++rounds) {
            catalog.supply(missing.at(0), file.subspan(missing[0].offset, missing[0].size));
        }
        CHECK(text_of(file.subspan(found[0].offset + 8, found[0].raw_bytes)) == std::to_string(brick));
        CHECK(found[1].stored_bytes == 0);
        return rounds;
    };

    SUBCASE("and trims the least recently used") {
        CHECK(rounds_for(0) == 2);
        CHECK(rounds_for(1) == 1);
        CHECK(rounds_for(0) == 0);
        catalog.trim(catalog.cached_bytes() - 1);
        CHECK(rounds_for(0) == 0);
        CHECK(rounds_for(1) == 1);
        catalog.trim(0);
        CHECK(catalog.cached_bytes() == 0);
    }
    SUBCASE("and refuses a block that is short or from another place") {
        REQUIRE_FALSE(catalog.locate(cell(0), found, missing));
        REQUIRE_FALSE(catalog.locate(cell(128 * 256), found, missing));
        const auto second = file.subspan(missing.at(1).offset, missing[1].size);
        CHECK(failure_of([&] { catalog.supply(missing[0], second); }).status == OWS_ERROR_CORRUPT);
        CHECK(failure_of([&] { catalog.supply(missing[1], second.first(99)); }).status == OWS_ERROR_CORRUPT);
    }
    CHECK(files.reads == 1);
}

TEST_CASE("the schema has the first pack's identity, and the bounds of all") {
    const TempDir dir;
    ows_pack_desc desc{};
    desc.name = "Île";
    desc.metadata = "abc";
    desc.metadata_size = 3;
    ows_pack_layer_desc layer{};
    layer.format = "heights";
    Writer base(dir.path("base"), desc);
    base.layer("ground", {10, 0, 20}, layer);
    base.chunk(cell(2, 0, -3), "a");
    base.chunk(cell(3, 0, -3), "a");
    base.chunk({99, 0, 99, 0, 0, 2}, "coarse");
    REQUIRE(base.finish() == OWS_OK);
    Writer patch(dir.path("patch"));
    patch.layer("ground", {10, 0, 20});
    patch.chunk(cell(5, 0, -1), "b");
    patch.chunk(cell(3, 0, -3), "", {}, OWS_PACK_CHUNK_DELETED);
    patch.chunk(cell(-50, 0, 50), "", {}, OWS_PACK_CHUNK_DELETED);
    REQUIRE(patch.finish() == OWS_OK);

    Mounted world({dir.path("base"), dir.path("patch")});
    const pack::Schema &schema = world.catalog.schema();
    CHECK(schema.name == "Île");
    CHECK(text_of(schema.metadata) == "abc");
    CHECK(schema.layers.at(0).format == "heights");
    CHECK(schema.layers[0].lod_count == 3);
    CHECK(schema.layers[0].min_cell == std::array{2, 0, -3});
    CHECK(schema.layers[0].max_cell == std::array{5, 0, -1});
    CHECK(schema.spaces[0].min == Vec3{20, 0, -60});
    CHECK(schema.spaces[0].max == Vec3{60, 0, 0});

    CHECK(world.text(cell(3, 0, -3)) == "(absent)");
    std::array<pack::Location, brick_cells> found;
    std::vector<pack::IndexBlock> missing;
    REQUIRE(world.catalog.locate(cell(0, 0, -16), found, missing));
    CHECK(found[(13 * 16) + 3].deleted);
    CHECK_FALSE(found[(13 * 16) + 4].deleted);
}

TEST_CASE("a layer starts in the state that its first pack gives it") {
    const TempDir dir;
    for (const std::uint32_t state : std::array<std::uint32_t, 3>{OWS_LAYER_ON, OWS_LAYER_PRELOADED, OWS_LAYER_OFF}) {
        Writer writer(dir.path(std::to_string(state)));
        ows_pack_layer_desc layer{};
        layer.state = 3;
        CHECK(writer.layer("village", {8, 8, 0}, layer) == OWS_ERROR_ARGUMENT);
        layer.state = state;
        writer.layer("village", {8, 8, 0}, layer);
        writer.layer(std::to_string(state), {8, 8, 0}, layer);
        REQUIRE(writer.finish() == OWS_OK);
    }
    const Mounted world({dir.path("1"), dir.path("0"), dir.path("2")});
    CHECK(std::ranges::equal(world.catalog.schema().layers, std::array{1U, 1U, 0U, 2U}, {}, &pack::LayerInfo::state));
}

TEST_CASE("a pack requires, by name, just the features that it uses") {
    const TempDir dir;
    ows_pack_layer_desc layer{};
    layer.format = "owstream.entities";
    PoolCosts costs;
    std::pair<std::uint64_t, std::string> expected;
    SUBCASE("none") {}
    SUBCASE("pools") {
        costs = {{"video", 1}};
        expected = {2, "\"pools\""};
    }
    SUBCASE("states") {
        layer.state = OWS_LAYER_OFF;
        expected = {4, "\"layer states\""};
    }
    SUBCASE("bounds") {
        layer.flags = OWS_LAYER_BY_BOUNDS;
        expected = {8, "\"entities by bounds\""};
    }
    Writer writer(dir.path("world"));
    writer.layer("things", {8, 8, 0}, layer);
    writer.asset("tree", "t", {}, 0, costs);
    REQUIRE(writer.finish() == OWS_OK);
    const Bytes bytes = read_file(dir.path("world"));
    const format::Header header = header_of(bytes);
    CHECK(header.required_features == expected.first);
    CHECK(format::feature_names(std::span(bytes).subspan(64, header.manifest_bytes), expected.first) ==
          expected.second);
}

TEST_CASE("packs that do not belong together are refused by name") {
    const TempDir dir;
    const Names paths{dir.path("base"), dir.path("patch")};
    Names named{paths[1]};
    SUBCASE("for their cell sizes") {
        write_layer_only(paths[0], {16, 16, 0});
        write_layer_only(paths[1], {16, 0.5, 0});
        named = {paths[0], paths[1], "\"ground\"", "(16, 0.5, 0)"};
    }
    SUBCASE("for their assets") {
        Writer base(paths[0]);
        base.asset("tree", "t", {"bark"});
        base.asset("bark", "b");
        REQUIRE(base.finish() == OWS_OK);
        Writer patch(paths[1]);
        SUBCASE("when one is missing") {
            patch.asset("moss", "", {}, OWS_PACK_ASSET_EXTERNAL);
            named.emplace_back("\"moss\"");
        }
        SUBCASE("when they make a circle") {
            patch.asset("tree", "", {}, OWS_PACK_ASSET_EXTERNAL);
            patch.asset("bark", "new", {"tree"});
            named.emplace_back(R"("bark" needs "tree" needs "bark")");
        }
        REQUIRE(patch.finish() == OWS_OK);
    }
    const Failure failure = mount_failure(paths);
    CHECK(failure.status == OWS_ERROR_MISMATCH);
    for (const std::string &name : named) CHECK_MESSAGE(mentions(failure.message, name), failure.message);
}

TEST_CASE("each slice is a pack of its own block") {
    const TempDir dir;
    Writer writer(dir.path("world"), sliced_by(3));
    writer.layer("fine", {0.1, 0.1, 0});
    writer.layer("coarse", {0.2, 0.2, 0});
    for (std::int32_t x = -4; x < 7; ++x) writer.chunk(cell(x, 3), std::to_string(x));
    writer.chunk({2, 2, 0, 0, 1, 0}, "coarse");
    writer.chunk({1, 1, 0, 0, 0, 2}, "level 2");
    REQUIRE(writer.finish() == OWS_OK);
    CHECK(snapshot(dir.path("world")).size() == 6);

    Mounted world({dir.path("world")});
    const pack::Pack &pack = world.catalog.pack(0);
    CHECK(pack.slice_dimensions() == 2);
    CHECK(pack.slice_of(cell(-3, 3)) == pack::SliceId{-1, 1, 0, 0, true});
    const std::string path = pack.path_of(pack.slice_of(cell(3, 3)));
    CHECK(mentions(path, "slice_0_1_1_0_"));
    Mounted slice({path});
    std::set<std::string> texts;
    for (const pack::Listed &chunk : slice.list_all()) texts.insert(slice.text(chunk.key));
    CHECK(texts == std::set<std::string>{"3", "4", "5", "coarse", "level 2"});
    CHECK(slice.damage() == Names{});
}

TEST_CASE("a pack's records may lie past 4 GiB, under a name outside ASCII") {
    const TempDir dir;
    Writer writer(dir.path("small"));
    writer.layer("ground", {1, 1, 0});
    writer.chunk(cell(0), "first");
    writer.chunk(cell(1), "second");
    REQUIRE(writer.finish() == OWS_OK);

    // The index is one page. Raising the base of its offsets leaves a hole, which only NTFS fills with zeros.
    constexpr std::uint64_t hole_bytes = std::uint64_t{5} << 30U;
    Bytes pack = read_file(dir.path("small"));
    format::Header header = header_of(pack);
    std::byte *base = &pack[header.index_offset() + 53];
    format::put(base, format::load<std::uint64_t>(base) + hole_bytes);
    header.file_bytes += hole_bytes;
    set_header(pack, header);
    repair_checksums(pack);

    const std::string path = dir.path("große 世界");
    {
        const platform::File file(path, platform::File::Mode::create, path);
        file.write(0, format::ByteView(pack).first(header.records_offset()));
        file.write(header.records_offset() + hole_bytes, format::ByteView(pack).subspan(header.records_offset()));
    }
    CHECK(io::make_disk_file_system()->open(path)->size() == header.file_bytes);
    Mounted world({path});
    CHECK(world.text(cell(0)) == "first");
    CHECK(world.text(cell(1)) == "second");
}
