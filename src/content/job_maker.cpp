#include "content/job_maker.hpp"

#include "content/loader.hpp"
#include "grid/hilbert.hpp"
#include "pack/read/record_reader.hpp"

namespace ows::content {
namespace {

// Jobs stay small enough to share out between workers and to come back within a frame.
constexpr std::uint64_t most_decoded_bytes = 1U << 20U;
// A byte of the save takes longer to read.
constexpr std::uint64_t most_saved_bytes = 256U << 10U;
// Seeks keep a hard disk's limit so low that no two assets would be merged, though its user waits for them all.
constexpr std::uint64_t least_merged_asset_bytes = 256U << 10U;

} // namespace

bool JobMaker::make_jobs(std::vector<residency::Batch> &starts) {
    has_answered_ = false;
    loader_.discard();
    // Batches of one brick lie side by side in the pack, whatever their urgency.
    std::ranges::sort(starts, {}, &residency::Batch::brick);
    Mask cells;
    for (auto batch = starts.begin(); batch != starts.end(); ++batch) {
        batch->cells.for_each([&](std::uint32_t slot) { urgencies_[slot] = batch->urgency; });
        cells |= batch->cells;
        if (batch + 1 == starts.end() || batch[1].brick != batch->brick)
            make_for_brick(batch->brick, residency::hand_over(residency_, batch->brick, std::exchange(cells, {})));
    }
    starts.clear();

    // Workers take them in order of urgency, so that tells how much is ahead of each.
    std::ranges::sort(made_, {}, [](const auto &entry) { return entry.first; });
    for (const auto &[order, job] : made_) {
        const bool is_required = need_of(job->urgency) == Need::required;
        job->load = devices_[job->device].begin(job->load.bytes, is_required);
        executor_.add(*job, is_required);
    }
    made_.clear();
    return has_answered_;
}

void JobMaker::make_for_brick(BrickId id, const Mask &cells) {
    if (cells.none()) return;
    const residency::BrickState &state = residency_[id];
    const BrickSlots &slots = *slots_.find(id);
    Mask to_prepare = cells & state.loaded;
    const Mask sourced = (cells - state.loaded) & state.rare().sourced;
    const Mask saved = (cells - state.loaded - sourced) & state.rare().saved;
    Mask packed = cells - state.loaded - sourced - saved;
    const bool has_rows = origins_.has_rows(slots.key);
    const bool has_unsaved = journal_.has_unsaved_in(slots.key);
    sourced.for_each([&](std::uint32_t slot) { make_sourced(id, slot); });
    Mask at_hand, from_save;
    saved.for_each([&](std::uint32_t slot) {
        const save::Journal::Unsaved *unsaved =
            has_unsaved ? journal_.find(slots.shape.cell_at(slots.key, slot)) : nullptr;
        io::Payload *newest = unsaved != nullptr ? unsaved->payload : nullptr;
        if (!has_rows) return (newest != nullptr ? at_hand : from_save).add(slot);
        const pack::Location &where = slots.locations[slot];
        if (newest != nullptr && where.stored_bytes == 0 && !where.deleted) return make_kept(id, slot, *newest);
        (where.stored_bytes == 0 && journal_.may_hold(slots.key.layer) ? from_save : packed).add(slot);
    });
    make_saved(id, from_save);
    if (has_rows) {
        // A cell with nothing stored loads all the same, so that rows can move into it.
        packed.for_each([&](std::uint32_t slot) { at_hand.set(slot, slots.locations[slot].stored_bytes == 0); });
        packed -= at_hand;
    }
    make_reads(id, packed);
    if (at_hand.any()) to_prepare |= loader_.take_at_hand(id, at_hand);
    has_answered_ = has_answered_ || at_hand.any();
    make_prepares(id, to_prepare);
}

// A pack holds a brick's chunks in Hilbert order, so the cells are put in that order by their ranks, with no sorting.
// Assets lie where they are first needed.
void JobMaker::make_reads(BrickId id, Mask cells) {
    const BrickSlots &slots = *slots_.find(id);
    const std::span<const std::uint8_t> slot_at = slots_in_order(slots.shape);
    const std::span<const std::uint8_t> rank_of = ranks_in_order(slots.shape);
    std::array<std::uint8_t, brick_cells> ordered;
    while (cells.any()) {
        const std::uint8_t place = slots.locations[cells.first()].pack;
        Mask ranks;
        cells = cells.where([&](std::uint32_t slot) {
            const pack::Location &where = slots.locations[slot];
            if (where.pack != place) return true;
            where.is_delta() ? make_delta_read(id, slot) : ranks.add(rank_of[slot]);
            return false;
        });
        std::size_t count = 0;
        ranks.for_each([&](std::uint32_t rank) { ordered[count++] = slot_at[rank]; });
        const std::span<std::uint8_t> in_order = std::span(ordered).first(count);
        if (slots.key.layer == asset_layer)
            std::ranges::sort(in_order, {}, [&](std::uint8_t slot) { return slots.locations[slot].offset; });
        if (count > 0) make_merged_reads(id, in_order);
    }
}

void JobMaker::make_merged_reads(BrickId id, std::span<const std::uint8_t> cells) {
    const BrickSlots &slots = *slots_.find(id);
    const std::uint8_t place = slots.locations[cells[0]].pack;
    const pack::Pack &pack = catalog_.pack(place);
    const std::size_t most_items = fetcher_.prepares(slots.key) ? loader_.most_prepared_items() : brick_cells;
    const std::uint64_t most_gap = devices_.merged_gap_bytes(place);
    std::uint64_t most_bytes = devices_.merged_read_bytes(place);
    if (slots.key.layer == asset_layer && most_bytes > 0) most_bytes = std::max(most_bytes, least_merged_asset_bytes);
    const auto slice_of = [&](std::uint32_t slot) { return pack.slice_of(slots.shape.cell_at(slots.key, slot)); };
    while (!cells.empty()) {
        const pack::Location &first = slots.locations[cells[0]];
        std::uint64_t end = first.offset + first.stored_bytes, decoded = first.raw_bytes;
        std::size_t count = 1;
        for (; count < std::min(cells.size(), most_items); ++count) {
            const pack::Location &where = slots.locations[cells[count]];
            decoded += where.raw_bytes;
            const bool joins = where.offset >= end && where.offset - end <= most_gap &&
                               where.offset + where.stored_bytes <= first.offset + most_bytes &&
                               decoded <= most_decoded_bytes &&
                               (!pack.sliced() || slice_of(cells[count]) == slice_of(cells[0]));
            if (!joins) break;
            end = where.offset + where.stored_bytes;
        }
        make_read(id, std::exchange(cells, cells.subspan(count)).first(count));
    }
}

void JobMaker::make_delta_read(BrickId id, std::uint32_t slot) {
    const pack::DeltaBases &bases = slots_.find(id)->bases;
    std::size_t length = 1;
    bases.for_each_under(slot, [&](const pack::Location &) { ++length; });
    LoadJob *job =
        make(id, LoadJob::Origin::pack, std::array{static_cast<std::uint8_t>(slot)}, length * sizeof(pack::Location));
    if (job == nullptr) return;
    Item &item = job->items()[0];
    const std::span chain(reinterpret_cast<pack::Location *>(&item + 1), length);
    std::construct_at(&chain[--length], item.where);
    bases.for_each_under(slot, [&](const pack::Location &base) { std::construct_at(&chain[--length], base); });
    place(*job, item, item);
    job->bases.begin(job->read.pack, chain);
    if (chain[0].stored_bytes == 0 || chain[0].is_delta()) {
        item.status = OWS_ERROR_CORRUPT;
        item.damage = pack::missing_base_cause;
        job->stage = LoadJob::Stage::check;
        return;
    }
    job->bases.aim(job->key_of(item), job->read);
    job->lane = io_.lane_of(chain[0].pack);
}

void JobMaker::make_read(BrickId id, std::span<const std::uint8_t> run) {
    LoadJob *job = make(id, LoadJob::Origin::pack, run);
    if (job == nullptr) return;
    place(*job, job->items().front(), job->items().back());
    // Gaps are read and held like the rest.
    job->load.bytes = std::max(job->load.bytes, job->read.size);
}

void JobMaker::place(LoadJob &job, const Item &first, const Item &last) const {
    job.lane = io_.lane_of(first.where.pack);
    job.read.pack = catalog_.share(first.where.pack);
    job.read.slice = catalog_.pack(first.where.pack).slice_of(job.key_of(first));
    job.read.offset = first.where.offset;
    job.read.size = last.where.offset + last.where.stored_bytes - first.where.offset;
}

void JobMaker::make_prepares(BrickId id, const Mask &cells) {
    std::array<std::uint8_t, brick_cells> all;
    const std::size_t count = cells.list(all);
    for (std::span<const std::uint8_t> rest = std::span(all).first(count); !rest.empty();) {
        const std::size_t length = std::min(rest.size(), loader_.most_prepared_items());
        if (LoadJob *job = make(id, LoadJob::Origin::memory, std::exchange(rest, rest.subspan(length)).first(length))) {
            job->lane = exec::Lane::prepare;
            job->device = residency::Device::memory;
            job->stage = LoadJob::Stage::check;
            job->load.bytes = length * residency::request_transfer;
            for (Item &item : job->items())
                item.version.payload = io::Payloads::share(slots_.newest(chunk_id(id, item.slot)));
        }
    }
}

void JobMaker::make_sourced(BrickId id, std::uint32_t slot) {
    const Key &key = slots_.find(id)->key;
    const bool is_generated = origins_.maker_of(key.layer) != nullptr;
    LoadJob *job = make(id, is_generated ? LoadJob::Origin::generator : LoadJob::Origin::source,
                        std::array{static_cast<std::uint8_t>(slot)});
    if (job == nullptr) return;
    job->device = residency_.layer(key.layer).source_device;
    job->lane = is_generated ? exec::Lane::generators : exec::source_lane(key.layer);
    job->read.size = job->items()[0].reserved_bytes;
    job->space = &catalog_.schema().spaces[key.space].name;
}

void JobMaker::make_saved(BrickId id, const Mask &cells) {
    if (cells.none()) return;
    const std::size_t most_items =
        fetcher_.prepares(slots_.find(id)->key) ? loader_.most_prepared_items() : brick_cells;
    std::array<std::uint8_t, brick_cells> all;
    const std::size_t count = cells.list(all);
    for (std::size_t first = 0, last = 0; first < count; first = last) {
        for (std::uint64_t bytes = 0; last < count && last - first < most_items && bytes < most_saved_bytes; ++last)
            bytes += (*residency_[id].cells)[all[last]].size;
        if (LoadJob *job = make(id, LoadJob::Origin::save, std::span(all).subspan(first, last - first))) {
            job->device = residency::Device::save;
            job->lane = exec::Lane::save;
            job->stage = LoadJob::Stage::read_save;
        }
    }
}

// For a cell of rows whose generated chunk is not durable yet.
void JobMaker::make_kept(BrickId id, std::uint32_t slot, io::Payload &chunk) {
    LoadJob *job = make(id, LoadJob::Origin::save, std::array{static_cast<std::uint8_t>(slot)});
    if (job == nullptr) return;
    Item &item = job->items()[0];
    item.version.payload = StoredCell::of_generated(loader_.payloads(), chunk.bytes());
    if (item.version.payload == nullptr) item.status = OWS_ERROR_NO_MEMORY;
    job->device = residency::Device::save;
    job->lane = exec::Lane::save;
    job->stage = LoadJob::Stage::read_save;
}

LoadJob *JobMaker::make(BrickId id, LoadJob::Origin origin, std::span<const std::uint8_t> slots,
                        std::size_t extra_bytes) {
    auto *job = executor_.make<LoadJob>((slots.size() * sizeof(Item)) + extra_bytes, loader_, fetcher_, slots.size());
    if (job == nullptr) {
        for (const std::uint8_t slot : slots) loader_.refuse(chunk_id(id, slot), origin != LoadJob::Origin::memory);
        has_answered_ = true;
        return nullptr;
    }
    BrickSlots &brick = *slots_.find(id);
    const residency::Cells &cells = *residency_[id].cells;
    job->brick = id;
    job->brick_key = brick.key;
    job->shape = brick.shape;
    job->origin = origin;
    job->urgency = least_urgent;
    Item *item = job->items().data();
    for (const std::uint8_t slot : slots) {
        item->where = brick.locations[slot];
        item->reserved_bytes = cells[slot].size;
        item++->slot = slot;
        job->cells.add(slot);
        job->urgency = std::min(job->urgency, urgencies_[slot]);
        job->load.bytes += cells[slot].transfer;
    }
    const bool is_overlaid =
        origins_.has_rows(brick.key) && (journal_.has_overrides() || (job->cells & residency_[id].rare().saved).any());
    if (origin == LoadJob::Origin::save || is_overlaid) job->saved_key = journal_.numbering().to_save(brick.key);
    job->next_in_brick = std::exchange(brick.jobs, job);
    made_.emplace_back((std::uint64_t{job->urgency} << 32U) | made_.size(), job);
    return job;
}

} // namespace ows::content
