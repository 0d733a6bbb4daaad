// Random play against a brute-force model.

#include "support/host.hpp"
#include "support/temp_dir.hpp"

#include <algorithm>
#include <cstdlib>
#include <random>

using namespace ows::test;

namespace {

// One seeded game: a sparse pack, a layer from a source, and observers that do as they please.
class RandomPlay {
public:
    explicit RandomPlay(unsigned seed) : random_(seed) {
        const std::array<Point, 4> grids{{{8, 8, 0}, {8, 0, 8}, {16, 16, 16}, {4, 0, 0}}};
        cell_sizes_ = {grids[seed % 4], Point{32, 32, 0}};
        write_pack();
        host_.polls = chance(2);
        host_.holds = true;
        host_.desc.budget_bytes = chance(2) ? 1 << 20 : 1500 + below(6000);
        host_.desc.max_requests = 1 + below(30);
        host_.desc.index_cache_bytes = chance(2) ? 1 : 0;
        host_.desc.hysteresis_s = chance(2) ? 0.2 : double{OWS_NONE};
        host_.desc.hysteresis_cells = chance(2) ? 1 : OWS_NONE;
        host_.desc.lookahead_s = chance(3) ? double{OWS_NONE} : below(2);
        host_.chunk_bytes = 200;
        host_.content = [this](const Id &id) { return content_of(id); };
        if (chance(2)) host_.use_prepare();
        host_.use_file_reader();
        host_.open(dir_.path("w.ows"));
        host_.add_source("made", cell_sizes_[1]);
    }

    void play() {
        for (int step = 1; step <= 120; ++step) {
            for (unsigned acts = below(3); acts > 0; --acts) act();
            host_.frame(below(4) / 60.0);
            for (unsigned answers = below(12); answers > 0 && !host_.held.empty(); --answers) {
                host_.answer(below(static_cast<unsigned>(host_.held.size())),
                             chance(40) ? OWS_ERROR_UNAVAILABLE : OWS_OK);
            }
            check_always();
            if (step % 40 == 0) check_at_rest();
        }
    }

private:
    struct Player {
        ows_observer handle;
        ows_observer_desc desc;
    };

    unsigned below(unsigned limit) { return static_cast<unsigned>(random_() % limit); }
    bool chance(unsigned one_in) { return below(one_in) == 0; }
    // Quarters are exact, so the model and the library cannot round apart, and borders are hit often.
    double within(int reach) { return (static_cast<int>(below(8U * static_cast<unsigned>(reach))) / 4.0) - reach; }

    void write_pack() {
        Packer packer(dir_.path("w.ows"));
        packer.layer("packed", cell_sizes_[0]).space("cave");
        for (const int space : {0, 1}) {
            for (const Id &id : brute_window({0, 0, 0}, 70, cell_sizes_[0], true, 0, space)) {
                if (!chance(5)) packer.chunk(id, packed_[id] = bytes_for(id, below(200)));
            }
        }
        packer.finish();
    }

    [[nodiscard]] std::optional<std::string> content_of(const Id &id) const {
        if (id.layer == 0) return packed_.contains(id) ? std::optional(packed_.at(id)) : std::nullopt;
        const auto hash = static_cast<unsigned>((id.x * 31) + (id.y * 17) + (version_ * 7) + 10000);
        return hash % 6 == 0 ? std::nullopt : std::optional(bytes_for(id, 20 + (hash % 180), version_));
    }

    ows_observer_desc random_observer() {
        ows_observer_desc desc = Host::observer({within(60), within(60), within(60)}, below(100) / 4.0, below(2));
        desc.required_radius = chance(2) ? 0 : desc.radius / 2;
        desc.priority = static_cast<std::int32_t>(below(3));
        desc.space = chance(4) ? 1 : 0;
        return desc;
    }

