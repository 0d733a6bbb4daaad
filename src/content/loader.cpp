#include "content/loader.hpp"

namespace ows::content {

using residency::Failure;

void Loader::unlink(LoadJob &job) noexcept {
    LoadJob **link = &slots_.find(job.brick)->jobs;
    while (*link != &job) link = &(*link)->next_in_brick;
    *link = job.next_in_brick;
}

void Loader::discard_all() {
    for (const residency::Discard &discard : residency_.discards()) {
        for (LoadJob *job = discard.in_flight.any() ? slots_.find(discard.brick)->jobs : nullptr; job != nullptr;
             job = job->next_in_brick) {
            const Mask cancelled = job->cells & discard.in_flight;
            if (cancelled.none()) continue;
            for (Item &item : job->items()) {
                if (!cancelled.has(item.slot)) continue;
                item.is_cancelled.store(true, std::memory_order_relaxed);
                budget_.begin_draining(item.reserved_bytes);
            }
            // From now on it has nothing to do with the brick, which may be forgotten.
            job->cells -= cancelled;
            if (job->cells.none()) unlink(*job);
            has_cancellations_ = true;
        }
        slots_.discard(discard.brick, discard.cells);
    }
    residency_.discards().clear();
}

void Loader::cancel_all() noexcept {
    for (BrickId id = 0; id < residency_.bricks().id_limit(); ++id) {
        for (LoadJob *job = slots_.find(id) != nullptr ? slots_.find(id)->jobs : nullptr; job != nullptr;
             job = job->next_in_brick) {
            for (Item &item : job->items()) item.is_cancelled = true;
        }
    }
}

Loader::Leftover Loader::take_leftover(const LoadJob &job, Item &item) noexcept {
    return {std::exchange(item.version.payload, nullptr), std::exchange(item.reserved_bytes, 0),
            job.origin == LoadJob::Origin::memory};
}

void Loader::give_back(const Leftover &leftover) noexcept {
    if (!leftover.is_shared) budget_.give_back(leftover.reserved_bytes);
    if (!leftover.is_shared && leftover.payload != nullptr) leftover.payload->is_budgeted = false;
    payloads_.release(leftover.payload);
}

// So that memory does not wait for a slow device.
bool Loader::sweep() {
    if (!std::exchange(has_cancellations_, false)) return false;
    executor_.review([this](exec::Job &any) {
        if (any.owner != this) return false;
        auto &job = static_cast<LoadJob &>(any);
        for (Item &item : job.items()) {
            if (item.cancelled() && (item.reserved_bytes > 0 || item.version.payload != nullptr))
                leftovers_.push_back(take_leftover(job, item));
        }
        return job.cells.none();
    });
    for (const Leftover &leftover : leftovers_) {
        budget_.end_draining(leftover.reserved_bytes);
        give_back(leftover);
    }
    leftovers_.clear();
    return true;
}

void Loader::promote() {
    executor_.review([this](exec::Job &any) {
        auto *job = any.owner == this ? static_cast<LoadJob *>(&any) : nullptr;
        if (job == nullptr || job->cells.none() || need_of(job->urgency) == Need::required) return false;
        const interest::Brick &brick = residency_.bricks()[job->brick];
        const Mask cells = job->cells & (need_of(job->urgency) == Need::wanted ? brick.required : brick.wanted);
        if (cells.none()) return false;
        interest::rank(brick, cells, {true, true}, ranks_);
        cells.for_each([&](std::uint32_t slot) { job->urgency = std::min(job->urgency, ranks_[slot]); });
        return false;
    });
}

void Loader::put_first(const interest::Observer &observer) {
    executor_.review([&](exec::Job &any) {
        if (any.owner != this) return false;
        auto &job = static_cast<LoadJob &>(any);
        const Key key = job.key_of(job.items()[0]);
        const bool is_its = key.lod == 0 && key.space == observer.spec.space &&
                            key.layer < observer.spec.reach.size() &&
                            observer.windows[key.layer].outline().required_part().contains(key.x, key.y, key.z);
        if (is_its) job.urgency = foremost(job.urgency);
        return false;
    });
}

std::size_t Loader::most_prepared_items() const noexcept {
    return static_cast<std::size_t>(std::clamp(0.5e-3 / std::max(prepare_s_, 1e-9), 8.0, 128.0));
}

void Loader::measure(LoadJob &job) {
    exec::Flow &flow = devices_[job.device];
    flow.end(job.load);
    io_.count((job.read.was_made ? 1 : 0) + job.bases.reads(), job.read.read_bytes + job.bases.read_bytes());
    if (job.status != OWS_OK || job.cells.none()) return;
    // The reads of a delta follow each other, which would look like a queue.
    if ((job.read.is_timed && !job.bases.is_of_delta()) || job.origin == LoadJob::Origin::save)
        flow.measure(job.load, job.finished_s - job.started_s, job.finished_s);
    // Quick to rise and slow to fall.
    const double each_s = job.prepare_s / static_cast<double>(job.items().size());
    if (fetcher_.prepares(job.brick_key)) prepare_s_ = std::max(each_s, std::min(prepare_s_, 1e-3) * 0.75);
}

void Loader::collect(LoadJob &job) {
    // Some of its cells may have been dropped a moment ago.
    discard();
    measure(job);
    if (watcher_) watcher_(job);
    if (job.cells.any()) unlink(job);
    const bool has_rows = origins_.has_rows(job.brick_key);
    Mask loaded, gated, failed, outgrown;
    std::uint64_t used_bytes = 0;
    for (Item &item : job.items()) {
        used_bytes += item.version.payload != nullptr ? item.where.stored_bytes : 0;
        if (item.cancelled()) {
            budget_.end_draining(item.reserved_bytes);
            give_back(take_leftover(job, item));
        } else if (job.status == OWS_OK && item.status == OWS_ERROR_MISMATCH) {
            give_back(take_leftover(job, item));
            outgrown.add(item.slot);
            journal_.saved_bricks().forget(job.brick_key);
        } else if (job.status != OWS_OK || item.status != OWS_OK) {
            failed.add(item.slot);
        } else if (has_outgrown(job, item)) {
            give_back(take_leftover(job, item));
            outgrown.add(item.slot);
            journal_.saved_bricks().note_size(job.key_of(item), item.size);
        } else {
            take_result(job, item);
            loaded.add(item.slot);
            // A saved chunk may name assets that have gone with a patch.
            if (!schema_.assets.empty() &&
                (item.has_assets || (has_rows && item.size > 0) || has_needs(job.key_of(item))))
                gated.add(item.slot);
        }
    }
    if (job.origin == LoadJob::Origin::pack)
        gap_bytes_ += job.read.read_bytes - std::min(job.read.read_bytes, used_bytes);
    // The results go first, since settling a failure would take them for loads that can be cancelled.
    if (outgrown.any()) residency_.set_loading(job.brick, outgrown, false);
    if (loaded.any()) report_loaded(job, loaded, gated);
    if (outgrown.any()) residency::invalidate(residency_, job.brick, outgrown);
    if (failed.none()) return;
    for (Item &item : job.items()) {
        if (failed.has(item.slot)) take_failure(job, item, job.status != OWS_OK ? job.status : item.status);
    }
}

// A commit may have put more in a cell of rows since it was located. Without room for that, it is located again.
bool Loader::has_outgrown(const LoadJob &job, const Item &item) const noexcept {
    return job.saved_key && item.size > item.reserved_bytes &&
           budget_.lack_for_load(residency::Weight::of(item.size - item.reserved_bytes)).is_positive();
}

void Loader::report_loaded(LoadJob &job, const Mask &loaded, const Mask &gated) {
    if ((loaded & residency_[job.brick].rare().failure_told).any()) locating_.note_recovery(job.brick);
    residency::loaded(residency_, job.brick, loaded, gated);
    const bool keeps = job.origin == LoadJob::Origin::generator && origins_.layer(job.brick_key.layer).keeps;
    if (keeps) keep_generated(chunk_id(job.brick, loaded.first()), job.key_of(job.items()[0]));
    discard();
}

void Loader::take_result(LoadJob &job, Item &item) {
    const ChunkId id = chunk_id(job.brick, item.slot);
    slots_.put(id, item.version);
    if (job.origin == LoadJob::Origin::memory) {
        // The cell has a reference of its own.
        payloads_.release(item.version.payload);
    } else if (item.size != item.reserved_bytes) {
        budget_.give_back(item.reserved_bytes);
        budget_.take(item.size);
        residency::resize(residency_, id, item.size);
    }
    item.version = {};
}

void Loader::take_failure(LoadJob &job, Item &item, ows_status status) {
    const ChunkId id = chunk_id(job.brick, item.slot);
    give_back(take_leftover(job, item));
    // Only a source or a generator can find a chunk absent: the index has promised the others.
    const bool is_absent = job.origin == LoadJob::Origin::generator
                               ? item.status == OWS_ERROR_ABSENT
                               : status == OWS_ERROR_ABSENT && job.origin == LoadJob::Origin::source;
    if (!is_absent)
        return fail(id, status == OWS_ERROR_CORRUPT ? Failure::corrupt : Failure::unavailable,
                    fetcher_.failure_text(job, item, status));
    residency::fail(residency_, id, Failure::absent);
    if (origins_.layer(job.brick_key.layer).keeps) keep_generated(id, job.key_of(item));
    discard();
}

void Loader::fail(ChunkId id, Failure failure, std::string message) {
    slots_.set_failure(id, std::move(message));
    residency::fail(residency_, id, failure);
    if (failure == Failure::unavailable) locating_.retry_later(brick_of(id));
    discard();
}

void Loader::refuse(ChunkId id, bool has_reserved) {
    if (has_reserved) budget_.give_back((*residency_[brick_of(id)].cells)[slot_of(id)].size);
    const std::string chunk = schema_.describe(residency_.bricks().key_of(id));
    fail(id, Failure::unavailable, "There was no memory for " + chunk + ". It will be tried again.");
}

Mask Loader::take_at_hand(BrickId id, const Mask &cells) {
    const interest::Brick &brick = residency_.bricks()[id];
    const bool has_rows = origins_.has_rows(brick.key);
    if (has_rows && empty_ == nullptr) empty_ = payloads_.make(0);
    if (has_rows && empty_ == nullptr) {
        cells.for_each([&](std::uint32_t slot) { refuse(chunk_id(id, slot), true); });
        return {};
    }
    residency::Cells &sizes = residency_.edit_cells(id);
    Mask gated;
    cells.for_each([&](std::uint32_t slot) {
        io::Payload *payload = has_rows ? empty_ : journal_.find(brick.cell_at(slot))->payload;
        slots_.put(chunk_id(id, slot), {io::Payloads::share(payload), nullptr});
        // It is in the budget already.
        budget_.give_back(std::exchange(sizes[slot].size, payload->size));
        gated.set(slot, payload->asset_count > 0);
    });
    const bool is_prepared = fetcher_.prepares(brick.key);
    residency::loaded(residency_, id, cells, gated, is_prepared);
    return is_prepared ? cells : Mask{};
}

void Loader::keep_generated(ChunkId id, const Key &key) {
    if (!journal_.owns(key)) return;
    io::Payload *made = slots_.newest(id);
    const bool has_rows = origins_.has_rows(key);
    const std::span<const std::byte> rows =
        has_rows ? StoredCell(*made, slots_.location(id)).chunk() : std::span<const std::byte>();
    io::Payload *kept = has_rows ? nullptr : io::Payloads::share(made);
    if (!rows.empty()) {
        // The generator has reserved room for this copy.
        kept = payloads_.make(static_cast<std::uint32_t>(rows.size()));
        if (kept == nullptr) return;
        std::ranges::copy(rows, kept->bytes().begin());
    }
    journal_.keep(key, kept);
    residency::kept(residency_, id);
}

} // namespace ows::content
