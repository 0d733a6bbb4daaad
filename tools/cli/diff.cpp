#include "cli/shared_options.hpp"
#include "common/text.hpp"

#include <fmt/ranges.h>

namespace ows::tools {
namespace {

// What the patch at `path` holds, in words.
std::string describe_patch(const std::string &path) {
    const World patch({.path = path, .may_lack_base = true});
    const ows_pack_info info = patch.packs().front();

    uint64_t chunks = 0, deltas = info.delta_assets;
    uint64_t deletions = uint64_t{info.deleted_assets} + info.deleted_records;
    for (const ows_pack_level &level : std::span(info.levels, info.level_count)) {
        chunks += level.chunks;
        deltas += level.deltas;
        deletions += level.deletions;
    }
    std::vector<std::string> parts{counted(chunks, "chunk")};
    if (info.assets > 0) parts.push_back(counted(info.assets, "asset"));
    if (info.records > 0) parts.push_back(counted(info.records, "record"));
    if (deletions > 0) parts.push_back(counted(deletions, "deletion"));
    return fmt::format("{} in {}{}. It is a patch for {}", fmt::join(parts, ", "), bytes_text(info.file_bytes),
                       deltas > 0 ? ", with " + counted(deltas, "delta") : "", json_string(info.base_name));
}

int run_diff(const Arguments &arguments, Console &console) {
    const HttpOptions http = http_options(arguments);
    const std::string output = arguments.text("--output");
    auto desc = sized<ows_pack_desc>();
    desc.path = output.c_str();
    desc.compression = compression_option(arguments);

    const World old_world({arguments.text("OLD"), arguments.all("--patch"), {}, http});
    const World new_world({arguments.text("NEW"), {}, {}, http});

    Relay relay(console, "Comparing");
    desc.on_progress = Relay::on_progress;
    desc.user = &relay;
    Console::defer_signals();
    ows_error error{};
    const ows_status status = ows_pack_diff(&desc, old_world.get(), new_world.get(), &error);
    relay.rethrow();
    check(status, error);
    if (std::string_view(old_world.name()) != new_world.name())
        console.warn(fmt::format("The patch renames the world from {} to {}, so its saves will not open. To keep them, "
                                 "pack both with the same --name.",
                                 json_string(old_world.name()), json_string(new_world.name())));
    console.line("Wrote {}: {}.", output, describe_patch(output));
    return 0;
}

} // namespace

Command diff_command() {
    Parameter patch = patch_parameter();
    patch.help = "A patch that already lies over OLD. Repeat it for a stack";
    const Parameters own{
        {"OLD", "", "The world that players have: a pack or a folder of slices, or the URL of one",
         Parameter::required},
        {"NEW", "", "The world that they should have", Parameter::required},
        {"-o,--output", "PATCH", "The patch to write (required). An old one stays until the new one is whole",
         Parameter::required},
        patch,
        compression_parameter(),
    };
    return {"diff", "Write the patch that makes one version of a world read as another", own + http_parameters(),
            "  owstream pack chunks/ -o new.ows --base world.ows\n"
            "  owstream diff world.ows new.ows -o update.ows\n"
            "  owstream diff world.ows new.ows --patch fixes.ows -o after-fixes.ows",
            run_diff};
}

} // namespace ows::tools
