#include "content/fetcher.hpp"

#include "base/messages.hpp"

namespace ows::content {
namespace {

using Origin = LoadJob::Origin;
using Stage = LoadJob::Stage;

// Threads beyond this many that decode at once make a decoder each time.
constexpr std::size_t most_spare_decoders = 64;

} // namespace

class Fetcher::DecoderLease {
public:
    explicit DecoderLease(Fetcher &fetcher) : fetcher_(fetcher), decoder_(take()) {
        if (decoder_ != nullptr) return;
        decoder_ = std::make_unique<format::Decoder>();
        if (fetcher.decoder_count_ < most_spare_decoders) ++fetcher.decoder_count_;
    }
    DecoderLease(const DecoderLease &) = delete;
    DecoderLease &operator=(const DecoderLease &) = delete;
    ~DecoderLease() {
        const std::scoped_lock lock(fetcher_.decoders_lock_);
        if (fetcher_.decoders_.size() < most_spare_decoders)
            fetcher_.decoders_.emplace_back(std::this_thread::get_id(), std::move(decoder_));
    }

    [[nodiscard]] format::Decoder &get() const noexcept { return *decoder_; }

private:
    [[nodiscard]] std::unique_ptr<format::Decoder> take() const noexcept {
        const std::scoped_lock lock(fetcher_.decoders_lock_);
        auto &spares = fetcher_.decoders_;
        if (spares.empty()) return nullptr;
        const auto own =
            std::ranges::find(spares, std::this_thread::get_id(), [](const auto &spare) { return spare.first; });
        if (own != spares.end()) std::swap(*own, spares.back());
        std::unique_ptr<format::Decoder> decoder = std::move(spares.back().second);
        spares.pop_back();
        return decoder;
    }

