#pragma once

#include "content/base_reads.hpp"
#include "content/trash.hpp"
#include "exec/flow.hpp"

namespace ows::content {

// One chunk of a job.
struct Item {
    pack::Location where;
    Version version;
    const char *damage = nullptr;
    std::uint32_t reserved_bytes = 0; // What it holds of the budget.
    std::uint32_t size = 0;           // Of its payload, once it is done.
    ows_status status = OWS_OK;       // A mismatch: another server has changed the chunk since it was located.
    std::uint8_t slot = 0;
    bool has_assets = false;
    std::atomic<bool> is_cancelled = false;

    [[nodiscard]] bool cancelled() const noexcept { return is_cancelled.load(std::memory_order_relaxed); }
};

class Fetcher;
class Loader;

// Some chunks of one brick on their way into memory: at most one read, and all that follows from it. A delta has
// a job to itself, which reads its bases first.
class LoadJob final : public exec::Job {
public:
    enum class Origin : std::uint8_t {
        pack,
        source,
        generator,
        save,
        memory // Its payload is shared, and needs only to be prepared.
    };
    enum class Stage : std::uint8_t { fetch, read_save, check };

    // Its items lie behind it, and then the chain of a delta.
    LoadJob(Loader &loader, Fetcher &fetcher, std::size_t item_count) noexcept;
    ~LoadJob() override;

    bool run(exec::Executor &executor, bool may_block) override;
    void take_answer(ows_status result, const void *data, std::uint64_t size) noexcept override;
    void finish() override;

    [[nodiscard]] std::span<Item> items() noexcept { return {reinterpret_cast<Item *>(this + 1), item_count_}; }
    [[nodiscard]] Key key_of(const Item &item) const noexcept { return shape.cell_at(brick_key, item.slot); }
    [[nodiscard]] bool is_cancelled() noexcept { return std::ranges::all_of(items(), &Item::cancelled); }

    Key brick_key{};
    BrickShape shape;
    Origin origin = Origin::pack;
    Stage stage = Stage::fetch;
    PackRead read; // For a source, only what it counts as.
    BaseReads bases;
    std::optional<Key> saved_key;       // The brick's in the save, if that may have a part of these chunks.
    const std::string *space = nullptr; // Its name, for a generator.
    double prepare_s = 0;
    double making_s = 0; // What its generator or its source took. Until a source answers, when it was asked.

    // For the update thread alone.
    BrickId brick = no_id;
    Mask cells; // Those that are not cancelled.
    LoadJob *next_in_brick = nullptr;
    residency::Device device = residency::Device::packs;
    exec::Flow::Load load;

private:
    Loader &loader_;
    Fetcher &fetcher_;
    std::size_t item_count_;
};

} // namespace ows::content
