// A recording, which is read and then replayed, and played back as a trace. The first byte chooses the options.

#include "fuzz/tools.hpp"
#include "replay/playback.hpp"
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
        tools::World world(options.files);
        const tools::Play play = tools::cast_paths(std::move(paths), "", world, {{}, {}, (bits & 1U) != 0}, feedback);
        options.device = tools::parse_device("nvme");
        options.radius = 3;
        options.route = (bits & 2U) != 0;
        // A few frames: its own, or from the first sample to the last.
        options.last_frame = 8;
        if ((bits & 4U) != 0) options.speed = std::max(1.0, play.placed.duration_s * 60 / 8);
        tools::Replayer(world, play, options).replay(options, feedback);
    });
    unless_refused([&] { static_cast<void>(tools::Playback("recording", feedback).play({}, feedback)); });
}