    Fetcher &fetcher_;
    std::unique_ptr<format::Decoder> decoder_;
};

Fetcher::Fetcher(const Options &options, const pack::Catalog &catalog, const Origins &origins, PackIo &io,
                 save::Backend &backend, const io::Payloads &payloads, const Trash &trash)
    : options_(options), catalog_(catalog), origins_(origins), io_(io), backend_(backend), payloads_(payloads),
      trash_(trash) {
    decoders_.reserve(most_spare_decoders);
}

bool Fetcher::run(exec::Executor &executor, LoadJob &job, bool may_block) {
    const auto pass_to = [&](exec::Lane lane) {
        executor.requeue(job, lane);
        return false;
    };
    if (job.is_cancelled()) return true;
    if (job.stage == Stage::fetch) {
        if (!fetch(executor, job)) return false;
        io_.end(job.read);
        job.bases.release(io_);
        if (job.status != OWS_OK) return true;
        job.stage = job.saved_key ? Stage::read_save : Stage::check;
        if (job.stage == Stage::read_save) return pass_to(exec::Lane::save);
    }
    if (job.stage == Stage::read_save) {
        const platform::Zone zone = executor.zone("owstream read save");
        read_save(job);
        job.stage = Stage::check;
        // The save waits for nobody's prepare.
        may_block = false;
    }
    if (!may_block && prepares(job.brick_key)) return pass_to(exec::Lane::prepare);
    check(executor, job);
    return true;
}

bool Fetcher::fetch(exec::Executor &executor, LoadJob &job) {
    if (job.origin == Origin::generator) generate(executor, job);
    if (job.origin == Origin::source && !std::exchange(job.read.was_made, true)) {
        const LayerOrigin &layer = origins_.layer(job.brick_key.layer);
        const platform::Zone zone = executor.zone("owstream source");
        ows_request request{};
        request.world = options_.world;
        request.key = job.key_of(job.items()[0]);
        request.size = job.read.size;
        job.making_s = options_.clock.now_s();
        executor.ask(job, [&](std::uint64_t id) {
            request.id = id;
            layer.source(layer.user, &request);
        });
        return false;
    }
    if (job.origin != Origin::pack) return true;
    if (!io_.read(executor, job, job.read)) return false;
    if (job.status != OWS_OK) return true;
    const platform::Zone zone = executor.zone("owstream decode");
    if (job.bases.is_reading_base()) return take_base(executor, job);
    return decode(job) || read_again(executor, job);
}

bool Fetcher::read_again(exec::Executor &executor, LoadJob &job) {
    io_.end(job.read);
    job.read.was_made = false;
    job.read.read_bytes = 0;
    executor.requeue(job, io_.lane_of(*job.read.pack));
    return false;
}

bool Fetcher::take_base(exec::Executor &executor, LoadJob &job) {
    Item &item = job.items()[0];
    const Key key = job.key_of(item);
    item.damage = job.bases.take(key, job.read, DecoderLease(*this).get(), io_);
    if (item.damage != nullptr) {
        if (job.read.distrust(job.read.offset, job.read.size)) return read_again(executor, job);
        item.status = OWS_ERROR_CORRUPT;
        return true;
    }
    io_.end(job.read);
    job.bases.aim(key, job.read);
    // The next pack may be on another device, and a request needs a place of its own.
    executor.requeue(job, io_.lane_of(*job.read.pack));
    return false;
}

void Fetcher::take_answer(LoadJob &job, ows_status result, const void *data, std::uint64_t size) noexcept {
    if (job.origin == Origin::pack) return PackIo::take_answer(job, job.read, result, data, size);
    Item &item = job.items()[0];
    job.status = result;
    job.making_s = options_.clock.now_s() - job.making_s;
    if (result != OWS_OK) {
        try {
            if (const std::string reason = io::failure_reason({}, data, size); !reason.empty())
                job.failure = "The chunk source: " + reason;
        } catch (const std::bad_alloc &) {
            job.failure.clear();
        }
        return;
    }
    job.read.read_bytes = size;
    if (item.cancelled()) return;
    if (size > job.read.size) {
        item.status = OWS_ERROR_CORRUPT;
        item.damage = "it is larger than the layer's max_chunk_bytes";
        return;
    }
    io::Payload *payload = item.version.payload = payloads_.make_reserved(static_cast<std::uint32_t>(size));
    if (payload == nullptr) {
        job.status = OWS_ERROR_NO_MEMORY;
        return;
    }
    payload->read_bytes = payload->size;
    if (size > 0) std::memcpy(payload->bytes().data(), data, payload->size);
}

// The blocks are not touched under the pool's lock, since they are in another core's cache.
void Fetcher::allocate(LoadJob &job) const noexcept {
    BlockPool::Batch batch(payloads_.pool());
    for (Item &item : job.items()) {
        if (item.cancelled() || item.version.payload != nullptr || item.status != OWS_OK) continue;
        const std::uint32_t size = job.origin == Origin::save ? item.reserved_bytes : item.where.raw_bytes;
        item.version.payload = static_cast<io::Payload *>(batch.allocate(sizeof(io::Payload) + size));
        if (item.version.payload == nullptr) item.status = OWS_ERROR_NO_MEMORY;
    }
}

bool Fetcher::decode(LoadJob &job) {
    const DecoderLease decoder(*this);
    const pack::Pack &pack = *job.read.pack;
    const std::span<Item> items = job.items();
    allocate(job);
    // Ahead by a few decodes, which is about how long a line takes to come from the update thread's core.
    constexpr std::size_t lead = 4;
    const auto expect = [&](std::size_t index) {
        if (index >= items.size() || items[index].version.payload == nullptr) return;
        auto *block = reinterpret_cast<std::byte *>(items[index].version.payload);
        prefetch_start(std::span(block, sizeof(io::Payload) + items[index].where.raw_bytes));
    };
    for (std::size_t index = 0; index < lead; ++index) expect(index);
    bool is_final = true;
    for (std::size_t index = 0; index < items.size(); ++index) {
        expect(index + lead);
        Item &item = items[index];
        io::Payload *payload = item.version.payload;
        if (payload == nullptr || item.status != OWS_OK) continue;
        new (payload) io::Payload{.size = item.where.raw_bytes, .asset_count = item.where.asset_count};
        payload->read_bytes = item.where.stored_bytes;
        if (item.cancelled()) continue;

        const std::uint64_t start = item.where.offset - job.read.offset;
        item.damage =
            start + item.where.stored_bytes > job.read.read_bytes
                ? "the file ends before it does"
                : pack.decode(job.key_of(item), item.where, {job.read.buffer + start, item.where.stored_bytes},
                              payload->bytes().first(item.where.raw_bytes), decoder.get(), job.bases.bytes());
        if (item.damage == nullptr) continue;
        if (job.read.distrust(item.where.offset, item.where.stored_bytes)) {
            is_final = false;
        } else {
            item.status = OWS_ERROR_CORRUPT;
        }
    }
    return is_final;
}

void Fetcher::generate(const exec::Executor &executor, LoadJob &job) const {
    const platform::Zone zone = executor.zone("owstream generate");
    Item &item = job.items()[0];
    const double start_s = options_.clock.now_s();
    const std::shared_ptr<const LooseChunk> made =
        origins_.maker_of(job.brick_key.layer)->make(job.key_of(item), {*job.space, item.is_cancelled});
    job.making_s = options_.clock.now_s() - start_s;
    const bool has_rows = origins_.has_rows(job.brick_key);
    item.version.payload = has_rows ? StoredCell::of_generated(payloads_, made->bytes) : made->to_payload(payloads_);
    if (item.version.payload == nullptr)
        item.status = made->absent && !has_rows ? OWS_ERROR_ABSENT : OWS_ERROR_NO_MEMORY;
}

void Fetcher::read_save(LoadJob &job) const {
    std::unique_ptr<save::Reader> reader = backend_.read();
    if (reader == nullptr) return;
    BrickRead saved(std::move(reader), *job.saved_key, job.shape);
    if (!origins_.has_rows(job.brick_key)) return read_saved_chunks(job, saved);
    Mask cells;
    for (const Item &item : job.items()) cells.set(item.slot, item.status == OWS_OK && !item.cancelled());
    saved.expect(cells);
    for (Item &item : job.items()) {
        if (item.status != OWS_OK || item.cancelled()) continue;
        item.damage = saved.lay_over(item.slot, item.where, item.version.payload, payloads_);
        if (item.damage != nullptr) item.status = OWS_ERROR_CORRUPT;
    }
}

void Fetcher::read_saved_chunks(LoadJob &job, BrickRead &saved) const {
    std::vector<BrickRead::Chunk> chunks;
    chunks.reserve(job.items().size());
    allocate(job);
    for (const Item &item : job.items()) {
        if (item.version.payload != nullptr)
            chunks.push_back({item.slot, new (item.version.payload) io::Payload{.size = item.reserved_bytes}});
    }
    // The items are in the order of their slots too.
    saved.read_chunks(catalog_.schema(), chunks);
    auto chunk = chunks.begin();
    for (Item &item : job.items()) {
        if (item.version.payload == nullptr) continue;
        item.damage = chunk->damage;
        if (item.damage != nullptr) item.status = OWS_ERROR_CORRUPT;
        if (chunk++->has_changed) item.status = OWS_ERROR_MISMATCH;
    }
}

void Fetcher::check(const exec::Executor &executor, LoadJob &job) const {
    const bool has_rows = origins_.has_rows(job.brick_key);
    const bool is_prepared = prepares(job.brick_key);
    const double start_s = is_prepared ? options_.clock.now_s() : 0;
    for (Item &item : job.items()) {
        if (item.status != OWS_OK || item.cancelled()) continue;
        io::Payload &payload = *item.version.payload;
        const Key key = job.key_of(item);
        item.size = payload.size;
        item.has_assets = payload.asset_count > 0;
        item.damage =
            has_rows ? check_stored({payload, item.where}) : catalog_.schema().find_fault(key, payload.host_bytes());
        if (item.damage != nullptr) {
            item.status = OWS_ERROR_CORRUPT;
        } else if (is_prepared) {
            const platform::Zone zone = executor.zone("owstream prepare");
            item.version.prepared = options_.prepare(options_.user, &key, payload.bytes().data(), payload.host_size());
        }
    }
    if (is_prepared) job.prepare_s = options_.clock.now_s() - start_s;
}

void Fetcher::clean_up(LoadJob &job) noexcept {
    io_.end(job.read);
    job.bases.release(io_);
    if (options_.prepare == nullptr) return;
    for (const Item &item : job.items()) trash_.dispose(job.key_of(item), item.version.prepared);
}

std::string Fetcher::failure_text(const LoadJob &job, const Item &item, ows_status status) const {
    const std::string chunk = catalog_.schema().describe(job.key_of(item));
    if (status == OWS_ERROR_NO_MEMORY) return "There was no memory for " + chunk + ". It will be tried again.";
    if (job.origin == Origin::generator && !(job.saved_key && job.stage != Stage::fetch)) {
        return (job.failure.empty() ? "The generator failed." : job.failure) + " The load of " + chunk +
               (status == OWS_ERROR_CORRUPT ? " has failed." : " will be tried again.");
    }
    const bool from_pack = job.origin == Origin::pack;
    const std::string other =
        job.origin == Origin::source ? "The chunk source" : "The save " + in_quotes(backend_.path());
    const std::string origin = from_pack ? job.read.pack->path_of(job.read.slice) : other;
    if (status == OWS_ERROR_CORRUPT && !job.failure.empty()) return job.failure + " It holds " + chunk + ".";
    if (status == OWS_ERROR_CORRUPT) {
        return origin + ": " + chunk + " is corrupt" + (item.damage != nullptr ? std::string(": ") + item.damage : "") +
               (from_pack ? ". Restore the file, or pack it again." : ".");
    }
    return (job.failure.empty() ? origin + ": the read failed." : job.failure) + " The load of " + chunk +
           " will be tried again.";
}

} // namespace ows::content
