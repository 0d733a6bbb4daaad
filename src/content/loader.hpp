#pragma once

#include "content/job_maker.hpp"
#include "residency/locating.hpp"

#include <functional>

namespace ows::content {

// Sees to the loads in flight on the update thread: it takes in their results, cancels them, and keeps the budget
// right at each turn.
class Loader {
public:
    Loader(Fetcher &fetcher, const pack::Catalog &catalog, const Origins &origins, save::Journal &journal,
           residency::Residency &residency, residency::Locating &locating, Slots &slots, io::Payloads &payloads,
           PackIo &io, Devices &devices, exec::Executor &executor) noexcept
        : fetcher_(fetcher), schema_(catalog.schema()), origins_(origins), journal_(journal), residency_(residency),
          budget_(residency.budget()), locating_(locating), slots_(slots), payloads_(payloads), io_(io),
          devices_(devices), executor_(executor) {}

    // Carries out Residency's discards.
    void discard() {
        if (!residency_.discards().empty()) discard_all();
    }
    // Takes back what cancelled loads hold, as far as it can. False if none was cancelled since the last call.
    bool sweep();
    [[nodiscard]] bool has_cancellations() const noexcept { return has_cancellations_; }
    // Makes each waiting job as urgent as the most urgent of its chunks is now.
    void promote();
    // Puts the waiting jobs for chunks that this observer requires ahead of the rest.
    void put_first(const interest::Observer &observer);
    // For a world that is given up: generators and requests that are under way should stop.
    void cancel_all() noexcept;
    // Fails a chunk that is in memory or in flight.
    void fail(ChunkId id, residency::Failure failure, std::string message);
    void watch(std::function<void(LoadJob &)> watcher) { watcher_ = std::move(watcher); }

    // ---- For jobs, and their maker.
    void collect(LoadJob &job);
    // Answers cells whose bytes need no read. Returns those that are still to be prepared.
    Mask take_at_hand(BrickId id, const Mask &cells);
    // A cell's job could not be made.
    void refuse(ChunkId id, bool has_reserved);
    // As many as take the host's prepare about half a millisecond.
    [[nodiscard]] std::size_t most_prepared_items() const noexcept;
    [[nodiscard]] const io::Payloads &payloads() const noexcept { return payloads_; }

    // Read between chunks, or for chunks that were cancelled.
    [[nodiscard]] std::uint64_t gap_bytes() const noexcept { return gap_bytes_; }

private:
    // What a load that ends without a result gives back.
    struct Leftover {
        io::Payload *payload;
        std::uint32_t reserved_bytes;
        bool is_shared;
    };

    // True for an asset that needs others.
    [[nodiscard]] bool has_needs(const Key &key) const noexcept {
        return key.layer == asset_layer && !schema_.assets[static_cast<std::size_t>(key.x)].needs.empty();
    }
    void discard_all();
    void unlink(LoadJob &job) noexcept;
    [[nodiscard]] static Leftover take_leftover(const LoadJob &job, Item &item) noexcept;
    void give_back(const Leftover &leftover) noexcept;
    void measure(LoadJob &job);
    [[nodiscard]] bool has_outgrown(const LoadJob &job, const Item &item) const noexcept;
    void report_loaded(LoadJob &job, const Mask &loaded, const Mask &gated);
    void take_result(LoadJob &job, Item &item);
    void take_failure(LoadJob &job, Item &item, ows_status status);
    void keep_generated(ChunkId id, const Key &key);

    Fetcher &fetcher_;
    const pack::Schema &schema_;
    const Origins &origins_;
    save::Journal &journal_;
    residency::Residency &residency_;
    residency::Budget &budget_;
    residency::Locating &locating_;
    Slots &slots_;
    io::Payloads &payloads_;
    PackIo &io_;
    Devices &devices_;
    exec::Executor &executor_;

    std::function<void(LoadJob &)> watcher_;
    std::vector<Leftover> leftovers_;
    interest::Ranks ranks_{};
    io::Payload *empty_ = nullptr; // Shared by the cells that have nothing stored.
    double prepare_s_ = 1;         // For one chunk. It is taken to be slow until it is known.
    std::uint64_t gap_bytes_ = 0;
    bool has_cancellations_ = false;
};

} // namespace ows::content
