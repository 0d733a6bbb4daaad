#include "cli/gates.hpp"

#include "common/text.hpp"
#include "common/units.hpp"

namespace ows::tools {

Gates::Gates(const std::vector<std::string> &values, const World &world) {
    for (const std::string &value : values) {
        const size_t equals = value.rfind('=');
        const std::string name = equals == std::string::npos ? "" : value.substr(0, equals);
        const auto most = static_cast<uint64_t>(parse_integer("--max-late", value.substr(equals + 1), 0, INT64_MAX));
        // A layer's own name may hold the sign.
        const bool is_layer =
            std::ranges::any_of(world.layers(), [&](const auto &layer) { return name == layer.name; });
        const size_t at = is_layer ? std::string::npos : name.rfind('@');
        const auto lod = at == std::string::npos
                             ? 0
                             : parse_integer("The level in --max-late", name.substr(at + 1), 0, OWS_MAX_LODS - 1);
        std::optional<uint8_t> layer;
        if (!name.empty() && at != 0)
            layer = at_place("--max-late", [&] { return world.find_layer(name.substr(0, at)); });
        gates_[{layer, static_cast<uint32_t>(lod)}] = {name, most};
    }
}

uint32_t Gates::last_lod() const {
    uint32_t last = 0;
    for (const auto &[what, gate] : gates_) last = std::max(last, what.second);
    return last;
}

std::string Gates::failure(const Replayed &replayed) const {
    std::string text;
    for (const auto &[what, gate] : gates_) {
        const auto &[layer, lod] = what;
        const auto found = layer ? replayed.late_by_layer.find(*layer) : replayed.late_by_layer.end();
        const uint64_t late = !layer                                  ? replayed.late_by_level[lod]
                              : found != replayed.late_by_layer.end() ? found->second[lod]
                                                                      : 0;
        if (late <= gate.most_frames) continue;
        text += fmt::format("{}{}{}, and --max-late allows {}.", text.empty() ? "" : " ", counted(late, "late frame"),
                            gate.name.empty() ? "" : " in " + excerpt(gate.name), gate.most_frames);
    }
    if (!text.empty() || gates_.empty()) return text;
    if (replayed.result.stats.loads == 0) return "No chunk was loaded, so --max-late has checked nothing.";
    for (const auto &[what, gate] : gates_)
        if (what.first && !replayed.loaded_layers[*what.first])
            return fmt::format("No chunk of {} was loaded, so its --max-late has checked nothing.", excerpt(gate.name));
    return text;
}

} // namespace ows::tools
