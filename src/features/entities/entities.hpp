#pragma once

#include "base/change_list.hpp"
#include "features/assets/assets.hpp"
#include "features/entities/unsaved_entities.hpp"
#include "features/entities/withdrawals.hpp"
#include "features/shows/shows.hpp"
#include "format/entity_levels.hpp"
#include "world/edits.hpp"

namespace ows::entities {

// What the host gives for a spawn or an edit.
struct Given {
    View view;
    std::uint16_t space = 0;
    std::uint8_t layer = 0;
    std::optional<Key> last_cell{}; // The one that it stays with if it is off the map. Default: the nearest.
};

// The host's changes by id. Only a put reads all of the entity.
struct ById {
    std::span<const std::uint32_t> kinds;
    std::span<const Given> entities;
};

// The entities of a world.
//
// Each has one owner at every moment: its record if it has one, else its row in the save, else the chunk that holds it.
// A cell that loads passes over whatever has a better owner, so nothing can be doubled; and a record goes only when it
// is saved and no cell that was read before that can still be shown, so nothing can be lost.
class Entities final : public world::Feature, public content::RowKeeper {
public:
    Entities(const pack::Schema &schema, const content::Origins &origins, world::Chunks &chunks, world::Edits &edits,
             save::Journal &journal, io::Payloads &payloads, residency::Budget &budget, world::OutOfMemoryLatch &latch,
             world::Notices &notices, assets::Assets *assets)
        : schema_(schema), origins_(origins), chunks_(chunks), edits_(edits), journal_(journal), payloads_(payloads),
          budget_(budget), latch_(latch), notices_(notices), assets_(assets), looks_(schema) {}

    // Gives the engine the rules of a layer of entities.
    void adopt_layer(std::uint32_t number) noexcept;
    // From now on, in the layers that it has enabled, only the cells that it shows have active entities.
    void follow(const shows::Shows &shows) noexcept { shows_ = &shows; }
    void use(assets::Assets &assets) noexcept { assets_ = &assets; }
    void reconsider_cell(const Key &cell, bool is_swap);
    void name_all_assets() noexcept { looks_.name_all_assets(); }
    void set_position_interval(std::uint8_t layer, double interval_s) {
        unsaved_.set_position_interval(layer, interval_s);
    }

    // ---- The host's changes, in edits.cpp. Each throws before it changes anything, or stops the world.
    void spawn(std::span<const Given> entities, std::uint64_t *ids);
    void edit(std::span<const Given> entities);
    void move(std::span<const std::uint64_t> ids, const double *positions);
    void destroy(std::span<const std::uint64_t> ids);

    // All of these at once. `with` makes other changes that take `other_bytes`, or throws, which stops these too.
    struct Batch {
        std::span<const Given> entities; // Those to edit, and then those to spawn.
        std::size_t edit_count = 0;
        std::span<const std::uint64_t> destroyed;
    };
    void apply(const Batch &batch, std::uint64_t other_bytes, const std::function<void()> &with);

    // ---- Its changes to those that may not be loaded, in by_id.cpp.
    void apply(const ById &writes);
    // `read` gives the cell with its generated chunk, and is called unless it is resident and sound.
    void revert_cell(const Key &cell, const std::function<content::StoredCell()> &read);

    // ---- Changes that the host has not made itself, and must hear of, in replacing.cpp.
    // As `apply`, but it passes over what would change nothing, and all its events come in this update.
    void replace(const ById &writes);
    void list_unsaved(std::set<std::uint64_t> &ids) const;
    // Adds the assets that these entities would need in a resident cell, if they were reverted.
    void list_assets_to_revert(const std::set<std::uint64_t> &ids, std::set<std::uint32_t> &assets);
    void on_mount(std::span<const pack::AssetChange> assets) override;

    // ---- Its questions, in queries.cpp.
    [[nodiscard]] std::optional<ows_entity> find(std::uint64_t id) const;
    std::uint32_t list(std::uint64_t &cursor, std::span<ows_entity> entities) const;
    // A damaged one throws, or with `salvages` is left out with a notice.
    std::span<const ows_entity> read(const Key &cell, const content::StoredCell &stored, bool salvages);
    // `read` gives the cell and the row of one that is not in memory, and `read_cell` that cell if the row is
    // data-only.
    using Row = std::pair<Key, format::ByteView>;
    [[nodiscard]] std::optional<ows_entity> locate(std::uint64_t id, const std::function<std::optional<Row>()> &read,
                                                   const std::function<content::StoredCell(const Key &)> &read_cell);
    void list_cells(std::vector<Key> &cells) const override;
    // These two go by the records, whether or not the host has seen them appear.
    [[nodiscard]] std::optional<Key> cell_of(std::uint64_t id) const noexcept;
    void for_each_in(const Key &cell, const std::function<void(const ows_entity &)> &visit) const;

