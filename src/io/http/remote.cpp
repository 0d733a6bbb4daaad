// Packs on servers, as the files that the rest of the library reads.

#include "io/remote.hpp"

#include "base/messages.hpp"
#include "io/http/served_pack.hpp"
#include "platform/file.hpp"

#include <algorithm>
#include <future>
#include <map>

namespace ows::io {
namespace {

constexpr std::uint64_t most_read_ahead_bytes = 1U << 20U;

class ServedFile final : public RemoteFile {
public:
    ServedFile(std::shared_ptr<http::ServedPack> pack, std::shared_ptr<http::Part> part,
               const platform::Deadline *limit)
        : pack_(std::move(pack)), part_(std::move(part)), limit_(limit) {}

    [[nodiscard]] std::uint64_t size() const noexcept override { return part_->size; }

    std::size_t read(std::uint64_t offset, std::span<std::byte> into) override {
        const bool in_index = !part_->is_slice && offset < pack_->records_offset();
        if (!in_index) return copy(fetch(offset, into.size(), into.size()), into);
        return read_through(index_, offset, into, into.size(), pack_->records_offset());
    }

    std::size_t read_ahead(std::uint64_t offset, std::span<std::byte> into, std::size_t needed) override {
        return read_through(records_, offset, into, needed, size());
    }

    void start_read(std::uint64_t offset, std::size_t size, std::function<void(const Fetched &)> done) override {
        pack_->start({.part = part_, .offset = offset, .size = size, .needed = size, .done = std::move(done)});
    }

    std::shared_ptr<Readable> open_beside(const std::string &name, std::uint64_t content_id) override {
        return std::make_shared<ServedFile>(pack_, pack_->slice(name, content_id), limit_);
    }

    // A read then touches no block that its chunks do not, so what was played once is in the cache however it is
    // merged.
    [[nodiscard]] std::uint64_t most_gap_bytes() const noexcept override {
        return pack_->has_cache() ? http::Cache::block_bytes - 1 : UINT64_MAX;
    }

    // A chunk that the cache has must not fail with a neighbour that it lacks.
    [[nodiscard]] bool may_merge() const noexcept override { return !pack_->has_cache() || !pack_->is_down(); }

    bool distrust(std::uint64_t offset, std::uint64_t size, std::span<const std::byte> got) noexcept override {
        {
            const std::scoped_lock lock(mutex_);
            index_ = {};
            records_ = {};
        }
        try {
            return pack_->distrust(*part_, offset, size, got);
        } catch (const std::bad_alloc &) {
            return true; // The next read fails too, or the bytes prove damaged again.
        }
    }

private:
    // The bytes of the last request. A reader that goes through a file in order gets twice as many each time.
    struct Window {
        std::uint64_t offset = 0;
        format::Bytes bytes;
    };

    static std::size_t copy(format::ByteView bytes, std::span<std::byte> into) {
        const std::size_t count = std::min(bytes.size(), into.size());
        std::ranges::copy(bytes.first(count), into.begin());
        return count;
    }

    std::size_t read_through(Window &window, std::uint64_t offset, std::span<std::byte> into, std::size_t needed,
                             std::uint64_t end) {
        std::uint64_t ahead = 0;
        {
            const std::scoped_lock lock(mutex_);
            if (offset >= window.offset && offset - window.offset <= window.bytes.size()) {
                const auto held =
                    format::ByteView(window.bytes).subspan(static_cast<std::size_t>(offset - window.offset));
                if (held.size() >= needed) return copy(held, into);
                ahead = std::min<std::uint64_t>({2 * window.bytes.size(), most_read_ahead_bytes, end - offset});
            }
        }
        format::Bytes bytes = fetch(offset, std::max<std::uint64_t>(into.size(), ahead), needed);
        const std::size_t count = copy(bytes, into);
        if (bytes.size() > most_read_ahead_bytes) return count;
        const std::scoped_lock lock(mutex_);
        window = {offset, std::move(bytes)};
        return count;
    }

    [[nodiscard]] format::Bytes fetch(std::uint64_t offset, std::uint64_t size, std::uint64_t needed) const {
        struct Result {
            ows_status status = OWS_ERROR_NO_MEMORY;
            format::Bytes bytes;
            std::string failure;
        };
        const auto promise = std::make_shared<std::promise<Result>>();
        std::future<Result> future = promise->get_future();
        const auto done = [promise](const Fetched &fetched) {
            try {
                promise->set_value(
                    {fetched.status, {fetched.bytes.begin(), fetched.bytes.end()}, std::string(fetched.failure)});
            } catch (const std::bad_alloc &) {
                promise->set_value({});
            }
        };
        pack_->start(
            {part_, offset, size, needed, true, limit_ == nullptr, limit_ != nullptr && limit_->passed(), done});
        if (limit_ != nullptr && future.wait_until(limit_->end()) != std::future_status::ready)
            throw ServerError(OWS_ERROR_UNAVAILABLE, "The server did not answer in time.");
        Result result = future.get();
        if (result.status == OWS_OK) return std::move(result.bytes);
        if (result.status == OWS_ERROR_NO_MEMORY) throw std::bad_alloc();
        // A slice that is missing is a fault of the world, and not of the way to it.
        if (result.status == OWS_ERROR_ABSENT) throw Error(OWS_ERROR_UNAVAILABLE, result.failure);
        throw ServerError(result.status, result.failure);
    }

    const std::shared_ptr<http::ServedPack> pack_;
    const std::shared_ptr<http::Part> part_;
    const platform::Deadline *const limit_;
    std::mutex mutex_;
    Window index_, records_;
};

class CurlRemote final : public Remote {
public:
    explicit CurlRemote(const HttpSettings &settings)
        : transfers_(settings),
          client_{transfers_,
                  settings.cache.empty() ? nullptr
                                         : std::make_shared<http::Cache>(settings.cache, settings.cache_bytes),
                  settings.timeout_s} {}

    MainFile open_pack(const std::string &text, const platform::Deadline *limit) override {
        const std::scoped_lock lock(mutex_);
        std::shared_ptr<http::ServedPack> &pack = packs_[text];
        if (pack == nullptr) {
            const std::optional<http::Url> url = http::Url::parse(text);
            require(url.has_value(), "The URL of a pack is malformed. It is not shown, since it may hold a password.");
            pack = std::make_shared<http::ServedPack>(client_, http::find_version(client_, *url));
        }
        return {pack->main_part()->url.shown(), std::make_shared<ServedFile>(pack, pack->main_part(), limit)};
    }

    void interrupt(bool for_good) noexcept override { transfers_.interrupt(for_good); }

private:
    http::Transfers transfers_;
    http::Client client_;
    std::mutex mutex_;
    std::map<std::string, std::shared_ptr<http::ServedPack>> packs_;
};

} // namespace

std::unique_ptr<Remote> make_remote(const HttpSettings &settings) {
    if (!settings.ca_file.empty() && platform::kind_of(settings.ca_file) != platform::PathKind::file)
        throw Error(OWS_ERROR_ABSENT, "There is no CA file " + in_quotes(settings.ca_file) + ".");
    // libcurl reads the file again for each new connection.
    HttpSettings fixed = settings;
    fixed.ca_file = platform::absolute_path(settings.ca_file);
    return std::make_unique<CurlRemote>(fixed);
}

} // namespace ows::io
