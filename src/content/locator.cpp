#include "content/locator.hpp"

namespace ows::content {

class Locator::IndexJob final : public exec::Job {
public:
    explicit IndexJob(Locator &locator) noexcept : locator_(locator) {}
    ~IndexJob() override { locator_.io_.end(read); }

    bool run(exec::Executor &executor, bool) override { return locator_.io_.read(executor, *this, read); }
    void take_answer(ows_status result, const void *data, std::uint64_t size) noexcept override {
        PackIo::take_answer(*this, read, result, data, size);
    }
    void finish() override { locator_.collect(*this); }

    PackRead read;

private:
    Locator &locator_;
};

void Locator::locate(const Waiting &brick) {
    locating_.begin(brick);
    if (!try_locate(brick)) waiting_.push(brick);
}

bool Locator::try_locate(const Waiting &waiting) {
    slots_.keep_failures(waiting.id, residency_[waiting.id].rare().failed);
    Locations &locations = slots_.open(waiting.id).locations;
    const interest::Brick &brick = residency_.bricks()[waiting.id];
    if (origins_.layer(brick.key.layer).feed != nullptr) {
        locations.fill({});
        origins_.find_fed(brick, findings_);
        report_found(waiting.id);
        return true;
    }
    missing_.clear();
    try {
        const auto saved = saved_.find(brick, waiting.key);
        const bool is_located = catalog_.locate(brick.key, locations, missing_, &findings_.costs, &bases_);
        if (is_located) slots_.swap_bases(waiting.id, bases_);
        if (is_located && saved) {
            origins_.find(brick, Mask::all() - residency_[waiting.id].located, locations, *saved, findings_);
            report_found(waiting.id);
            return true;
        }
    } catch (const Error &error) {
        report_failure(waiting.id, error);
        return true;
    }
    for (const pack::IndexBlock &block : missing_) {
        if (const auto failed = std::ranges::find(failed_, block, &Failed::block); failed != failed_.end()) {
            report_failure(waiting.id, failed->error);
            return true;
        }
        if (std::ranges::count(asked_, block, &Asked::block) == 0) asked_.push_back({block, waiting.key, nullptr});
    }
    return false;
}

void Locator::report_found(BrickId id) {
    locating_.located(id, findings_);
    if (residency_[id].cells == nullptr && residency_[id].rare().failed.none()) slots_.forget(id);
}

void Locator::report_failure(BrickId id, const Error &error) {
    slots_.set_index_failure(id, error.what());
    locating_.not_located(id, error.status() == OWS_ERROR_CORRUPT);
}

void Locator::collect(const IndexJob &job) {
    const PackRead &read = job.read;
    io_.count(read.was_made ? 1 : 0, read.read_bytes);
    if (job.status == OWS_OK && read.is_timed) devices_[residency::Device::packs].hint(job.finished_s - job.started_s);
    has_news_ = true;
    std::erase_if(asked_, [&](const Asked &asked) {
        if (asked.job != &job) return false;
        // Its pack has been replaced meanwhile.
        if (read.pack != catalog_.share(asked.block.pack)) return true;
        try {
            if (job.status != OWS_OK) {
                const char *cause = job.status == OWS_ERROR_NO_MEMORY ? ": there was no memory for its index."
                                                                      : ": its index could not be read.";
                throw Error(OWS_ERROR_UNAVAILABLE, !job.failure.empty() ? job.failure : read.pack->path_of({}) + cause);
            }
            const std::uint64_t start = std::min(asked.block.offset - read.offset, read.read_bytes);
            const std::uint64_t size = std::min<std::uint64_t>(asked.block.size, read.read_bytes - start);
            catalog_.supply(asked.block, {read.buffer + start, static_cast<std::size_t>(size)});
        } catch (const Error &error) {
            failed_.push_back({asked.block, error});
        }
        return true;
    });
}

bool Locator::resume_next() {
    if (!can_resume()) return false;
    has_news_ = saved_.take_news() || has_news_;
    if (std::exchange(has_news_, false)) to_resume_ = waiting_.size();
    if (to_resume_ > 0) {
        --to_resume_;
        if (const Waiting waiting = waiting_.pop(); !try_locate(waiting)) waiting_.push(waiting);
    }
    if (to_resume_ > 0) return true;
    failed_.clear();
    saved_.forget_failures();
    // A brick needs a block from each pack at once, so the cache may overrun for a while as they come in.
    catalog_.trim(waiting_.empty() ? cache_bytes_ : std::max<std::uint64_t>(4 * cache_bytes_, 16U << 20U));
    return true;
}

void Locator::make_jobs() {
    saved_.make_jobs();
    const auto fresh = std::partition(asked_.begin(), asked_.end(), [](const Asked &a) { return a.job != nullptr; });
    std::sort(fresh, asked_.end(), [](const Asked &a, const Asked &b) {
        return std::tie(a.block.pack, a.block.offset) < std::tie(b.block.pack, b.block.offset);
    });
    for (auto first = fresh; first != asked_.end();) {
        const pack::IndexBlock start = first->block;
        std::uint64_t end = start.offset + start.size;
        auto last = first + 1;
        for (; last != asked_.end() && last->block.pack == start.pack; ++last) {
            const bool is_near = last->block.offset <= end + devices_.merged_gap_bytes(start.pack);
            if (!is_near || end - start.offset >= devices_.merged_read_bytes(start.pack)) break;
            end = std::max(end, last->block.offset + last->block.size);
        }

        auto *job = executor_.make<IndexJob>(0, *this);
        Urgency urgency = least_urgent;
        for (; first != last; ++first) {
            first->job = job;
            urgency = std::min(urgency, first->urgency);
            if (job != nullptr) continue;
            failed_.push_back({first->block, Error(OWS_ERROR_NO_MEMORY, "The allocator has no memory for the index.")});
            has_news_ = true;
        }
        if (job == nullptr) continue;
        // Ahead of all chunks, even when it is read ahead: it is small, and nothing would promote it.
        job->urgency = 0;
        job->lane = io_.lane_of(start.pack);
        job->read.pack = catalog_.share(start.pack);
        job->read.offset = start.offset;
        job->read.size = end - start.offset;
        executor_.add(*job, need_of(urgency) <= Need::wanted);
    }
    std::erase_if(asked_, [](const Asked &asked) { return asked.job == nullptr; });
}

} // namespace ows::content