    // ---- For an index of where the active ones are.
    [[nodiscard]] const Table &table() const noexcept { return table_; }
    [[nodiscard]] ChangeList &changes() noexcept { return changes_; }

    // ---- Cells coming and going, in residency.cpp.
    [[nodiscard]] CellBox covered_cells(const Key &grid) const override { return map_of(grid); }
    void list_needs(const Key &cell, const content::StoredCell &stored, std::vector<std::uint32_t> &assets) override;
    void begin_update(double played_s) override;
    bool catch_up() override;
    bool do_chore() override;
    [[nodiscard]] bool has_work() override { return !stale_needs_.empty(); }
    void on_transition(world::Transition &transition, ows_event &event) override;
    void on_usable(ChunkId id) override;
    [[nodiscard]] bool has_event() override { return has_news(); }
    [[nodiscard]] bool is_mid_swap() override { return is_swapping_ && has_event(); }
    bool next_event(ows_event &event) override;
    void expire() override;
    [[nodiscard]] bool holds_up_readiness() const noexcept override {
        return has_news() || !reverted_.empty() || !reviving_.empty();
    }
    void revise_shutdown_events(std::deque<ows_event> &events) override;
    [[nodiscard]] world::MemoryUse memory() const noexcept override;

    void add_statistics(ows_stats &stats) const noexcept override;

    // ---- Saving.
    void catch_up_positions(double now_s) override { unsaved_.catch_up_positions(now_s); }
    std::unique_ptr<save::SealedEntities> seal() override;
    bool tidy() override;
    void list_takeovers(save::Takeovers &takeovers) const override { unsaved_.list_takeovers(takeovers); }
    [[nodiscard]] bool is_concluding() const noexcept override { return unsaved_.is_concluding(); }
    [[nodiscard]] residency::Weight held_until_saved() const noexcept override;

private:
    using What = UnsavedEntities::What;
    // An entity of a stored cell, with the slot of its record if it has been reverted.
    using VisitOwned = std::function<void(const View &, Slot reverted, bool is_row)>;

    [[nodiscard]] Vec3 cell_size_of(const Key &cell) const noexcept {
        return scaled(cell_sizes_[cell.layer], 1U << cell.lod);
    }
    // The space, layer and level of the cells that an entity of this size belongs in.
    [[nodiscard]] Key grid_for(std::uint16_t space, std::uint8_t layer, const std::array<float, 6> &bounds,
                               float distance) const noexcept {
        return {0,     0,     0,
                space, layer, is_by_bounds_[layer] ? level_for(bounds, distance, cell_sizes_[layer]) : std::uint8_t{0}};
    }
    // The cells that entities may be in.
    [[nodiscard]] CellBox map_of(const Key &grid) const;
    // The cell at a position, or the nearest one on the map; `on_map` tells which.
    [[nodiscard]] Key cell_at(Key grid, const Vec3 &position, bool &on_map) const;

    [[nodiscard]] Slot slot_to_change(std::uint64_t id, Slot guess = no_slot) const;
    void copy_data(std::span<const Given> entities, std::uint64_t other_bytes = 0);
    void drop_copies() noexcept;
    void take_copy(Record &record, const View &view, io::Payload *copy);
    // These cannot be refused. `copies` are those of the entities, and `ids` may be null.
    void spawn_copied(std::span<const Given> entities, std::span<io::Payload *const> copies, std::uint64_t *ids);
    void edit_copied(std::span<const Given> entities);
    void apply_copied(const ById &writes);
    void move_checked(const double *positions);
    void destroy_checked(std::span<const std::uint64_t> ids);
    void describe(Record &record, const View &view, io::Payload *payload, const std::byte *data);
    void place(Slot slot, std::uint16_t space, const Vec3 &position);
    void move_to(Slot slot, const Key &cell);
    void note_change(Slot slot, What what);
    void part_from_cell(Record &record);
    void count_as_unsaved(Record &record, bool counts) noexcept;

