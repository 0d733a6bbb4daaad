// Generated stacks of packs, against a model made of maps.

#include "grid/hilbert.hpp"
#include "pack/fixtures.hpp"

#include <random>

namespace {

using namespace ows;
using namespace ows::test;

struct ModelLayer {
    const char *name;
    Vec3 cell_size;
};
constexpr std::array<ModelLayer, 5> model_layers{
    {{"rail", {0.1, 0, 0}}, {"ground", {16, 16, 0}}, {"y-up", {64, 0, 64}}, {"voxels", {8, 8, 8}}, {"sky", {0, 0, 0}}}};

// Space, layer, level, x, y, z.
using NamedKey = std::tuple<std::string, std::string, int, std::int32_t, std::int32_t, std::int32_t>;

struct Item {
    std::string bytes;
    std::set<std::string> assets;
    bool flagged = false; // A deleted chunk, or an external asset.
};

struct Content {
    std::map<NamedKey, Item> chunks;
    std::map<std::string, Item> assets;
};

class Generator {
public:
    explicit Generator(unsigned seed) : random_(seed) {}

    unsigned below(std::size_t limit) { return static_cast<unsigned>(random_() % limit); }

    template <class Range>
    Range shuffled(Range range) {
        std::shuffle(range.begin(), range.end(), random_);
        return range;
    }

    Content patch_for(const Content &world, std::size_t chunk_count) {
        Content patch;
        for (char name = 'z'; name > 'q'; --name) {
            if (below(3) == 0)
                patch.assets[{name}] = item(patch); // It needs only later letters, so there is no circle.
            if (world.assets.contains({name})) patch.assets.try_emplace({name}, Item{{}, {}, true});
        }
        for (const auto &[key, old] : world.chunks) {
            if (below(10) == 0) patch.chunks[key] = below(2) == 0 ? item(patch) : Item{{}, {}, true};
        }
        for (std::size_t count = 0; count < chunk_count; ++count) patch.chunks[key()] = item(patch);
        return patch;
    }

    NamedKey key() {
        const ModelLayer &layer = model_layers[below(model_layers.size())];
        const unsigned place = below(16);
        std::array<std::int32_t, 3> at{};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const auto near = static_cast<std::int32_t>(below(20));
            if (layer.cell_size[axis] == 0) continue;
            at[axis] = near - 10;
            if (place == 0) at[axis] = below(2) == 0 ? INT32_MIN + (near % 2) : INT32_MAX - (near % 2);
        }
        const char *space = below(4) == 0 ? std::array{"cave", "attic"}[below(2)] : "main";
        return {space, layer.name, below(8) == 0 ? OWS_MAX_LODS - 1 : 0, at[0], at[1], at[2]};
    }

private:
    Item item(const Content &pack) {
        Item made;
        made.bytes.resize(below(8) == 0 ? 0 : below(below(40) == 0 ? 9000 : 200));
        const unsigned values = below(3) == 0 ? 256 : 3;
        for (char &byte : made.bytes) byte = static_cast<char>(below(values));
        for (const auto &[name, asset] : pack.assets) {
            if (below(4) == 0) made.assets.insert(name);
        }
        return made;
    }

    std::mt19937 random_;
};

// `numbering` decides the numbers of spaces and layers, and `order` the order of everything else.
void write_content(const Content &content, const std::string &path, const ows_pack_desc &desc, Generator numbering,
                   Generator order) {
    Writer writer(path, desc);
    std::map<std::string, std::uint32_t> numbers;
    for (const ModelLayer &layer : numbering.shuffled(model_layers)) {
        REQUIRE(writer.layer(layer.name, layer.cell_size) == OWS_OK);
        numbers.emplace(layer.name, static_cast<std::uint32_t>(numbers.size()));
    }
    for (const char *space : numbering.shuffled(std::array{"main", "cave", "attic"})) {
        REQUIRE(ows_pack_add_space(writer.pack, space, &numbers[space], nullptr) == OWS_OK);
    }
    const auto needs = [&](const Item &item) { return order.shuffled(Names(item.assets.begin(), item.assets.end())); };
    using Chunks = std::vector<std::pair<NamedKey, Item>>;
    for (const auto &[named, item] : order.shuffled(Chunks(content.chunks.begin(), content.chunks.end()))) {
        const auto &[space, layer, lod, x, y, z] = named;
        const Key key{x,
                      y,
                      z,
                      static_cast<std::uint16_t>(numbers[space]),
                      static_cast<std::uint8_t>(numbers[layer]),
                      static_cast<std::uint8_t>(lod)};
        REQUIRE(writer.chunk(key, item.bytes, needs(item), item.flagged ? OWS_PACK_CHUNK_DELETED : 0) == OWS_OK);
    }
    using Assets = std::vector<std::pair<std::string, Item>>;
    for (const auto &[name, item] : order.shuffled(Assets(content.assets.begin(), content.assets.end()))) {
        REQUIRE(writer.asset(name, item.bytes, needs(item), item.flagged ? OWS_PACK_ASSET_EXTERNAL : 0) == OWS_OK);
    }
    REQUIRE_MESSAGE(writer.finish() == OWS_OK, writer.message());
}

