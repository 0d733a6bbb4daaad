#pragma once

#include "io/payload.hpp"
#include "save/backend.hpp"
#include "save/saved_index.hpp"

#include <set>

namespace ows::save {

using Action = SaveChanges::Action;

// One of the host's writes, checked.
struct Write {
    Action action = Action::put;
    std::string record; // Empty for a chunk.
    Key key{};
    std::span<const std::byte> bytes;
    std::vector<std::uint32_t> assets;
};

// What play has changed: the save's index, and over it the writes that are not durable yet.
//
// Each change has a revision, and a commit says which revision it covers. A dirty flag would be cleared by a commit
// that was sealed before the last edit.
class Journal {
public:
    using Bytes = std::shared_ptr<const std::vector<std::byte>>;

    struct Unsaved {
        Action action = Action::put;
        io::Payload *payload = nullptr; // A reference.
        std::uint64_t revision = 0;
    };

    // The newest state of a chunk, if play has changed it.
    struct Found {
        bool deleted = false;
        std::uint32_t size = 0; // With its asset numbers.
        std::uint16_t asset_count = 0;
        io::Payload *payload = nullptr; // Null if it must be read from the save.
    };

    Journal(Backend &backend, const pack::Schema &schema, io::Payloads &payloads, residency::Budget &budget)
        : backend_(backend), schema_(schema), payloads_(payloads), budget_(budget) {}

    // Opens the save, if either path is given. Returns the saved chunks under which the packs have changed, which it
    // may wait `network_s` to find out. Blocks.
    std::vector<Key> open(const std::string &save, const std::string &snapshot, double network_s);
    // True if changes outlast the world.
    [[nodiscard]] bool is_durable() const noexcept { return is_durable_; }

    // ---- Changes.
    // Takes over the reference to `payload`.
    void write_chunk(const Key &key, Action action, io::Payload *payload);
    // The same for a generated chunk, or with null its absence, which is no change of the host's.
    void keep(const Key &key, io::Payload *payload);
    // Throws if the records would grow past their limit.
    void check_records(std::span<const Write> writes) const;
    // Null deletes it.
    void write_record(const std::string &name, Bytes bytes) { set_record(name, std::move(bytes), note_change()); }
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
    [[nodiscard]] std::optional<Found> find(const Key &key) const noexcept;
    // Null for none.
    [[nodiscard]] Bytes record(std::string_view name) const;
    [[nodiscard]] const std::map<std::string, Bytes, std::less<>> &records() const noexcept { return records_; }
    [[nodiscard]] SavedIndex &index() noexcept { return index_; }
    [[nodiscard]] const SavedIndex &index() const noexcept { return index_; }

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
    // True if the next commit of this chunk should note what the packs hold under it.
    [[nodiscard]] bool needs_base(const Key &key) const {
        return index_.chunk(key) == nullptr || stale_bases_.contains(key);
    }
    void committed(const SaveChanges &changes, std::uint64_t revision);

    // What it holds beside the budget.
    [[nodiscard]] std::size_t bytes() const noexcept;

private:
    std::vector<Key> check_bases(const SaveIndex &saved);
    void set_record(const std::string &name, Bytes bytes, std::uint64_t revision);
    void forget_unsaved(const Key &key);
    [[nodiscard]] Key brick_of(const Key &key) const noexcept;

    Backend &backend_;
    const pack::Schema &schema_;
    io::Payloads &payloads_;
    residency::Budget &budget_;
    SavedIndex index_;
    FlatMap<Key, Unsaved, KeyHash> unsaved_;
    FlatMap<Key, std::uint32_t, KeyHash> unsaved_bricks_;
    std::map<std::string, Bytes, std::less<>> records_;
    std::map<std::string, std::uint64_t> unsaved_records_; // Their revisions.
    std::uint64_t record_bytes_ = 0;
    std::set<Key> stale_bases_; // The save's base is of other content, or is about to be removed with its chunk.
    std::uint64_t revision_ = 0, durable_revision_ = 0;
    std::uint64_t next_row_id_ = 1;
    bool frame_is_open_ = false;
    bool is_durable_ = false;
};

// A record's own copy of some bytes.
[[nodiscard]] inline Journal::Bytes shared_copy(std::span<const std::byte> bytes) {
    return std::make_shared<const std::vector<std::byte>>(bytes.begin(), bytes.end());
}

} // namespace ows::save
