#pragma once

#include "features/entities/entities.hpp"
#include "features/live/live_changes.hpp"
#include "features/live/staged_chunks.hpp"
#include "features/states/states.hpp"
#include "world/edits.hpp"

#include <set>

namespace ows::live {

// Makes a running world as a snapshot has it, by one frame of ordinary changes. So the save stays the same file, a
// crash leaves it before or after, and no id comes round again.
//
// A worker compares the save with the snapshot. Play goes on meanwhile, and later rounds look up what it has touched.
// The chunks, assets and layers that the host will need are loaded before anything changes.
class Restore final : public Change {
public:
    struct World {
        world::Chunks &chunks;
        world::Edits &edits;
        save::Journal &journal;
        save::Backend &backend;
        residency::Budget &budget;
        states::States &states;
        assets::Assets *const &assets; // These two may be null.
        entities::Entities *const &entities;
        std::function<std::uint32_t(const std::string &)> add_space;
        StagedChunks::World content;
    };

    Restore(exec::Executor &executor, World world, std::string path)
        : Change(executor), world_(std::move(world)), schema_(world_.content.schema), path_(std::move(path)),
          staged_(world_.content) {}

    [[nodiscard]] bool advance() override;
    [[nodiscard]] bool is_delivered() const override;
    void end() override;
    [[nodiscard]] std::uint64_t bytes() const noexcept override { return bytes_; }

private:
    // What a round has to read.
    struct Errand {
        struct ToStage {
            Key key, in_world;
            std::string space;
        };
        std::vector<Key> chunks; // In the rollback's numbering.
        std::vector<std::uint64_t> entities;
        std::vector<ToStage> to_stage;
    };

    void check_provenance() const;
    [[nodiscard]] std::optional<Key> to_world(const Key &key) const;
    [[nodiscard]] bool is_in_play(const Key &key) const noexcept;
    [[nodiscard]] Errand list_errand();
    void run(const Errand &errand);
    [[nodiscard]] states::States::ByLayer layer_states() const;
    // True once all that the changes will need is usable.
    [[nodiscard]] bool load_needs();
    [[nodiscard]] bool admit();
    void write_chunks();
    void write_entities();
    void write_records();

    const World world_;
    const pack::Schema &schema_;
    const std::string path_;
    std::unique_ptr<save::Rollback> rollback_;
    StagedChunks staged_;
    save::Journal::Watch watch_;
    std::map<std::uint32_t, std::uint64_t> acquired_; // Handles, by asset.
    std::map<Key, io::Payload *> payloads_;           // For the journal, by the world's keys.
    std::vector<Key> written_;
    std::uint64_t bytes_ = 0;
    int rounds_ = 0, refusals_ = 0;
    bool has_prepared_states_ = false;
};

} // namespace ows::live
