#include "pack/fixtures.hpp"

#include <random>

namespace {

using namespace ows;
using namespace ows::test;

using NamedCosts = std::map<std::string, std::uint32_t>;

// What the catalog says of a chunk or an asset, without the zeros.
NamedCosts costs_of(Mounted &world, const Key &key) {
    static_cast<void>(world.scanner.locate(key)); // It fills the cache of the index.
    const pack::Schema &schema = world.catalog.schema();
    const BrickShape shape(key.layer == asset_layer ? asset_cell_size : schema.layers[key.layer].cell_size);
    std::array<pack::Location, brick_cells> found;
    std::vector<pack::IndexBlock> missing;
    BrickCosts costs;
    std::memset(static_cast<void *>(&costs), 0xFF, sizeof costs);
    const bool is_located = world.catalog.locate(shape.brick_of(key), found, missing, &costs);
    REQUIRE(is_located);
    NamedCosts named;
    for (std::size_t pool = 0; pool < most_pools; ++pool) {
        if (!costs.has(pool) || costs.bytes[pool][shape.slot_of(key)] == 0) continue;
        named[schema.pools.at(pool).name] = costs.bytes[pool][shape.slot_of(key)];
    }
    return named;
}

NamedCosts costs_of(Mounted &world, const char *asset) {
    const auto number = static_cast<std::int32_t>(world.catalog.schema().find_asset(asset).value());
    return costs_of(world, Key{number, 0, 0, 0, asset_layer, 0});
}

void write_one_cost_each(const std::string &path, const std::vector<const char *> &pools) {
    Writer writer(path);
    writer.layer("ground", {8, 8, 0});
    std::int32_t x = 0;
    for (const char *pool : pools) REQUIRE(writer.chunk(cell(x++), "a", {}, 0, {{pool, 7}}) == OWS_OK);
    REQUIRE(writer.finish() == OWS_OK);
}

} // namespace

TEST_CASE("each chunk's costs are known from the index alone, whatever the order of adding") {
    std::mt19937 random(3);
    std::vector<std::pair<Key, NamedCosts>> chunks;
    for (std::int32_t at = 0; at < 1200; ++at) {
        NamedCosts &costs = chunks.emplace_back(cell((at % 40) - 20, at / 40), NamedCosts{}).second;
        if (at % 40 < 4) continue;
        costs["same"] = 300;
        costs["video"] = at == 30 ? UINT32_MAX : static_cast<std::uint32_t>(random()) | 1U;
        if (at % 3 == 0) costs["audio"] = 1 + static_cast<std::uint32_t>(random() % 200);
        if (at > 900) costs["physics"] = 1 + static_cast<std::uint32_t>(random() % 70000);
    }
    for (const std::uint32_t slice_cells : {0U, 12U}) {
        const TempDir first, second;
        for (const TempDir *dir : {&first, &second}) {
            std::ranges::shuffle(chunks, random);
            Writer writer(dir->path("world"), sliced_by(slice_cells));
            writer.layer("ground", {8, 8, 0});
            for (const auto &[key, costs] : chunks) {
                PoolCosts given;
                for (const auto &[pool, bytes] : costs) given.push_back({pool.c_str(), bytes});
                std::ranges::shuffle(given, random);
                REQUIRE(writer.chunk(key, "mesh", {}, 0, given) == OWS_OK);
            }
            REQUIRE(writer.finish() == OWS_OK);
        }
        CHECK((snapshot(first.path()) == snapshot(second.path())));

        Mounted world({first.path("world")});
        for (const auto &[key, costs] : chunks) REQUIRE((costs_of(world, key) == costs));
        CHECK(costs_of(world, cell(25, 0)).empty());
        CHECK(world.damage() == Names{});
        const pack::Pack &pack = world.catalog.pack(0);
        Mounted part({pack.path_of(pack.slice_of(cell(3, 3)))});
        CHECK((costs_of(part, cell(3, 3)) == costs_of(world, cell(3, 3))));
    }
}

