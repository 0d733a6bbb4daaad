#pragma once

#include "io/payload.hpp"
#include "save/backend.hpp"
#include "save/numbering.hpp"
#include "save/regrid.hpp"
#include "save/saved_bricks.hpp"
#include "save/saved_records.hpp"
#include "save/spawned_ids.hpp"
#include "save/stale_entities.hpp"

namespace ows::save {

// One of the host's writes, checked.
struct Write {
    Action action = Action::put;
    std::string record; // Empty for a chunk.
    Key key{};
    std::span<const std::byte> bytes;
    std::vector<std::uint32_t> assets;
};

// What the update thread knows of the save, and over that the writes that are not durable yet.
//
// Each change has a revision, and a commit says which revision it covers. A dirty flag would be cleared by a commit
// that was sealed before the last edit.
class Journal {
public:
    struct Unsaved {
        Key key{};
        io::Payload *payload = nullptr; // A reference.
        Action action = Action::put;
        bool renews_base = false; // The save's base is of other content, or goes with a chunk that is being removed.
        std::uint32_t batch = 0;
    };
    // What opening has found for the host to hear of.
    struct News {
        OverChanged over_changed; // In the world's numbering.
        std::vector<Damage> damage;
    };
    // All that a commit takes along.
    struct Sealed {
        std::uint64_t revision = 0, next_id = 0;
        std::shared_ptr<const Numbering::Table> numbering;
        ChangeLog<Unsaved>::Sealed chunks;
        ChangeLog<SavedRecords::Change>::Sealed records;
        std::array<std::uint32_t, 256> generator_versions{};
        std::optional<std::uint64_t> stack;
        std::shared_ptr<const OverChanged> over_changed;
        EntityBases entity_bases;
    };

    Journal(Backend &backend, const pack::Schema &schema, io::Payloads &payloads, residency::Budget &budget)
        : backend_(backend), schema_(schema), payloads_(payloads), budget_(budget) {}

    // Opens the save, if either path is given. It may wait `network_s` for the packs. Blocks.
    News open(OpenOptions options, bool salvages, double network_s);
    // For a layer that is about to be added, while no job runs. If the save has it as a layer of entities with other
    // cells, this moves them into the new ones, and blocks.
    void regrid_for(const pack::LayerInfo &layer);
    // True if changes outlast the world.
    [[nodiscard]] bool is_durable() const noexcept { return is_durable_; }
    [[nodiscard]] const std::string &path() const noexcept { return backend_.path(); }
    [[nodiscard]] std::string damage_text(const Damage &damage) const {
        return save::damage_text(damage, numbering_.table()->names, path());
    }

    // ---- Changes.
    // Takes over the reference to `payload`.
    void write_chunk(const Key &key, Action action, io::Payload *payload);
    // The same for a generated chunk, or with null its absence, which is no change of the host's.
    void keep(const Key &key, io::Payload *payload);
    // Throws if the records would grow past their limit.
    void check_records(std::span<const Write> writes) const;
    // Null deletes it.
    void write_record(const std::string &name, SavedRecords::Bytes bytes);
    // In a world with no save this is no change of its own, and only goes along with the next one, or a snapshot.
    void note_own_record(const std::string &name, std::span<const std::byte> bytes);
    void set_generator_version(std::uint32_t layer, std::uint32_t version) noexcept { versions_[layer] = version; }
    // For a change that is about to be made. The second is for one that is not the host's, or not of this frame.
    void note_change() noexcept {
        frame_is_open_ = true;
        ++revision_;
    }
    void note_own_change() noexcept { ++revision_; }
    [[nodiscard]] SpawnedIds &ids() noexcept { return ids_; }
    // Gives a number to each name of the schema that has none. Throws if a layer disagrees with the save's.
    void number_names();

    // ---- Zones.
    void set_ownership(Ownership &ownership) noexcept { ownership_ = &ownership; }
    // Null in a world without zones, which may change everything.
    [[nodiscard]] Ownership *ownership() const noexcept { return ownership_; }
    [[nodiscard]] bool owns(const Key &cell) const noexcept { return ownership_ == nullptr || ownership_->owns(cell); }
    [[nodiscard]] SavedRecords &records() noexcept { return records_; }

    // The world has other packs now, which have changed under these saved chunks.
    void note_other_packs(std::span<const Key> over_changed);

    [[nodiscard]] StaleEntities &stale_entities() noexcept { return stale_entities_; }

    // While one is set, it gathers what commits make durable, which the unsaved changes then no longer show.
    struct Watch {
        std::set<Key> chunks;
        std::set<std::uint64_t> entities;
    };
    void set_watch(Watch *watch) noexcept { watch_ = watch; }
    [[nodiscard]] Watch *watch() const noexcept { return watch_; }

