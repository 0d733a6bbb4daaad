// Tells from the edges of neighbouring tiles how the tiles fit together. Each pair of neighbours has a vote.

#include "common/failure.hpp"
#include "common/text.hpp"
#include "common/units.hpp"
#include "import/terrain/seam.hpp"
#include "import/terrain/tile_folder.hpp"

#include <map>

namespace ows::tools {
namespace {

constexpr size_t enough_seams = 8; // Along each of a name's two numbers.
constexpr size_t max_cached_edges = 16;

// Where a tile may lie from the one whose number is one less.
enum TileSide : uint8_t { on_the_right, further_down, further_up };

struct Neighbours {
    size_t number = 0; // Which of their numbers differs.
    std::array<Seam, 3> seams;

    [[nodiscard]] bool prefers(TileSide side, TileSide other) const {
        return seams[side].fits_far_better_than(seams[other]);
    }
    [[nodiscard]] bool is_telling() const {
        return std::ranges::none_of(seams, &Seam::is_level) ||
               std::ranges::any_of(seams, [](const Seam &seam) { return seam.is_smooth && !seam.is_level; });
    }
};

using NumberedTiles = std::map<std::array<int64_t, 2>, const TerrainTile *>;

NumberedTiles by_numbers(const std::vector<TerrainTile> &tiles) {
    NumberedTiles numbered;
    for (const TerrainTile &tile : tiles)
        if (const auto [other, is_new] = numbered.emplace(*tile.numbers, &tile); !is_new)
            refuse("{} and {} are the same tile. Give the heights a folder of their own, or pick them with --pattern.",
                   other->second->name, tile.name);
    return numbered;
}

// Reads pairs of neighbours until enough of them have ground that is not flat at their edges.
std::vector<Neighbours> compare_neighbours(const NumberedTiles &tiles, const Arguments &options, const OpenTile &open,
                                           Feedback &feedback) {
    std::map<const TerrainTile *, TileEdges> cache;
    const auto edges_of = [&](const TerrainTile *tile) -> const TileEdges & {
        if (!cache.contains(tile)) cache[tile] = read_tile_edges(open(*tile), options, feedback);
        return cache[tile];
    };
    std::vector<Neighbours> pairs;
    std::array<size_t, 2> telling{};
    for (const auto &[numbers, tile] : tiles)
        for (size_t number = 0; number < 2; ++number) {
            auto next = numbers;
            ++next[number];
            if (telling[number] == enough_seams || !tiles.contains(next)) continue;
            if (cache.size() >= max_cached_edges) cache.clear();
            const TileEdges &one = edges_of(tile);
            const TileEdges &two = edges_of(tiles.at(next));
            pairs.push_back(
                {number, {seam_between(one[0], two[0]), seam_between(one[1], two[1]), seam_between(two[1], one[1])}});
            if (pairs.back().is_telling()) ++telling[number];
        }
    return pairs;
}

// Whether an option is the second of its two words, or nothing if it was not given.
std::optional<bool> second_word_option(const Arguments &options, const char *option, const char *one, const char *two) {
    if (!options.has(option)) return std::nullopt;
    const std::string word = lower(options.text(option));
    if (word != one && word != two) refuse("{} is {} or {}, not {}.", option, one, two, excerpt(word));
    return word == two;
}

bool seems_transposed(const std::vector<Neighbours> &pairs) {
    int64_t votes = 0;
    for (const Neighbours &pair : pairs) {
        const int vote = pair.number == 0 ? 1 : -1;
        if (pair.prefers(further_down, on_the_right) || pair.prefers(further_up, on_the_right)) votes += vote;
        if (pair.prefers(on_the_right, further_down) && pair.prefers(on_the_right, further_up)) votes -= vote;
    }
    return votes > 0;
}

std::optional<bool> rows_seem_to_go_up(const std::vector<Neighbours> &pairs, size_t row_number) {
    size_t up = 0;
    size_t down = 0;
    for (const Neighbours &pair : pairs) {
        if (pair.number == row_number && pair.prefers(further_up, further_down)) ++up;
        if (pair.number == row_number && pair.prefers(further_down, further_up)) ++down;
    }
    if (std::max(up, down) <= 2 * std::min(up, down)) return std::nullopt;
    return up > down;
}

std::optional<int64_t> seeming_overlap(const std::vector<Neighbours> &pairs, size_t row_number, bool rows_go_up) {
    std::map<int64_t, size_t> votes;
    size_t all = 0;
    for (const Neighbours &pair : pairs) {
        const Seam &seam = pair.seams[pair.number != row_number ? on_the_right
                                      : rows_go_up              ? further_up
                                                                : further_down];
        if (!seam.overlap) continue;
        ++votes[*seam.overlap];
        ++all;
    }
    for (const auto &[overlap, count] : votes)
        if (2 * count > all) return overlap;
    return std::nullopt;
}

} // namespace

TileArrangement find_arrangement(const std::vector<TerrainTile> &tiles, const ImportRequest &request,
                                 const OpenTile &open, Feedback &feedback) {
    const Arguments &options = request.options;
    const NumberedTiles numbered = by_numbers(tiles);
    auto transposed = second_word_option(options, "--tile-numbers", "xy", "yx");
    auto up = second_word_option(options, "--tile-rows", "down", "up");
    std::optional<int64_t> overlap;
    if (options.has("--tile-overlap"))
        overlap = parse_integer("--tile-overlap", options.text("--tile-overlap"), 0, 100'000);
    if (!transposed && tiles[0].is_labelled) transposed = false;

    const auto pairs =
        transposed && up && overlap ? std::vector<Neighbours>() : compare_neighbours(numbered, options, open, feedback);
    if (!transposed) transposed = seems_transposed(pairs);
    const size_t row_number = *transposed ? 0 : 1;
    const auto is_in_first_row = [&](const TerrainTile &tile) {
        return (*tile.numbers)[row_number] == (*tiles[0].numbers)[row_number];
    };
    if (!up) up = std::ranges::all_of(tiles, is_in_first_row) ? false : rows_seem_to_go_up(pairs, row_number);
    if (!up)
        feedback.warn(fmt::format("{}: the tiles' edges do not show whether row 1 lies below row 0 or above it, so it "
                                  "is put below. Set that with --tile-rows down or up.",
                                  request.input));
    if (!overlap) overlap = tiles.size() == 1 ? 0 : seeming_overlap(pairs, row_number, up.value_or(false));
    if (!overlap) {
        // Tiles that share their edges usually have 2^n + 1 samples a side.
        overlap = tiles[0].size(0) > 1 && tiles[0].size(1) > 1 ? tiles[0].size(0) % 2 : 0;
        feedback.warn(fmt::format("{}: the tiles' edges do not show whether neighbours share them. By the tiles' size "
                                  "they are taken as {}. Set that with --tile-overlap 1 or 0.",
                                  request.input, *overlap == 1 ? "shared" : "not shared"));
    }
    return {*transposed, up.value_or(false), *overlap};
}

} // namespace ows::tools
