#include "runtime/locator.hpp"

#include <tuple>

namespace ows::runtime {

void Locator::locate(core::BrickId brick, core::Urgency urgency) {
    if (!try_locate({brick, urgency})) waiting_.push_back({brick, urgency});
}

bool Locator::try_locate(Waiting waiting) {
    BrickSlots &slots = parts_.slots.open(waiting.brick);
    const core::Brick &brick = parts_.core.bricks()[waiting.brick];
    // Every retry comes by here. An old message would take up memory, and hide a failure of the index.
    std::erase_if(slots.failures, [&](const auto &entry) { return !brick.cells[entry.first].failed(); });
    missing_.clear();
    try {
        if (parts_.catalog.locate(brick.key, slots.locations, missing_)) {
            report_found(waiting.brick, slots);
            return true;
        }
    } catch (const Error &error) {
        report_failure(waiting.brick, error);
        return true;
    }
    for (const pack::IndexBlock &block : missing_) {
        const auto is_it = [&](const auto &entry) { return entry.block == block; };
        if (const auto failed = std::find_if(failed_.begin(), failed_.end(), is_it); failed != failed_.end()) {
            report_failure(waiting.brick, failed->error);
            return true;
        }
        if (std::none_of(asked_.begin(), asked_.end(), is_it)) asked_.push_back({block, waiting.urgency, nullptr});
    }
    return false;
}

void Locator::report_found(core::BrickId brick, const BrickSlots &slots) {
    const core::Brick &state = parts_.core.bricks()[brick];
    const bool of_assets = state.key.layer == asset_layer;
    const bool has_source = !of_assets && parts_.sources[state.key.layer].exists();
    std::array<core::Finding, brick_cells> findings;
    for (std::uint32_t slot = 0; slot < brick_cells; ++slot) {
        const pack::Location &where = slots.locations[slot];
        const bool from_source = has_source && where.stored_bytes == 0 && !where.deleted;
        const bool exists = where.stored_bytes > 0 || from_source;
        findings[slot] = {where.raw_bytes, exists ? core::Content::missing : core::Content::absent, from_source};
    }
    if (!of_assets && (parts_.has_rows(state.key) || edits_.touches(state.key))) {
        for (std::uint32_t slot = 0; slot < brick_cells; ++slot) {
            findings[slot] = with_changes(state.shape.cell_at(state.key, slot), slots.locations[slot], findings[slot]);
        }
    }
    parts_.core.locating().located(brick, findings);
}

core::Finding Locator::with_changes(const Key &key, const pack::Location &where, core::Finding packed) const {
    if (parts_.has_rows(key)) {
        if (packed.from_source && !edits_.find(key)) return packed;
        const std::uint64_t bytes = stored_cell_bytes(edits_, key, where);
        if (bytes == 0 && !parts_.rows->covers(key)) return {};
        return {static_cast<std::uint32_t>(std::min<std::uint64_t>(bytes, OWS_MAX_CHUNK_BYTES)),
                core::Content::missing};
    }
    const std::optional<SaveEdits::Found> found = edits_.find(key);
    if (!found) return packed;
    return {found->size, found->deleted ? core::Content::absent : core::Content::missing};
}

void Locator::report_failure(core::BrickId brick, const Error &error) {
    BrickSlots &slots = parts_.slots.open(brick);
    slots.index_failure = error.what();
    const bool corrupt = error.status() == OWS_ERROR_CORRUPT;
    parts_.core.locating().not_located(brick, corrupt ? core::Content::corrupt : core::Content::unavailable);
}

void Locator::collect(const Job &job) {
    has_news_ = true;
    std::erase_if(asked_, [&](const Asked &asked) {
        if (asked.job != &job) return false;
        try {
            if (job.status != OWS_OK) {
                throw Error(OWS_ERROR_UNAVAILABLE, !job.failure.empty() ? job.failure
                                                                        : parts_.catalog.pack(job.pack).path_of({}) +
                                                                              ": its index could not be read.");
            }
            const std::uint64_t start = std::min(asked.block.offset - job.offset, job.read_bytes);
            const std::uint64_t size = std::min<std::uint64_t>(asked.block.size, job.read_bytes - start);
            parts_.catalog.supply(asked.block, job.buffer.subspan(start, size));
        } catch (const Error &error) {
            failed_.push_back({asked.block, error});
        }
        return true;
    });
}

void Locator::resume() {
    if (!std::exchange(has_news_, false)) return;
    std::erase_if(waiting_, [this](Waiting waiting) { return try_locate(waiting); });
    failed_.clear();
    // A brick needs a block from each pack at once, so the cache may overrun for a while as they come in.
    const std::uint64_t limit = parts_.settings.index_cache_bytes;
    parts_.catalog.trim(waiting_.empty() ? limit / 4 : std::max<std::uint64_t>(limit, 16U << 20U));
}

void Locator::make_jobs(JobList &jobs) {
    const auto fresh = std::partition(asked_.begin(), asked_.end(), [](const Asked &a) { return a.job != nullptr; });
    std::sort(fresh, asked_.end(), [](const Asked &a, const Asked &b) {
        return std::tie(a.block.pack, a.block.offset) < std::tie(b.block.pack, b.block.offset);
    });
    for (auto first = fresh; first != asked_.end();) {
        const pack::IndexBlock start = first->block;
        std::uint64_t end = start.offset + start.size;
        auto last = first + 1;
        for (; last != asked_.end() && last->block.pack == start.pack; ++last) {
            const bool near = last->block.offset <= end + parts_.merged_gap_bytes(start.pack);
            if (!near || end - start.offset >= parts_.merged_read_bytes(start.pack)) break;
            end = std::max(end, last->block.offset + last->block.size);
        }
        Job *job = parts_.jobs.make(Job::Kind::index, {}, end - start.offset);
        for (; first != last; ++first) {
            first->job = job;
            if (job != nullptr) {
                // Even when it is read ahead: it is small, and nothing would promote it once a window waits for it.
                job->urgency = std::min(job->urgency, core::with_need(first->urgency, core::Need::required));
            } else {
                failed_.push_back(
                    {first->block, Error(OWS_ERROR_NO_MEMORY, "The allocator has no memory for the index.")});
                has_news_ = true;
            }
        }
        if (job == nullptr) continue;
        job->asks_host = parts_.reads_by_request(start.pack);
        job->pack = start.pack;
        job->offset = start.offset;
        jobs.push(job);
    }
    std::erase_if(asked_, [](const Asked &asked) { return asked.job == nullptr; });
}

} // namespace ows::runtime
