#pragma once

#include "save/journal.hpp"

namespace ows::save {

// The changed entities of one frame. Made and freed on the update thread.
class SealedEntities {
public:
    SealedEntities() = default;
    SealedEntities(const SealedEntities &) = delete;
    SealedEntities &operator=(const SealedEntities &) = delete;
    virtual ~SealedEntities() = default;

    // For any thread.
    virtual void describe(Changes &changes, const Numbering::Table &numbering, std::int64_t now_s) const = 0;
    // For the update thread.
    virtual void drop_durable() noexcept = 0;
    virtual void note_durable() const = 0;
};

// All that was unsaved at the end of one frame, on its way into the save or into a snapshot.
class SealedFrame {
public:
    // With a path, it is a snapshot. `entities` may be null. `ticket` is the latest that has been given out.
    SealedFrame(Journal::Sealed sealed, std::unique_ptr<SealedEntities> entities, std::string snapshot_path,
                std::uint64_t ticket) noexcept
        : sealed_(std::move(sealed)), entities_(std::move(entities)), snapshot_path_(std::move(snapshot_path)),
          ticket_(ticket) {}

    // On the update thread, once the commit before it has ended. What that one has saved must not be written again:
    // by now another server may own it.
    void begin_commit(const Journal &journal);
    // Blocks. False if it has done a part, and is to be called again. A snapshot's first part fixes what it copies, and
    // after that commits may go on. For any thread.
    bool write(Backend &backend, const pack::Schema &schema);
    // On the update thread, once a commit has been written.
    void conclude(Journal &journal) const;

    [[nodiscard]] bool is_snapshot() const noexcept { return !snapshot_path_.empty(); }
    [[nodiscard]] std::uint64_t ticket() const noexcept { return ticket_; }
    [[nodiscard]] std::uint64_t revision() const noexcept { return sealed_.revision; }
    [[nodiscard]] bool wants_upkeep() const noexcept { return outcome_.wants_upkeep; }
    // What a snapshot has met, up to a thousand things.
    [[nodiscard]] const std::vector<Damage> &damage() const noexcept { return damage_; }

private:
    [[nodiscard]] Changes describe(Backend &backend, const pack::Schema &schema) const;
    void read_directories_again(Backend &backend) noexcept;

    Journal::Sealed sealed_;
    std::unique_ptr<SealedEntities> entities_;
    std::string snapshot_path_;
    std::uint64_t ticket_;

    Committed outcome_;
    std::vector<SavedBricks::Reread> unused_, reread_;
    std::vector<Damage> damage_;
    std::unique_ptr<Snapshot> snapshot_;
};

} // namespace ows::save