    void put(const Given &entity, io::Payload *copy);
    void put_data(const View &view, io::Payload *copy);
    void put_data_unseen(const Given &entity, io::Payload *copy);
    void erase(std::uint64_t id, bool reverts);
    bool revive_some();

    // Visits the entities that a stored cell still owns. True if it has others too.
    bool for_each_owned(const Key &cell, const content::StoredCell &stored, const VisitOwned &visit);
    // Those that are damaged, and that no record has taken the place of.
    [[nodiscard]] std::vector<save::Damage> damage_in(const Key &cell, const content::StoredCell &stored) const;
    [[nodiscard]] content::StoredCell shown_cell(const Key &cell) const noexcept {
        const Home &home = *table_.home(cell);
        return {*chunks_.slots().shown(home.shown).payload, home.where};
    }
    void activate(const Key &cell, io::Payload &payload, const View &view, Slot reverted, bool is_row);
    void shown(ChunkId id, const Key &cell, io::Payload &payload);
    void hidden(const Key &cell);
    void changed(ChunkId id, const Key &cell, io::Payload &payload);
    [[nodiscard]] bool is_same(const Record &record, const View &view) const noexcept;
    [[nodiscard]] bool is_left_behind(const Record &record, const Key &cell) const noexcept;
    void withdraw(Slot slot);
    void supersede(Slot slot);
    void asset_shown();
    [[nodiscard]] bool has_queued() const noexcept { return next_queued_ < queued_.size(); }
    [[nodiscard]] bool has_news() const noexcept { return has_queued() || !withdrawals_.empty(); }
    [[nodiscard]] bool has_assets(const Record &record) const noexcept;
    [[nodiscard]] bool is_open(const Key &cell) const noexcept;
    [[nodiscard]] bool should_show(const Record &record) const noexcept;
    void reconsider(Slot slot);
    [[nodiscard]] bool fill_batch(std::vector<ows_entity> &batch);
    void note_needs(const Key &cell);
    void weigh_cells();
    void keep_for_now(Slot slot);
    void release_if_done(Slot slot);
    void retire(Record &record);
    [[nodiscard]] ows_entity to_host(const Record &record) const noexcept;
    [[nodiscard]] ows_entity to_host(const Key &cell, const View &view);
    [[nodiscard]] View view_of_row(std::uint64_t id, format::ByteView row);

    const pack::Schema &schema_;
    const content::Origins &origins_;
    world::Chunks &chunks_;
    world::Edits &edits_;
    save::Journal &journal_;
    io::Payloads &payloads_;
    residency::Budget &budget_;
    world::OutOfMemoryLatch &latch_;
    world::Notices &notices_;
    assets::Assets *assets_; // Null in a world that has none.
    const shows::Shows *shows_ = nullptr;
    std::array<Vec3, 256> cell_sizes_{};
    std::bitset<256> is_by_bounds_;
    Looks looks_;
    Table table_;
    StaleCells stale_{origins_, chunks_, table_};
    UnsavedEntities unsaved_{table_, stale_, journal_, payloads_};
    ChangeList changes_; // Records that have been changed, or have appeared or disappeared.

    Withdrawals withdrawals_;

    std::vector<Slot> queued_;
    std::size_t next_queued_ = 0;
    bool is_swapping_ = false;         // Those that are queued go in this update.
    std::vector<Slot> without_assets_; // May be stale, like `kept_`.
    Ring<Slot> kept_;          // Saved and inactive, and not let go of yet, as when a load under way has left them out.
    std::size_t kept_due_ = 0; // Those at its front, which this update is to look at.
    std::set<std::uint32_t> awaited_assets_; // By those without.
    std::vector<Slot> leaving_;
    std::vector<Slot> reverted_, reviving_; // Those that are yet to disappear, and those that are being looked for.
    std::vector<Key> cells_to_search_;
    std::vector<Key> stale_needs_;
    bool weights_are_stale_ = false;
    bool pins_a_cell_ = false; // An unsaved record has had no room for a copy of its bytes.

    // What the host may still be pointing at.
    std::vector<std::vector<ows_entity>> batches_;
    std::size_t batches_out_ = 0;
    std::vector<io::Payload *> retired_;
    std::vector<ows_entity> read_, last_;

    std::vector<Slot> moved_; // By the last move. The next one mostly names the same, which saves looking them up.
    std::vector<Slot> slots_;
    std::vector<io::Payload *> copies_;
    std::vector<std::string_view> names_;
    std::vector<std::uint32_t> numbers_;
};

} // namespace ows::entities