TEST_CASE("pools match by name, and the last pack that has a chunk or an asset gives all its costs") {
    const TempDir dir;
    Writer base(dir.path("base"));
    base.layer("ground", {8, 8, 0});
    for (std::int32_t x = 0; x < 4; ++x) base.chunk(cell(x), "old", {}, 0, {{"video", 10}, {"physics", 20}});
    for (const char *name : {"kept", "free", "new", "named"}) base.asset(name, "old", {}, 0, {{"video", 30}});
    REQUIRE(base.finish() == OWS_OK);
    Writer patch(dir.path("patch"));
    patch.layer("ground", {8, 8, 0});
    patch.chunk(cell(1), "new", {}, 0, {{"audio", 1}, {"video", 2}});
    patch.asset("new", "new", {}, 0, {{"audio", 3}});
    patch.asset("named", "", {}, OWS_PACK_ASSET_EXTERNAL);
    REQUIRE(patch.finish() == OWS_OK);
    Writer plain(dir.path("plain"));
    plain.layer("ground", {8, 8, 0});
    plain.chunk(cell(2), "free");
    plain.chunk(cell(3), "", {}, OWS_PACK_CHUNK_DELETED);
    plain.asset("free", "free");
    REQUIRE(plain.finish() == OWS_OK);

    Mounted world({dir.path("base"), dir.path("patch"), dir.path("plain")});
    CHECK(world.catalog.schema().pools.size() == 3);
    CHECK((costs_of(world, cell(0)) == NamedCosts{{"video", 10}, {"physics", 20}}));
    CHECK((costs_of(world, cell(1)) == NamedCosts{{"audio", 1}, {"video", 2}}));
    CHECK(costs_of(world, cell(2)).empty());
    CHECK(costs_of(world, cell(3)).empty());
    CHECK((costs_of(world, "kept") == NamedCosts{{"video", 30}}));
    CHECK((costs_of(world, "named") == NamedCosts{{"video", 30}}));
    CHECK((costs_of(world, "new") == NamedCosts{{"audio", 3}}));
    CHECK(costs_of(world, "free").empty());
}

TEST_CASE("a cost is part of a pack's content id") {
    const TempDir dir;
    std::set<std::uint64_t> ids;
    for (const std::uint64_t bytes : {0U, 1U, 2U}) {
        Writer writer(dir.path("world"));
        writer.layer("ground", {8, 8, 0});
        writer.chunk(cell(0), "a", {}, 0, {{"video", bytes}});
        REQUIRE(writer.finish() == OWS_OK);
        CHECK(ids.insert(header_of(read_file(dir.path("world"))).content_id).second);
    }
}

TEST_CASE("a wrong cost is refused, and leaves no trace in the pack") {
    const TempDir dir;
    write_one_cost_each(dir.path("expected"), {"a", "b"});
    Writer writer(dir.path("world"));
    writer.layer("ground", {8, 8, 0});
    writer.chunk(cell(0), "a", {}, 0, {{"a", 7}});
    writer.chunk(cell(1), "a", {}, 0, {{"b", 7}});
    const std::vector<std::pair<PoolCosts, const char *>> cases{
        {{{"c", 1}, {"c", 0}}, "\"c\": that pool is given twice"},
        {{{"c", 1}, {"a", std::uint64_t{1} << 32U}}, "under 4 GiB"},
        {{{"c", 1}, {"d", 1}, {"e", 1}}, "\"e\": a pack has at most 4 pools"},
        {PoolCosts(5, {"a", 1}), "at most 4"},
        {{{nullptr, 1}}, "desc.costs"},
        {{{"", 1}}, "desc.costs"}};
    for (const auto &[costs, cause] : cases) {
        CHECK(writer.chunk(cell(2), "a", {}, 0, costs) == OWS_ERROR_ARGUMENT);
        CHECK_MESSAGE(mentions(writer.message(), cause), writer.message());
        CHECK(writer.asset("tree", "a", {}, 0, costs) == OWS_ERROR_ARGUMENT);
        CHECK_MESSAGE(mentions(writer.message(), cause), writer.message());
    }
    CHECK(writer.chunk(cell(2), "", {}, OWS_PACK_CHUNK_DELETED, {{"a", 1}}) == OWS_ERROR_ARGUMENT);
    CHECK(writer.asset("tree", "", {}, OWS_PACK_ASSET_EXTERNAL, {{"a", 1}}) == OWS_ERROR_ARGUMENT);
    REQUIRE(writer.finish() == OWS_OK);
    CHECK((read_file(dir.path("world")) == read_file(dir.path("expected"))));
}

