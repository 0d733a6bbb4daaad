#include "runtime/workers.hpp"

#include "base/inlining.hpp"
#include "base/prefetch.hpp"

#include <limits>

namespace ows::runtime {
namespace {

constexpr std::uint32_t all_jobs = std::numeric_limits<std::uint32_t>::max();
// Threads beyond this many that run jobs at once make a decoder each time.
constexpr std::size_t most_spare_decoders = 64;

void note_error(Job &job, const Error &error) noexcept {
    job.status = job.on_strand || job.kind == Job::Kind::generate ? error.status() : OWS_ERROR_UNAVAILABLE;
    try {
        job.failure = error.what();
    } catch (const std::bad_alloc &) {
        job.status = OWS_ERROR_NO_MEMORY;
    }
}

} // namespace

Workers::Workers(const Settings &settings, ows_world *world, const pack::Catalog &catalog, io::WorldFiles &files,
                 const Payloads &payloads, std::uint64_t handle_salt)
    : settings_(settings), world_(world), catalog_(catalog), payloads_(payloads),
      waits_for_network_(files.has_urls() && settings.pace == nullptr), slices_(files),
      queue_(settings.workers, settings.max_requests, handle_salt) {
    decoders_.reserve(most_spare_decoders);
    if (settings.workers == 0) return;
    const auto work = [](void *context) {
        auto &self = *static_cast<Workers *>(context);
        for (std::optional others = JobQueue::Wake{}; others; others = self.queue_.keep_watch()) {
            self.wake(*others);
            self.drain(JobQueue::Taker::worker, all_jobs);
        }
        self.leave();
    };
    pool_.emplace(settings.workers, work, this);
}

void Workers::wake(JobQueue::Wake whom) {
    for (unsigned posted = 0; posted < whom.workers; ++posted) pool_->post();
    if (whom.anyone && settings_.on_jobs != nullptr) settings_.on_jobs(settings_.user, world_);
}

void Workers::leave() {
    if (queue_.leave()) std::exchange(free_world_, {})();
}

void Workers::help_or_wait(platform::Deadline::TimePoint until) {
    // With workers to do it, a waiting thread stays out of the host's code, which might hold it past its time-out.
    const bool alone = settings_.workers == 0;
    const bool helps = alone || settings_.prepare == nullptr;
    if (helps && drain(alone ? JobQueue::Taker::host : JobQueue::Taker::impatient, 1) > 0) return;
    queue_.wait(until, alone);
}

void Workers::abandon(std::function<void()> free_world) {
    free_world_ = std::move(free_world);
    queue_.enter();
    queue_.abandon();
    leave();
}

std::uint32_t Workers::run_jobs(std::uint32_t most) {
    queue_.enter();
    const std::uint32_t count = drain(JobQueue::Taker::host, most == 0 ? all_jobs : most);
    leave();
    return count;
}

std::uint32_t Workers::drain(JobQueue::Taker taker, std::uint32_t most) noexcept {
    std::unique_ptr<format::Decoder> decoder;
    std::uint32_t count = 0;
    for (Job *job = nullptr; count < most && (job = queue_.take(taker)) != nullptr; ++count) run(*job, decoder);
    if (decoder != nullptr) {
        const std::scoped_lock lock(decoders_mutex_);
        if (decoders_.size() < most_spare_decoders) decoders_.push_back(std::move(decoder));
    }
    return count;
}

void Workers::run(Job &job, std::unique_ptr<format::Decoder> &decoder) noexcept {
    try {
        if (job.on_strand ? run_task(job) : fetch(job, decoder)) return;
        finish_items(job);
    } catch (const Error &error) {
        note_error(job, error);
    } catch (const std::bad_alloc &) {
        job.status = OWS_ERROR_NO_MEMORY;
    } catch (...) {
        job.status = OWS_ERROR_UNAVAILABLE;
    }
    job.file.reset();
    job.finished_s = settings_.clock.now_s();
    queue_.finish(&job);
}

bool Workers::fetch(Job &job, std::unique_ptr<format::Decoder> &decoder) {
    if (job.kind == Job::Kind::generate) return !job.cancelled() && generate(job);
    if (!job.answered && !job.cancelled() && read(job)) return true;
    const bool paced = settings_.pace != nullptr && job.was_read && job.file != nullptr && job.file->is_remote();
    if (paced && job.status == OWS_OK) job.read_bytes = job.file->read(job.offset, job.buffer);
    if (job.status != OWS_OK || job.kind != Job::Kind::chunks) return false;
    if (decoder == nullptr) {
        const std::scoped_lock lock(decoders_mutex_);
        decoder = decoders_.empty() ? std::make_unique<format::Decoder>() : std::move(decoders_.back());
        if (!decoders_.empty()) decoders_.pop_back();
    }
    decode(job, *decoder);
    if (job.task == nullptr || job.items[0].status != OWS_OK) return false;
    wake(queue_.join_strand(&job));
    return true;
}

bool Workers::generate(Job &job) {
    Item &item = job.items[0];
    const std::shared_ptr<const LooseChunk> made = generator_->make(item, *job.space);
    job.from_source =
        item.has_rows ? StoredCell::with_generated(payloads_, *item.payload, made->bytes) : made->detach(payloads_);
    if (job.from_source == nullptr)
        item.status = made->absent && !item.has_rows ? OWS_ERROR_ABSENT : OWS_ERROR_NO_MEMORY;
    if (job.task == nullptr || item.status != OWS_OK) return false;
    wake(queue_.join_strand(&job));
    return true;
}

bool Workers::run_task(Job &job) {
    bool done = true;
    try {
        done = job.cancelled() || job.task->run(job);
    } catch (...) {
        wake(queue_.leave_strand());
        throw;
    }
    if (!done) queue_.join_strand(&job);
    wake(queue_.leave_strand());
    return !done;
}

bool Workers::read(Job &job) {
    if (job.kind == Job::Kind::prepare) return false;
    if (job.kind == Job::Kind::source) {
        ask(job, job.source.request, job.source.user, job.items[0].payload->budgeted);
        return true;
    }
    job.file = slices_.file_of(catalog_.pack(job.pack), job.slice);
    if (job.offset >= job.file->size()) return false;
    const std::uint64_t size = std::min<std::uint64_t>(job.buffer.size(), job.file->size() - job.offset);
    job.timed = !waits_for_network_;
    if (job.file->is_remote()) {
        ask_server(job, size);
        return true;
    }
    if (job.asks_host) {
        ask(job, settings_.file_reader->read, settings_.file_reader->user, size);
        return true;
    }
    job.was_read = true;
    job.read_bytes = job.file->read(job.offset, job.buffer.first(size));
    return false;
}

void Workers::decode(Job &job, format::Decoder &decoder) const {
    const pack::Pack &pack = catalog_.pack(job.pack);
    // Ahead by a few decodes, which is about how long a line takes to come from the update thread's core.
    constexpr std::size_t lead = 4;
    const auto expect = [&](std::size_t index) {
        if (index >= job.items.size() || job.items[index].payload == nullptr) return;
        const Item &item = job.items[index];
        prefetch_start(std::span(reinterpret_cast<std::byte *>(item.payload), sizeof(Payload) + item.where.raw_bytes));
    };
    for (std::size_t index = 0; index < lead; ++index) expect(index);
    for (std::size_t index = 0; index < job.items.size(); ++index) {
        expect(index + lead);
        Item &item = job.items[index];
        if (item.cancelled()) continue;
        const std::uint64_t start = item.where.offset - job.offset;
        const char *damage = start + item.where.stored_bytes > job.read_bytes
                                 ? "the file ends before it does"
                                 : pack.decode(item.key, item.where, job.buffer.subspan(start, item.where.stored_bytes),
                                               item.payload->bytes().first(item.where.raw_bytes), decoder);
        if (damage == nullptr) continue;
        item.damage = damage;
        item.status = OWS_ERROR_CORRUPT;
        job.file->distrust(item.where.offset, item.where.stored_bytes);
    }
}

OWS_FLAT void Workers::finish_items(const Job &job) const {
    for (Item &item : job.items) finish_item(job, item);
}

void Workers::finish_item(const Job &job, Item &item) const {
    Payload *payload = job.payload_of(item);
    if (job.status != OWS_OK || item.status != OWS_OK || payload == nullptr || item.cancelled()) return;
    if (item.has_rows) {
        item.damage = rows_->check({*payload, item.where});
        if (item.damage != nullptr) item.status = OWS_ERROR_CORRUPT;
    } else if (const char *fault =
                   catalog_.schema().find_fault(item.key, payload->bytes().first(payload->host_size()))) {
        item.damage = fault;
        item.status = OWS_ERROR_CORRUPT;
    } else if (settings_.prepare != nullptr) {
        item.prepared = settings_.prepare(settings_.user, &item.key, payload->bytes().data(), payload->host_size());
    }
}

} // namespace ows::runtime
