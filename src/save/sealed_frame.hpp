#pragma once

#include "save/journal.hpp"
#include "save/row_batch.hpp"

namespace ows::save {

// All that was unsaved at the end of one frame, on its way into the save or into a snapshot.
// It repeats what earlier ones still in flight hold, so it is whole even if they fail.
class SealedFrame {
public:
    // With a path, it is a snapshot. `rows` may be null. `ticket` is the latest that has been given out.
    SealedFrame(const Journal &journal, std::unique_ptr<RowBatch> rows, io::Payloads &payloads,
                std::string snapshot_path, std::uint64_t ticket);
    SealedFrame(const SealedFrame &) = delete;
    SealedFrame &operator=(const SealedFrame &) = delete;
    ~SealedFrame();

    // Blocks. False if it has done a part, and is to be called again. For any thread.
    bool write(Backend &backend, const pack::Schema &schema);

    [[nodiscard]] bool is_snapshot() const noexcept { return !snapshot_path_.empty(); }
    [[nodiscard]] std::uint64_t ticket() const noexcept { return ticket_; }
    [[nodiscard]] std::uint64_t revision() const noexcept { return revision_; }
    // Once it has been written.
    [[nodiscard]] const SaveChanges &changes() const noexcept { return changes_; }

private:
    struct Chunk {
        Key key;
        Journal::Unsaved unsaved;
        bool needs_base;
    };

    void describe(Backend &backend, const pack::Schema &schema);

    io::Payloads &payloads_;
    std::string snapshot_path_;
    std::uint64_t ticket_, revision_, next_row_id_;
    std::shared_ptr<const SaveNumbering> numbering_;
    std::vector<Chunk> chunks_;
    std::vector<std::pair<std::string, Journal::Bytes>> records_;
    std::unique_ptr<RowBatch> rows_;

    SaveChanges changes_;
    std::vector<std::byte> row_bytes_;
    std::unique_ptr<SaveFile::Snapshot> snapshot_;
};

} // namespace ows::save