TEST_CASE("a patch that brings a fifth pool is refused by name") {
    const TempDir dir;
    write_one_cost_each(dir.path("base"), {"a", "b", "c"});
    write_one_cost_each(dir.path("patch"), {"c", "d", "e"});
    const Failure failure = mount_failure({dir.path("base"), dir.path("patch")});
    for (const std::string &part : Names{dir.path("patch"), "\"e\"", "at most 4 pools"})
        CHECK_MESSAGE(mentions(failure.message, part), failure.message);
}

TEST_CASE("forged costs are refused with their cause") {
    const TempDir dir;
    Writer writer(dir.path("world"));
    writer.layer("ground", {8, 8, 0});
    writer.chunk(cell(0), "a", {}, 0, {{"a", 1}, {"b", 1}});
    writer.chunk(cell(1), "a", {}, 0, {{"a", 1}, {"b", 2}});
    writer.asset("tree", "t", {}, 0, {{"a", 1}});
    REQUIRE(writer.finish() == OWS_OK);
    Bytes bytes = read_file(dir.path("world"));
    // The index is one page. Its last column has a head of 6 bytes and 2 values, and the checksum follows.
    const std::size_t last_column = header_of(bytes).records_offset() - 16;
    std::string cause;
    const auto in_page = [&](const char *expected, std::size_t at, auto value) {
        format::put(&bytes[last_column + at], value);
        cause = expected;
    };
    const auto in_manifest = [&](const char *expected, auto edit) {
        edit_manifest(bytes, edit);
        cause = expected;
    };
    using format::Manifest;

    SUBCASE("a pool twice in a page") { in_page("out of order", 0, std::uint8_t{0}); }
    SUBCASE("a fifth pool in a page") { in_page("more than 4", 0, std::uint8_t{4}); }
    SUBCASE("an unlisted pool in a page") { in_page("does not list", 0, std::uint8_t{2}); }
    SUBCASE("a wide column") { in_page("too wide", 1, std::uint8_t{5}); }
    SUBCASE("a column past the end") { in_page("does not fit", 1, std::uint8_t{2}); }
    SUBCASE("bytes after the last column") { in_page("does not fit", 1, std::uint8_t{0}); }
    SUBCASE("a cost of 4 GiB") { in_page("4 GiB", 2, UINT32_MAX); }
    SUBCASE("a name twice") {
        in_manifest("twice", [](Manifest &manifest) { manifest.pools = {"a", "a"}; });
    }
    SUBCASE("an asset's unlisted pool") {
        in_manifest("not listed", [](Manifest &manifest) { manifest.assets[0].costs[2] = 1; });
    }
    SUBCASE("pools without their feature") {
        format::Header header = header_of(bytes);
        header.required_features = 0;
        set_header(bytes, header);
        cause = "disagrees with the header";
    }
    repair_checksums(bytes);
    write_file(dir.path("world"), bytes);
    const Failure failure = failure_of([&] {
        Mounted world({dir.path("world")});
        CHECK(world.damage().size() == 1);
        costs_of(world, cell(0));
    });
    CHECK(failure.status == OWS_ERROR_CORRUPT);
    CHECK_MESSAGE(mentions(failure.message, cause), failure.message);
}