    // ---- For loads.
    // The newest change to a chunk, or null if the save has that.
    [[nodiscard]] const Unsaved *find(const Key &key) const noexcept;
    [[nodiscard]] bool has_unsaved_in(const Key &brick) const noexcept {
        return unsaved_bricks_.find(brick) != nullptr;
    }
    // False if no commit has put anything in this layer.
    [[nodiscard]] bool may_hold(std::uint8_t layer) const noexcept {
        return layer != asset_layer && used_layers_[numbering_.table()->layers[layer]];
    }
    // True if the save has entities that chunks may have too.
    [[nodiscard]] bool has_overrides() const noexcept { return has_overrides_; }
    [[nodiscard]] std::uint32_t generator_version(std::uint8_t layer) const noexcept { return versions_[layer]; }
    [[nodiscard]] const SavedRecords &records() const noexcept { return records_; }
    [[nodiscard]] SavedBricks &saved_bricks() noexcept { return saved_bricks_; }
    [[nodiscard]] const SavedBricks &saved_bricks() const noexcept { return saved_bricks_; }
    [[nodiscard]] Numbering &numbering() noexcept { return numbering_; }
    [[nodiscard]] const Numbering &numbering() const noexcept { return numbering_; }
    // Appends the bricks that have unsaved chunks.
    void list_unsaved(std::vector<Key> &bricks) const;
    // Calls visit(key) for each of those chunks.
    template <class Visit>
    void for_each_unsaved(Visit &&visit) const {
        unsaved_.for_each([&](const Key &key, const Unsaved *) { visit(key); });
    }

    // ---- For commits.
    void end_frame() noexcept { frame_is_open_ = false; }
    // True if the host has changed something since the last frame ended.
    [[nodiscard]] bool frame_is_open() const noexcept { return frame_is_open_; }
    [[nodiscard]] std::uint64_t revision() const noexcept { return revision_; }
    [[nodiscard]] std::uint64_t durable_revision() const noexcept { return durable_revision_; }
    [[nodiscard]] Sealed seal();
    // `reread` are the directories that have been read again since the commit.
    void committed(const Sealed &sealed, const Committed &outcome, std::span<const SavedBricks::Reread> reread);
    // Lets go of a little of what commits are done with. False if there was nothing.
    bool tidy();
    [[nodiscard]] bool is_concluding() const noexcept { return log_.is_concluding(); }

    // What it holds beside the budget, and the part of that which a commit would free.
    [[nodiscard]] std::size_t bytes() const noexcept;
    [[nodiscard]] std::size_t unsaved_overhead_bytes() const noexcept { return entry_bytes * log_.size(); }

private:
    // A change, with what a commit makes of it; or a node of a set.
    static constexpr std::size_t entry_bytes = 160;

    void take_outline(const Outline &outline) noexcept;
    void run(const Regrid &regrid, double network_s, const OnProgress &on_progress);
    [[nodiscard]] OverChanged find_over_changed(Reader &reader, double network_s);
    [[nodiscard]] std::vector<Key> check_bases(Reader &reader, const platform::Deadline &deadline);
    [[nodiscard]] EntityOrigins check_entity_bases(Reader &reader, const platform::Deadline &deadline);
    void uncount(const Unsaved &change) noexcept;
    [[nodiscard]] Key brick_of(const Key &key) const noexcept;

    Backend &backend_;
    const pack::Schema &schema_;
    io::Payloads &payloads_;
    residency::Budget &budget_;
    Numbering numbering_;
    SavedBricks saved_bricks_;
    SavedRecords records_;
    ChangeLog<Unsaved> log_;
    FlatMap<Key, Unsaved *, KeyHash> unsaved_;
    FlatMap<Key, std::uint32_t, KeyHash> unsaved_bricks_;
    std::array<std::uint32_t, 256> versions_{};
    std::bitset<256> used_layers_;
    std::set<Key> stale_bases_;
    StaleEntities stale_entities_;
    Watch *watch_ = nullptr;
    // The result of checking the bases, which goes along with the first commit.
    std::optional<std::uint64_t> checked_stack_;
    std::shared_ptr<const OverChanged> over_changed_;
    std::uint64_t revision_ = 0, durable_revision_ = 0;
    SpawnedIds ids_;
    Ownership *ownership_ = nullptr;
    bool frame_is_open_ = false, is_durable_ = false, has_overrides_ = false;
    bool is_only_read_ = false; // The store cannot be written.
};

} // namespace ows::save
