#include "io/host_files.hpp"

#include <algorithm>
#include <cstring>

namespace ows::io {

std::size_t take_answer(std::span<std::byte> buffer, const void *data, std::uint64_t size) noexcept {
    const auto bytes = static_cast<std::size_t>(std::min<std::uint64_t>(size, buffer.size()));
    if (bytes > 0 && data != buffer.data()) std::memmove(buffer.data(), data, bytes);
    return bytes;
}

std::string failure_reason(std::span<const std::byte> buffer, const void *data, std::uint64_t size) {
    constexpr std::size_t most_bytes = 700;
    if (data == nullptr || data == buffer.data()) return {};
    std::string text(static_cast<const char *>(data),
                     static_cast<std::size_t>(std::min<std::uint64_t>(size, most_bytes + 1)));
    std::size_t end = std::min({text.find('\0'), text.size(), most_bytes});
    // Not in the middle of a character.
    while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) --end;
    text.resize(end);
    text.erase(text.find_last_not_of(". \t\r\n") + 1);
    return text.empty() ? text : text + ".";
}

class HostFiles::File final : public Readable {
public:
    File(HostFiles &files, std::string path) : files_(files), path_(std::move(path)) {
        const ows_status status = files.reader_.open(files.reader_.user, path_.c_str(), &handle_, &size_);
        if (status == OWS_ERROR_ABSENT) throw Error(status, path_ + ": the file reader has no such file.");
        if (status != OWS_OK) throw Error(OWS_ERROR_UNAVAILABLE, path_ + ": the file reader could not open it.");
    }
    File(const File &) = delete;
    File &operator=(const File &) = delete;
    ~File() override {
        if (files_.reader_.close != nullptr) files_.reader_.close(files_.reader_.user, handle_);
    }

    [[nodiscard]] std::uint64_t handle() const noexcept { return handle_; }
    [[nodiscard]] std::uint64_t size() const noexcept override { return size_; }

    std::size_t read(std::uint64_t offset, std::span<std::byte> into) override {
        if (offset >= size_ || into.empty()) return 0;
        const Wait answer =
            files_.read(handle_, offset, into.first(std::min<std::uint64_t>(into.size(), size_ - offset)));
        if (answer.status == OWS_OK) return answer.size;
        throw Error(OWS_ERROR_UNAVAILABLE, path_ + ": the file reader failed at byte " + std::to_string(offset) +
                                               (answer.reason.empty() ? "." : ": " + answer.reason));
    }

private:
    HostFiles &files_;
    std::string path_;
    std::uint64_t handle_ = 0;
    std::uint64_t size_ = 0;
};

std::shared_ptr<Readable> HostFiles::open(const std::string &path) { return std::make_shared<File>(*this, path); }

std::uint64_t HostFiles::handle_of(const Readable &file) noexcept { return static_cast<const File &>(file).handle(); }

HostFiles::Wait HostFiles::read(std::uint64_t file, std::uint64_t offset, std::span<std::byte> into) {
    std::unique_lock lock(mutex_);
    const std::uint64_t id = waits_.insert({into});
    lock.unlock();
    ows_request request{};
    request.world = world_;
    request.id = id | blocking_bit;
    request.file = file;
    request.offset = offset;
    request.size = into.size();
    request.buffer = into.data();
    request.flags = OWS_REQUEST_BLOCKING;
    reader_.read(reader_.user, &request);
    lock.lock();
    answered_.wait(lock, [&] { return waits_.find(id)->done; });
    Wait answer = std::move(*waits_.find(id));
    waits_.erase(id);
    return answer;
}

bool HostFiles::complete(std::uint64_t id, ows_status result, const void *data, std::uint64_t size) {
    const std::scoped_lock lock(mutex_);
    Wait *wait = waits_.find(id & ~blocking_bit);
    if (wait == nullptr || wait->done) return false;
    wait->done = true;
    wait->status = result;
    if (result == OWS_OK) wait->size = take_answer(wait->buffer, data, size);
    answered_.notify_all();
    if (result != OWS_OK) wait->reason = failure_reason(wait->buffer, data, size);
    return true;
}

} // namespace ows::io