void apply_patch(const Content &patch, Content &world) {
    for (const auto &[key, item] : patch.chunks) {
        world.chunks[key] = item;
        if (item.flagged) world.chunks.erase(key);
    }
    for (const auto &[name, item] : patch.assets) {
        if (!item.flagged) world.assets[name] = item;
    }
}

Key numbered(const pack::Schema &schema, const NamedKey &named) {
    const auto &[space, layer, lod, x, y, z] = named;
    return {x,
            y,
            z,
            static_cast<std::uint16_t>(schema.find_space(space).value_or(999)),
            static_cast<std::uint8_t>(schema.find_layer(layer).value_or(99)),
            static_cast<std::uint8_t>(lod)};
}

void check_item(Mounted &world, const Key &key, const Item &item) {
    const auto content = world.scanner.read(key);
    REQUIRE_MESSAGE(content.has_value(), world.catalog.schema().describe(key));
    if (!content) return;
    REQUIRE(text_of(content->bytes) == item.bytes);
    std::set<std::string> names;
    for (const std::uint32_t asset : content->assets) names.insert(world.catalog.schema().assets.at(asset).name);
    REQUIRE(names == item.assets);
}

void check_listing(Mounted &world, const Content &model, Generator &generator) {
    const pack::Schema &schema = world.catalog.schema();
    const auto precedes = [&](const Key &a, const Key &b) {
        if (std::tie(a.space, a.layer, a.lod) != std::tie(b.space, b.layer, b.lod)) return a < b;
        const BrickShape shape(schema.layers[a.layer].cell_size);
        return order_of(a, shape) < order_of(b, shape);
    };
    std::vector<Key> expected;
    expected.reserve(model.chunks.size());
    for (const auto &[named, item] : model.chunks) expected.push_back(numbered(schema, named));
    std::ranges::sort(expected, precedes);
    REQUIRE(std::ranges::equal(world.list_all(1 + generator.below(50)), expected, std::equal_to{}, &pack::Listed::key));

    std::vector<pack::Listed> next;
    for (int probe = 0; probe < 100; ++probe) {
        const NamedKey named = generator.key();
        const Key key = numbered(schema, named);
        REQUIRE(world.scanner.read(key).has_value() == model.chunks.contains(named));
        world.scanner.list(key, 1, next);
        const auto after = std::ranges::upper_bound(expected, key, precedes);
        REQUIRE((after == expected.end() ? next.empty() : next.size() == 1 && next[0].key == *after));
    }
}

} // namespace

TEST_CASE("a stack of packs and folders of slices holds what its model does") {
    for (unsigned seed = 0; seed < 12; ++seed) {
        CAPTURE(seed);
        const TempDir dir;
        Generator generator(seed);
        Content model;
        Names paths;
        for (unsigned place = 0; place <= seed % 3; ++place) {
            const bool sliced = generator.below(4) == 0;
            const Content patch = generator.patch_for(model, generator.below(sliced ? 60 : 900));
            ows_pack_desc desc = sliced_by(sliced ? 1 + generator.below(600) : 0);
            desc.compression = std::array<std::int32_t, 3>{OWS_NONE, 1, 0}[generator.below(3)];
            paths.push_back(dir.path("pack" + std::to_string(place)));
            write_content(patch, paths.back(), desc, Generator(seed + place), Generator(seed));
            apply_patch(patch, model);
        }
        Mounted world(paths);
        const pack::Schema &schema = world.catalog.schema();
        for (const auto &[named, item] : model.chunks) check_item(world, numbered(schema, named), item);
        REQUIRE(schema.assets.size() == model.assets.size());
        for (const auto &[name, item] : model.assets) {
            check_item(world,
                       {static_cast<std::int32_t>(schema.find_asset(name).value_or(99)), 0, 0, 0, asset_layer, 0},
                       item);
        }
        check_listing(world, model, generator);
        CHECK(world.damage() == Names{});
    }
}

TEST_CASE("the same content gives the same bytes, in any order and on any number of threads" *
          doctest::test_suite("threads")) {
    for (const std::uint32_t slice_cells : {0U, 1U << 30U}) {
        Content content = Generator(7).patch_for({}, slice_cells == 0 ? 2000 : 100);
        // Enough for several batches, and for the sample to be a choice.
        for (int x = 0; x < 20000; ++x) {
            content.chunks[{"main", "ground", 1, x % 200, x / 200, 0}].bytes =
                "a tree of height " + std::to_string(x * 7919 % 1000) + ", whose leaves turn red in the autumn";
        }
        std::vector<Snapshot> results;
        for (const unsigned threads : {1U, 5U}) {
            const TempDir dir;
            ows_pack_desc desc = sliced_by(slice_cells);
            desc.threads = threads;
            desc.compression = 3;
            write_content(content, dir.path("world"), desc, Generator(1), Generator(threads));
            results.push_back(snapshot(dir.path()));
        }
        CHECK((results[0] == results[1]));
        const auto manifest = manifest_of(results[0][slice_cells == 0 ? "world" : "world/index.ows"]);
        CHECK(std::ranges::any_of(manifest.layers, [](const auto &layer) { return !layer.coding.dictionary.empty(); }));
    }
}
