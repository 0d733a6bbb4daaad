#pragma once

#include "replay/replay.hpp"

namespace ows::tools {

// What `--max-late` allows.
class Gates {
public:
    // Each value is N, LAYER=N, LAYER@LEVEL=N or @LEVEL=N. Of two for the same frames, the later counts.
    Gates(const std::vector<std::string> &values, const World &world);

    [[nodiscard]] uint32_t last_lod() const;
    // Why the replay fails. Empty if it passes.
    [[nodiscard]] std::string failure(const Replayed &replayed) const;

private:
    struct Gate {
        std::string name; // As it was typed, without the number.
        uint64_t most_frames = 0;
    };

    std::map<std::pair<std::optional<uint8_t>, uint32_t>, Gate> gates_; // By layer and level.
};

} // namespace ows::tools
