// An observer walks east over an endless generated land, while plants grow round it. Run it again to go on.

#include "picture.hpp"
#include "plants.hpp"

#include <charconv>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <map>
#include <span>
#include <stdexcept>

namespace living {
namespace {

using Options = std::map<std::string_view, std::uint32_t>;

// What the save keeps beside the plants.
struct Story {
    std::uint64_t season = 0;
    std::int64_t x = side / 2;
};

class Game {
public:
    Game(const char *save, const Options &options) : reach_(static_cast<std::int32_t>(options.at("--reach"))) {
        ows_world_desc desc{};
        desc.struct_size = sizeof desc;
        desc.save = save;
        desc.seed = options.at("--seed");
        desc.on_event = [](void *, ows_world *, const ows_event *) {};
        // Then what grows depends only on where the observer is, and not on how quick the machine is.
        desc.hysteresis_cells = desc.hysteresis_s = OWS_NONE;
        check(ows_world_open(&desc, &world_, &error_));
        check(add_land(world_, land_, options.at("--threads"), &error_));

        const void *saved = nullptr;
        std::uint64_t size = 0;
        if (ows_record_read(world_, "story", &saved, &size, nullptr) == OWS_OK && size == sizeof story_)
            std::memcpy(&story_, saved, size);
        ows_observer_desc view{};
        view.struct_size = sizeof view;
        view.radius = (reach_ + 0.5) * side;
        view.shape = OWS_SHAPE_BOX;
        check(ows_observer_add(world_, &view, &walker_, &error_));
        go_to(story_.x);
    }

    // The plants and the story change in one frame, so a crash cannot part them.
    void pass_a_season() {
        check(grow(world_, land_, story_.season++, &error_));
        ++story_.x;
        const ows_write write{OWS_WRITE_RECORD, 0, {}, "story", &story_, sizeof story_, nullptr, {}};
        check(ows_world_write(world_, &write, 1, &error_));
        go_to(story_.x);
    }

    void leave_and_come_back() {
        go_to(story_.x + 1000000);
        go_to(story_.x);
    }

    void report(const char *when) {
        const ows_tile_box box = plants_box(land_, area().cell_x, area().cell_y, reach_ * side);
        std::vector<std::int32_t> ids(std::size_t{box.size[0]} * box.size[1]);
        check(ows_tile_copy(world_, &box, OWS_PLANE_ID, 0, ids.data(), &error_));
        std::uint32_t count = 0;
        std::uint32_t digest = 0;
        for (const std::int32_t id : ids) {
            count += id >= 0 ? 1 : 0;
            digest = (digest * 31) + static_cast<std::uint32_t>(id);
        }
        std::printf("%-10s season %" PRIu64 ", %" PRIu32 " plants, digest %08" PRIx32 "\n", when, story_.season, count,
                    digest);
    }

    void finish(const std::string &picture) {
        const bool written = write_picture(world_, land_, area(), picture);
        check(ows_world_close(world_, 30, &error_));
        if (!written) throw std::runtime_error("The picture could not be written to " + picture + ".");
    }

private:
    [[nodiscard]] Area area() const { return {static_cast<std::int32_t>(story_.x / side), 0, reach_}; }

    void go_to(std::int64_t x) {
        check(ows_observer_move(world_, walker_, static_cast<double>(x), 0.5 * side, 0, &error_));
        check(ows_world_update(world_, static_cast<double>(story_.season), &error_));
        check(ows_observer_wait(world_, walker_, 600, &error_));
    }

    void check(ows_status status) {
        if (status == OWS_OK) return;
        // The generators use this object, so the world must not outlive it.
        ows_world_close(world_, 30, nullptr);
        throw std::runtime_error(error_.message);
    }

    std::int32_t reach_;
    ows_world *world_ = nullptr;
    ows_observer walker_ = 0;
    Land land_;
    Story story_;
    ows_error error_{};
};

bool read_options(std::span<char *> words, Options &options) {
    for (; words.size() >= 2 && options.contains(words[0]); words = words.subspan(2)) {
        const char *end = words[1] + std::strlen(words[1]);
        const auto [stop, failure] = std::from_chars(words[1], end, options[words[0]]);
        if (stop != end || failure != std::errc()) return false;
    }
    return words.empty() && options["--reach"] <= 64;
}

int play(std::span<char *> words) {
    Options options{{"--seed", 0}, {"--seasons", 60}, {"--reach", 8}, {"--threads", 0}};
    if (words.size() < 3 || !read_options(words.subspan(3), options)) {
        std::fputs("usage: living-world SAVE PICTURE.bmp [--seed N] [--seasons N] [--reach CHUNKS] [--threads N]\n",
                   stderr);
        return 2;
    }
    Game game(words[1], options);
    game.report("Arrived:");
    for (std::uint32_t season = 0; season < options["--seasons"]; ++season) game.pass_a_season();
    game.report("Walked:");
    game.leave_and_come_back();
    game.report("Came back:");
    game.finish(words[2]);
    return 0;
}

} // namespace
} // namespace living

int main(int argc, char **argv) {
    try {
        return living::play({argv, static_cast<std::size_t>(argc)});
    } catch (const std::exception &failure) {
        std::fprintf(stderr, "living-world: %s\n", failure.what());
        return 1;
    }
}
