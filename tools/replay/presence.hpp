#pragma once

#include "common/world.hpp"
#include "replay/key_map.hpp"

namespace ows::tools {

// Tells which chunks a world has, by asking for just those. It reads apart from the streamed world, whose reads and
// caches must not see this.
class Presence {
public:
    // A `save` that exists may have made and deleted chunks.
    Presence(const World &catalogue, const WorldFiles &files, const std::string &save);

    [[nodiscard]] bool has(const ows_key &key);

private:
    const World &catalogue_;
    std::optional<WorldFiles> saved_files_;
    std::optional<World> saved_;
    KeyMap<bool> known_;
};

} // namespace ows::tools
