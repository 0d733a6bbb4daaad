#pragma once

#include "runtime/parts.hpp"
#include "runtime/save_backend.hpp"
#include "runtime/saved_index.hpp"

#include <map>
#include <set>

namespace ows::runtime {

// One of the host's writes, checked.
struct Write {
    save::SaveChanges::Action action = save::SaveChanges::Action::put;
    std::string record; // Empty for a chunk.
    Key key{};
    std::span<const std::byte> bytes;
    std::vector<std::uint32_t> assets;
};

// What play has changed: the save's index, and over it the writes that are not durable yet.
//
// Each change has a revision, and a commit says which revision it covers. A dirty flag would be cleared by a commit
// that was sealed before the last edit.
class SaveEdits {
public:
    using Action = save::SaveChanges::Action;
    using Bytes = std::shared_ptr<const std::vector<std::byte>>;

    struct Unsaved {
        Action action = Action::put;
        Payload *payload = nullptr; // A reference.
        std::uint64_t revision = 0;
    };
    // The newest state of a chunk, if play has changed it.
    struct Found {
        bool deleted = false;
        std::uint32_t size = 0; // With its asset numbers.
        std::uint16_t asset_count = 0;
        Payload *payload = nullptr; // Null if it must be read from the save.
    };

    explicit SaveEdits(Parts &parts) : parts_(parts), backend_(parts.settings.packs, *parts.files) {}
    SaveEdits(const SaveEdits &) = delete;
    SaveEdits &operator=(const SaveEdits &) = delete;
    ~SaveEdits();

    // Opens the save, if the world has one. Blocks.
    void open();

    // ---- The host's calls.
    void write(std::span<const Write> writes);
    // Null for none.
    [[nodiscard]] Bytes record(std::string_view name) const;
    [[nodiscard]] const std::map<std::string, Bytes, std::less<>> &records() const noexcept { return records_; }
    void mark(core::ChunkId id, const Key &key);

    // ---- For whoever else changes the world.
    // From now on loads leave room for writes. Throws unless changes can be saved.
    void keep_headroom();
    // The same, and throws unless `bytes` more fit in the budget.
    void admit(std::uint64_t bytes);
    // How often that has thrown for want of budget.
    [[nodiscard]] std::uint64_t refusals() const noexcept { return refusals_; }
    // Saves a generated chunk, or with null its absence, and tells nobody. Takes over the reference.
    void keep(const Key &key, Payload *payload) {
        const bool was_open = frame_is_open_;
        set_unsaved(key, payload != nullptr ? Action::put : Action::tombstone, payload);
        frame_is_open_ = was_open;
    }
    // In a world with no save this is no change of its own, and only goes along with the next one, or a snapshot.
    void note_own_record(const std::string &name, std::span<const std::byte> bytes);
    // Returns the revision of a change that is about to be made.
    std::uint64_t note_change() noexcept {
        frame_is_open_ = true;
        return ++revision_;
    }
    [[nodiscard]] std::uint64_t take_row_ids(std::uint64_t count) noexcept {
        return std::exchange(next_row_id_, next_row_id_ + count);
    }

    // ---- For loads.
    [[nodiscard]] bool touches(const Key &brick) const noexcept {
        return unsaved_bricks_.find(brick) != nullptr || index_.touches(brick);
    }
    [[nodiscard]] bool has_chunks() const noexcept { return unsaved_.size() > 0 || index_.has_chunks(); }
    [[nodiscard]] std::optional<Found> find(const Key &key) const noexcept;
    [[nodiscard]] SavedIndex &index() noexcept { return index_; }
    [[nodiscard]] const SavedIndex &index() const noexcept { return index_; }
    [[nodiscard]] SaveBackend &backend() noexcept { return backend_; }

    // ---- For commits.
    void end_frame() noexcept { frame_is_open_ = false; }
    // True if the host has changed something since the last frame ended.
    [[nodiscard]] bool frame_is_open() const noexcept { return frame_is_open_; }
    [[nodiscard]] std::uint64_t revision() const noexcept { return revision_; }
    [[nodiscard]] std::uint64_t durable_revision() const noexcept { return durable_revision_; }
    [[nodiscard]] std::uint64_t next_row_id() const noexcept { return next_row_id_; }
    [[nodiscard]] const FlatMap<Key, Unsaved, KeyHash> &unsaved() const noexcept { return unsaved_; }
    [[nodiscard]] const std::map<std::string, std::uint64_t> &unsaved_records() const noexcept {
        return unsaved_records_;
    }
    // Each with its size when it was marked, as a guess at what the host will write.
    [[nodiscard]] const std::map<Key, std::uint32_t> &marks() const noexcept { return marks_; }
    [[nodiscard]] std::uint64_t marked_bytes() const noexcept { return marked_bytes_; }
    // True if the next commit of this chunk should note what the packs hold under it.
    [[nodiscard]] bool needs_base(const Key &key) const {
        return index_.chunk(key) == nullptr || stale_bases_.contains(key);
    }
    void committed(const save::SaveChanges &changes, std::uint64_t revision);

private:
    void check_bases(const save::SaveIndex &saved);
    void check_records(std::span<const Write> writes) const;
    [[nodiscard]] Payload *copy_of(const Write &write);
    void write_chunk(const Write &write, Payload *payload);
    void write_record(const std::string &name, Bytes bytes, std::uint64_t revision);
    void set_unsaved(const Key &key, Action action, Payload *payload);
    void forget_unsaved(const Key &key);
    [[nodiscard]] Key brick_of(const Key &key) const noexcept;

    Parts &parts_;
    SaveBackend backend_;
    SavedIndex index_;
    FlatMap<Key, Unsaved, KeyHash> unsaved_;
    FlatMap<Key, std::uint32_t, KeyHash> unsaved_bricks_;
    std::map<std::string, Bytes, std::less<>> records_;
    std::map<std::string, std::uint64_t> unsaved_records_; // Their revisions.
    std::uint64_t record_bytes_ = 0;
    std::map<Key, std::uint32_t> marks_;
    std::uint64_t marked_bytes_ = 0;
    std::uint64_t refusals_ = 0;
    std::set<Key> stale_bases_; // The save's base is of other content, or is about to be removed with its chunk.
    std::vector<Payload *> copies_;
    std::vector<Bytes> record_copies_;
    std::uint64_t revision_ = 0, durable_revision_ = 0;
    std::uint64_t next_row_id_ = 1;
    bool frame_is_open_ = false;
};

} // namespace ows::runtime
