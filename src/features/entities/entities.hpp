#pragma once

#include "features/entities/by_id_editor.hpp"
#include "features/entities/queries.hpp"
#include "features/entities/replicas.hpp"

namespace ows::entities {

// The entities of a world: owns their parts, and passes the engine's hooks on to them.
//
// Each entity has one owner at every moment: its record if it has one, else its row in the save, else the chunk that
// holds it. A cell that loads passes over whatever has a better owner, so nothing can be doubled; and a record goes
// only when it is saved and no cell that was read before that can still be shown, so nothing can be lost.
class Entities final : public world::Feature, public content::RowKeeper {
public:
    Entities(const pack::Schema &schema, const content::Origins &origins, world::Chunks &chunks, world::Edits &edits,
             save::Journal &journal, io::Payloads &payloads, residency::Budget &budget, world::OutOfMemoryLatch &latch,
             world::Notices &notices, assets::Assets *assets);

    // Gives the engine the rules of a layer of entities.
    void adopt_layer(std::uint32_t number) noexcept;
    void use(assets::Assets &assets) noexcept { assets_ = &assets; }

    [[nodiscard]] const Table &table() const noexcept { return table_; }
    [[nodiscard]] Records &records() noexcept { return records_; }
    [[nodiscard]] Appearances &appearances() noexcept { return appearances_; }
    [[nodiscard]] Cells &cells() noexcept { return cells_; }
    [[nodiscard]] ForeignEntities &foreign() noexcept { return foreign_; }
    [[nodiscard]] Editor &editor() noexcept { return editor_; }
    [[nodiscard]] ByIdEditor &by_id() noexcept { return by_id_; }
    [[nodiscard]] Queries &queries() noexcept { return queries_; }
    [[nodiscard]] Replicas &replicas() noexcept { return replicas_; }

    // ---- Feature.
    void begin_update(double /*played_s*/) override { records_.begin_update(); }
    bool catch_up() override { return needs_.catch_up(); }
    bool do_chore() override { return records_.release_some() || cells_.revive_some(); }
    [[nodiscard]] bool has_work() override { return needs_.has_work(); }
    void on_transition(world::Transition &transition, ows_event &event) override;
    void on_usable(ChunkId id) override;
    void on_mount(std::span<const pack::AssetChange> assets) override;
    [[nodiscard]] bool has_event() override { return appearances_.has_news() || remote_changes_.has_event(); }
    [[nodiscard]] bool is_mid_swap() override { return appearances_.is_mid_swap(); }
    bool next_event(ows_event &event) override {
        return appearances_.next_event(event) || remote_changes_.next_event(event);
    }
    void expire() override { appearances_.expire(); }
    [[nodiscard]] bool holds_up_readiness() const noexcept override {
        return appearances_.has_news() || cells_.is_reviving();
    }
    void revise_shutdown_events(std::deque<ows_event> &events) override;
    [[nodiscard]] world::MemoryUse memory() const noexcept override;
    void add_statistics(ows_stats &stats) const noexcept override {
        stats.unsaved_entities = records_.unsaved().count();
    }

    // ---- RowKeeper.
    [[nodiscard]] CellBox covered_cells(const Key &grid) const override { return map_.box_of(grid); }
    void list_needs(const Key &cell, const content::StoredCell &stored, std::vector<std::uint32_t> &assets) override {
        cells_.list_needs(cell, stored, assets);
    }
    void catch_up_positions(double now_s) override { records_.unsaved().catch_up_positions(now_s); }
    std::unique_ptr<save::SealedEntities> seal() override { return records_.seal(); }
    bool tidy() override { return records_.tidy(); }
    [[nodiscard]] bool is_concluding() const noexcept override { return records_.unsaved().is_concluding(); }
    [[nodiscard]] residency::Weight held_until_saved() const noexcept override { return records_.held_until_saved(); }
    void list_takeovers(save::Takeovers &takeovers) const override { records_.unsaved().list_takeovers(takeovers); }
    void list_cells(std::vector<Key> &cells) const override { queries_.list_cells(cells); }

private:
    const content::Origins &origins_;
    world::Chunks &chunks_;
    const save::Journal &journal_;
    assets::Assets *assets_; // Null in a world that has none.
    Map map_;
    Table table_;
    Records records_;
    CellNeeds needs_;
    Appearances appearances_;
    RemoteChanges remote_changes_;
    Cells cells_;
    ForeignEntities foreign_;
    Editor editor_;
    ByIdEditor by_id_;
    Queries queries_;
    Replicas replicas_;
};

} // namespace ows::entities
