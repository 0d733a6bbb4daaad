#include "world/filler.hpp"

namespace ows::world {
namespace {

// What the chunks of one round may take outside the budget.
constexpr std::uint64_t most_round_bytes = 4U << 20U;

// Shared with the jobs, which outlive a call that fails.
struct Round {
    std::map<Key, std::shared_ptr<const content::LooseChunk>> made;
    std::optional<Error> failure;
    std::size_t jobs = 0;
};

} // namespace

class Filler::GenerateJob final : public exec::Job {
public:
    GenerateJob(content::Generator &generator, const Key &key, const std::string &space,
                std::shared_ptr<Round> round) noexcept
        : generator_(generator), key_(key), space_(space), round_(std::move(round)) {
        lane = exec::Lane::generators;
        urgency = least_urgent;
    }

    bool run(exec::Executor &executor, bool) override {
        const platform::Zone zone = executor.zone("owstream generate");
        const std::atomic<bool> is_cancelled = false;
        made_ = generator_.make(key_, {space_, is_cancelled});
        return true;
    }
    void finish() override {
        --round_->jobs;
        if (made_ != nullptr) round_->made[key_] = made_;
        if (status != OWS_OK) round_->failure = Error(status, failure.empty() ? "The generator failed." : failure);
    }

private:
    content::Generator &generator_;
    Key key_;
    const std::string &space_;
    std::shared_ptr<Round> round_;
    std::shared_ptr<const content::LooseChunk> made_;
};

void Filler::run(Driver &driver, const Key &min, const Key &max, const save::OnProgress &on_progress) {
    const BrickShape shape(schema_.layers[min.layer].cell_size);
    const CellBox box{{min.x, min.y, min.z}, {max.x, max.y, max.z}};
    double total = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) total *= static_cast<double>(box.max[axis] - box.min[axis] + 1);
    require(total <= 1e12, "A box to generate has at most a million million cells.");
    const std::size_t round_cells = std::max<std::size_t>(most_round_bytes / std::max(most_chunk_bytes_, 1U), 2);
    edits_.keep_headroom();

    driver.block("ows_generator_fill", [&](const Driver::Blocking &blocking) {
        std::uint64_t done = 0;
        const Key first = shape.brick_of(min);
        const auto fill_brick = [&](std::int64_t x, std::int64_t y, std::int64_t z) {
            const Key brick{static_cast<std::int32_t>(x),
                            static_cast<std::int32_t>(y),
                            static_cast<std::int32_t>(z),
                            min.space,
                            min.layer,
                            min.lod};
            for (Mask rest = mask_of(box, brick, shape); rest.any();) {
                std::size_t count = 0;
                const Mask cells = rest.where([&](std::uint32_t) { return count++ < round_cells; });
                fill(blocking, brick, cells);
                rest -= cells;
                on_progress(done += std::min(count, round_cells), static_cast<std::uint64_t>(total));
            }
        };
        for (std::int64_t z = first.z; z <= max.z; z += shape.mask(2) + 1) {
            for (std::int64_t y = first.y; y <= max.y; y += shape.mask(1) + 1) {
                for (std::int64_t x = first.x; x <= max.x; x += shape.mask(0) + 1) fill_brick(x, y, z);
            }
        }
        blocking.commit();
    });
}

void Filler::fill(const Driver::Blocking &blocking, const Key &brick_key, const Mask &cells) {
    const BrickShape shape(schema_.layers[brick_key.layer].cell_size);
    const auto round = std::make_shared<Round>();
    whole_.gaps(brick_key, cells).for_each([&](std::uint32_t slot) {
        auto *job = executor_.make<GenerateJob>(0, *origins_.generator(), shape.cell_at(brick_key, slot),
                                                schema_.spaces[brick_key.space].name, round);
        if (job == nullptr) throw Error(OWS_ERROR_NO_MEMORY, "The allocator has no memory for generating.");
        executor_.add(*job, true);
        ++round->jobs;
    });
    blocking.wait_until([&] { return round->jobs == 0; });
    // Wherever this waits, the host may write a chunk: from another thread, or for a mark.
    Mask gaps = whole_.gaps(brick_key, cells);
    for (const auto &[key, chunk] : round->made) {
        if (!budget_.fits_write(chunk->bytes.size()) || budget_.unsaved() + chunk->bytes.size() > budget_.headroom()) {
            blocking.commit();
            gaps = whole_.gaps(brick_key, cells);
        }
        if (gaps.has(shape.slot_of(key))) keep(key, *chunk);
    }
    if (round->failure) throw Error(*round->failure);
    if (budget_.unsaved() + journal_.unsaved_overhead_bytes() > budget_.headroom() / 2) blocking.commit();
}

void Filler::keep(const Key &key, const content::LooseChunk &chunk) {
    edits_.check_held(key);
    edits_.admit(chunk.bytes.size(), 0);
    io::Payload *payload = chunk.absent ? nullptr : payloads_.make(static_cast<std::uint32_t>(chunk.bytes.size()));
    if (payload == nullptr && !chunk.absent)
        throw Error(OWS_ERROR_NO_MEMORY, "The allocator has no memory for a chunk.");
    if (payload != nullptr) {
        payload->asset_count = chunk.asset_count;
        std::ranges::copy(chunk.bytes, payload->bytes().begin());
    }
    latch_.guard([&] { journal_.keep(key, payload); });
}

} // namespace ows::world
