#pragma once

#include "world/chunks.hpp"
#include "world/out_of_memory_latch.hpp"
#include "world/settings.hpp"
#include "world/world_lock.hpp"

#include <bitset>

namespace ows::world {

// The way in for every change that play makes. It checks the change against the locks and the budget, and then tells
// both the journal and the engine.
class Edits {
public:
    Edits(const Settings &settings, const pack::Schema &schema, save::Journal &journal, Chunks &chunks,
          io::Payloads &payloads, residency::Budget &budget, OutOfMemoryLatch &latch) noexcept
        : settings_(settings), schema_(schema), journal_(journal), chunks_(chunks), payloads_(payloads),
          budget_(budget), latch_(latch) {}

    // Accepts all or throws. It appends the library's own records to `writes`.
    void write(std::vector<save::Write> &writes);
    void mark(ChunkId id, const Key &key);
    // A write that has been admitted, and takes over the references. `outcome`, if it is given, is what a load would
    // give after it, with no payload for an absent chunk.
    void write_chunk(const Key &key, save::Action action, io::Payload *payload,
                     const content::Version *outcome = nullptr);

    // ---- For whoever else changes the world.
    // From now on loads leave room for writes. Throws unless changes can be saved.
    void keep_headroom();
    // The same, and throws unless `bytes` more fit in the budget, with `beside_bytes` of bookkeeping.
    void admit(std::uint64_t bytes, std::uint64_t beside_bytes);
    // A server decides what this layer holds.
    void forbid(std::uint8_t layer) noexcept { is_forbidden_.set(layer); }
    [[nodiscard]] bool forbids_any() const noexcept { return is_forbidden_.any(); }
    void check_layer(std::uint8_t layer) const {
        if (is_forbidden_[layer]) refuse_forbidden(layer);
    }
    // The same, and throws if a lock holds the cell.
    void check_editable(const Key &cell) const {
        check_layer(cell.layer);
        if (guard_ != nullptr && !is_under_lock_ && guard_->holds(cell)) refuse_locked(cell);
    }

    // In a world that has zones, throws unless this server holds that of the chunk.
    void check_held(const Key &chunk) const;

    // ---- Locks.
    void set_guard(const EditGuard &guard) noexcept { guard_ = &guard; }
    // Null until the world has regions.
    [[nodiscard]] const EditGuard *guard() const noexcept { return guard_; }
    // While one exists, the edits are a lock's own, which the guard lets pass.
    class UnderLock {
    public:
        explicit UnderLock(Edits &edits) noexcept : edits_(edits) { edits.is_under_lock_ = true; }
        UnderLock(const UnderLock &) = delete;
        UnderLock &operator=(const UnderLock &) = delete;
        ~UnderLock() { edits_.is_under_lock_ = false; }

    private:
        Edits &edits_;
    };

    // ---- For commits.
    // Each with its size when it was marked, as a guess at what the host will write.
    [[nodiscard]] const std::map<Key, std::uint32_t> &marks() const noexcept { return marks_; }
    [[nodiscard]] std::uint64_t marked_bytes() const noexcept { return marked_bytes_; }
    // How often `admit` has thrown for want of room.
    [[nodiscard]] std::uint64_t refusals() const noexcept { return refusals_; }

private:
    [[noreturn]] void refuse_locked(const Key &cell) const;
    [[noreturn]] void refuse_forbidden(std::uint8_t layer) const;
    void check_and_admit(std::span<const save::Write> writes);
    [[nodiscard]] io::Payload *copy_of(const save::Write &write);

    const Settings &settings_;
    const pack::Schema &schema_;
    save::Journal &journal_;
    Chunks &chunks_;
    io::Payloads &payloads_;
    residency::Budget &budget_;
    OutOfMemoryLatch &latch_;
    const EditGuard *guard_ = nullptr;
    bool is_under_lock_ = false;
    std::bitset<256> is_forbidden_;
    std::map<Key, std::uint32_t> marks_;
    std::uint64_t marked_bytes_ = 0;
    std::uint64_t refusals_ = 0;
    std::vector<io::Payload *> copies_;
    std::vector<save::SavedRecords::Bytes> record_copies_;
};

} // namespace ows::world
