#pragma once

#include "features/assets/assets.hpp"
#include "features/live/live_changes.hpp"
#include "features/live/played_entities.hpp"
#include "io/world_files.hpp"
#include "pack/read/next_stack.hpp"
#include "world/chunks.hpp"

#include <map>

namespace ows::live {

// Lays a pack over a running world, or puts a rewritten one in the place of the old.
//
// Workers open it, and compare it with the old packs in the bricks that are in play. Then the world takes the new
// packs, and loads the cells that differ in the usual way, while the host keeps what it has. When all have loaded, they
// are revealed together.
class Mount final : public Change {
public:
    struct World {
        world::Chunks &chunks;
        assets::Assets &assets;
        const content::Origins &origins;
        const pack::Catalog &catalog;
        io::WorldFiles &files;
        const std::vector<std::string> &pack_paths;
        save::Journal &journal;
        save::Backend &backend;
        world::Notices &notices;
        std::function<void(pack::NextStack &, const std::string &path)> adopt;
    };

    Mount(exec::Executor &executor, World world, std::string path)
        : Change(executor), world_(std::move(world)), path_(std::move(path)) {}

    [[nodiscard]] bool advance() override;
    [[nodiscard]] bool is_delivered() const override;
    void end() override { played_.end(); }
    [[nodiscard]] bool can_be_cancelled() const noexcept override { return !has_adopted_; }

private:
    struct Compared {
        Mask cells; // Those whose content was asked about.
        pack::NextStack::Difference difference{};
    };

    [[nodiscard]] bool open();
    void find_over_changed(const save::Numbering &numbering);
    // False if there was nothing to compare.
    [[nodiscard]] bool compare_more();
    void adopt();
    void adopt_brick(BrickId id);
    // The same for the entities that play has changed meanwhile.
    [[nodiscard]] bool compare_played();
    [[nodiscard]] bool has_loaded(const Key &brick, const Mask &cells) const;

    const World world_;
    const std::string path_;
    std::unique_ptr<pack::NextStack> next_;
    std::map<Key, Compared> compared_; // By brick.
    std::vector<Key> over_changed_;
    PlayedEntities played_{world_.journal, world_.origins};
    int rounds_ = 0, played_rounds_ = 0;
    bool has_adopted_ = false;
    std::vector<std::pair<Key, Mask>> withheld_; // By brick.
};

} // namespace ows::live