    void act() {
        if (players_.empty() || (players_.size() < 4 && chance(10))) {
            const ows_observer_desc desc = random_observer();
            players_.push_back({host_.add(desc), desc});
            return;
        }
        const auto player = players_.begin() + below(static_cast<unsigned>(players_.size()));
        double *at = player->desc.position;
        switch (below(20)) {
        case 0:
            host_.remove(player->handle);
            players_.erase(player);
            break;
        case 1:
            player->desc = random_observer();
            REQUIRE(ows_observer_set(host_.world, player->handle, &player->desc, nullptr) == OWS_OK);
            break;
        case 2:
            for (int axis = 0; axis < 3; ++axis) at[axis] = within(90);
            player->desc.space = below(2);
            host_.teleport(player->handle, {at[0], at[1], at[2]}, player->desc.space);
            break;
        case 3:
            ++version_;
            host_.invalidate({-99, -99, -99, static_cast<int>(below(2)), 0}, {99, 99, 99, 1, 1});
            break;
        default:
            for (int axis = 0; axis < 3; ++axis) at[axis] += within(6);
            host_.move(player->handle, {at[0], at[1], at[2]});
        }
    }

    // The chunks that exist in a player's window, in its required part, or within `margin` cells of it.
    [[nodiscard]] Ids chunks_of(const Player &player, bool required, double margin = 0) const {
        const ows_observer_desc &desc = player.desc;
        const double radius = required && desc.required_radius > 0 ? desc.required_radius : desc.radius;
        Ids ids;
        for (const int layer : {0, 1}) {
            const Point &size = cell_sizes_[static_cast<std::size_t>(layer)];
            ids.merge(brute_window({desc.position[0], desc.position[1], desc.position[2]}, radius + (margin * size[0]),
                                   size, desc.shape == OWS_SHAPE_BOX, layer, static_cast<int>(desc.space)));
        }
        std::erase_if(ids, [this](const Id &id) { return !content_of(id); });
        return ids;
    }

    void check_always() {
        const ows_stats stats = host_.stats();
        std::uint64_t shown_bytes = 0;
        for (const auto &entry : host_.shown) shown_bytes += entry.second.bytes.size();
        REQUIRE(stats.resident_bytes == shown_bytes);
        REQUIRE(shown_bytes + stats.cached_bytes <= stats.used_bytes);
        REQUIRE(stats.peak_bytes <= host_.desc.budget_bytes);
        for (const Player &player : players_) {
            if (host_.info(player.handle).readiness != OWS_READINESS_READY) continue;
            for (const Id &id : chunks_of(player, true)) REQUIRE(host_.shown.contains(id));
        }
    }

    void check_at_rest() {
        host_.answer_all();
        for (int round = 0; round < 3; ++round) {
            host_.frame(11);
            host_.settle();
        }
        Ids wanted, required, kept;
        for (const Player &player : players_) {
            wanted.merge(chunks_of(player, false));
            required.merge(chunks_of(player, true));
            kept.merge(chunks_of(player, false, std::max(host_.desc.hysteresis_cells, 0.0)));
        }
        const Ids resident = host_.resident();
        REQUIRE(std::ranges::includes(kept, resident));
        for (const auto &[id, shown] : host_.shown) {
            REQUIRE_MESSAGE(shown.bytes == content_of(id), id, std::string(host_.info(id).reason));
        }
        // A source's chunk needs room for its largest before it can start.
        for (const Ids *part : {&wanted, &required}) {
            std::uint64_t bytes = host_.chunk_bytes;
            for (const Id &id : *part) bytes += content_of(id)->size();
            if (bytes <= host_.desc.budget_bytes) REQUIRE(std::ranges::includes(resident, *part));
        }
        for (const Player &player : players_) REQUIRE(host_.info(player.handle).readiness != OWS_READINESS_PENDING);
        host_.holds = true;
    }

    std::mt19937 random_;
    std::array<Point, 2> cell_sizes_{};
    std::map<Id, std::string> packed_;
    int version_ = 0;
    std::vector<Player> players_;
    TempDir dir_;
    Host host_;
};

} // namespace

TEST_CASE("under random moves and orders of completion, the delivered set is the window and the budget holds") {
    const char *asked = std::getenv("OWSTREAM_TEST_SEEDS");
    const unsigned seeds = asked != nullptr ? static_cast<unsigned>(std::stoul(asked)) : 40;
    for (unsigned seed = 0; seed < seeds; ++seed) {
        CAPTURE(seed);
        RandomPlay(seed).play();
    }
}
