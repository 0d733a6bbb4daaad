#pragma once

#include "content/origins.hpp"
#include "content/trash.hpp"
#include "pack/read/pack_reader.hpp"
#include "save/rollback.hpp"

#include <map>

namespace ows::live {

// What some chunks will hold once a restore has taken effect, read and prepared ahead, so that the host can have them
// in that same update. Their payloads are not in the budget until they are taken.
class StagedChunks {
public:
    struct World {
        const pack::Schema &schema;
        const content::Origins &origins;
        const pack::CurrentStack &stack;
        io::FileSystem &files;
        io::Payloads &payloads;
        content::Trash &trash;
        decltype(ows_world_desc::prepare) prepare;
        void *user;
    };

    explicit StagedChunks(const World &world) : world_(world), packs_(world.stack, world.files) {}
    StagedChunks(const StagedChunks &) = delete;
    StagedChunks &operator=(const StagedChunks &) = delete;
    ~StagedChunks();

    // For any one thread. Blocks. A chunk that only a source has, or that fails, is left to load in the usual way.
    void stage(const Key &key, const std::string &space, const save::Rollback::Chunk &then);
    // Null if the allocator has no memory.
    [[nodiscard]] io::Payload *payload_of(const save::Rollback::Chunk &then) const;

    // By key. Empty for one that could not be staged, and with no payload for one that will be absent.
    using Versions = std::map<Key, std::optional<content::Version>>;
    [[nodiscard]] Versions &versions() noexcept { return versions_; }

private:
    [[nodiscard]] std::optional<content::LooseChunk> read_unsaved(const Key &key, const std::string &space);

    const World world_;
    pack::PackReader packs_;
    Versions versions_;
};

} // namespace ows::live
