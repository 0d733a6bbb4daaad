// A recording, which is read and then replayed. The first byte chooses the options.

#include "fuzz/tools.hpp"
#include "replay/replay.hpp"

void ows::fuzz::run(std::string_view input) {
    const auto bits = take<std::uint8_t>(input);
    write_file("recording", "# owstream recording " + std::string(input));
    Impatience feedback;
    unless_refused([&] {
        std::vector<tools::Path> paths{tools::read_path("recording", {}, feedback)};
        if (paths[0].tracks.size() > 8) return;
        write_file("world.ows", sample_world());
        tools::ReplayOptions options;
        options.files.path = "world.ows";
        const tools::World world(options.files);
        const tools::PlacedTracks placed =
            tools::place_paths(std::move(paths), world, {{}, {}, (bits & 1U) != 0}, feedback);
        options.device = tools::parse_device("nvme");
        options.radius = options.required_radius = 3;
        options.route = (bits & 2U) != 0;
        // A few frames, from the first sample to the last.
        options.speed = std::max(1.0, placed.duration_s * options.fps / 8);
        tools::replay({world, feedback}, placed, options, {}, feedback);
    });
}
