#pragma once

#include "runtime/save_edits.hpp"

namespace ows::runtime {

// All that was unsaved at the end of one frame, on its way into the save or into a snapshot.
// It repeats what earlier ones still in flight hold, so it is whole even if they fail.
class SealedFrame final : public StrandTask {
public:
    // With a path, it is a snapshot. `ticket` is the latest that has been given out.
    SealedFrame(Parts &parts, SaveEdits &edits, std::string snapshot_path, std::uint64_t ticket);
    ~SealedFrame() override;

    bool run(Job &job) override;

    [[nodiscard]] bool is_snapshot() const noexcept { return !snapshot_path_.empty(); }
    [[nodiscard]] std::uint64_t ticket() const noexcept { return ticket_; }
    [[nodiscard]] std::uint64_t revision() const noexcept { return revision_; }
    // Once it has run.
    [[nodiscard]] const save::SaveChanges &changes() const noexcept { return changes_; }

private:
    struct Chunk {
        Key key;
        SaveEdits::Unsaved unsaved;
        bool needs_base;
    };

    void describe();

    Parts &parts_;
    SaveBackend &backend_;
    std::string snapshot_path_;
    std::uint64_t ticket_, revision_, next_row_id_;
    std::shared_ptr<const SaveNumbering> numbering_;
    std::vector<Chunk> chunks_;
    std::vector<std::pair<std::string, SaveEdits::Bytes>> records_;
    std::unique_ptr<RowBatch> rows_;

    save::SaveChanges changes_;
    std::vector<std::byte> row_bytes_;
    std::unique_ptr<save::SaveFile::Snapshot> snapshot_;
};

// Reads a saved chunk into `payload`, with the world's numbers for its assets. For any thread.
void read_saved_chunk(SaveBackend &backend, const pack::Schema &schema, const Key &saved_key, Payload &payload);
// Reads the parts whose ids and sizes a StoredCell has been given. For any thread.
void read_saved_rows(SaveBackend &backend, const Key &saved_key, const StoredCell &stored);

// A payload with room for a cell's chunk and rows, and the rows' ids and sizes in place. Rows that are kept in memory
// are left out. It takes `budgeted` of the budget, by default its size. Null when the allocator has no memory.
Payload *make_stored_cell(Parts &parts, const SaveEdits &edits, const Key &cell, const pack::Location &where,
                          std::optional<std::uint32_t> budgeted = {});
// The most that such a payload takes.
std::uint64_t stored_cell_bytes(const SaveEdits &edits, const Key &cell, const pack::Location &where) noexcept;

// The task that finishes the load of a job's one item from the save.
std::unique_ptr<StrandTask> make_saved_read(Parts &parts, SaveEdits &edits, const Key &key);

} // namespace ows::runtime
