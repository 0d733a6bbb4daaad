#include "import/maps/spool.hpp"

#include "common/failure.hpp"
#include "common/file.hpp"

#include <algorithm>
#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

namespace ows::tools::maps {
namespace {

constexpr size_t spool_buffer_bytes = size_t{8} << 20U;
constexpr size_t spool_entry_bytes = 128;

} // namespace

ChunkSpool::~ChunkSpool() {
    file_.close();
    if (std::error_code ignored; !path_.empty()) std::filesystem::remove(path_, ignored);
}

void ChunkSpool::add(const Key &key, std::string_view bytes) {
    if (latest_ == nullptr || latest_->first != key) latest_ = &*buffers_.try_emplace(key).first;
    latest_->second.append(bytes);
    buffered_bytes_ += bytes.size();
    if (buffered_bytes_ + (buffers_.size() * spool_entry_bytes) > spool_buffer_bytes) spill();
}

void ChunkSpool::spill() {
    if (path_.empty()) {
        std::filesystem::path beside = std::filesystem::absolute(to_path(output_)).lexically_normal();
        if (!beside.has_filename()) beside = beside.parent_path();
        path_ = beside.replace_filename(fmt::format(".owstream-{:08x}-chunks.tmp", std::random_device()()));
        file_.open(path_, std::ios::binary | std::ios::in | std::ios::out | std::ios::trunc);
        check_file();
        // This works where an open file can be removed, and then not even a kill leaves it behind.
        std::error_code ignored;
        std::filesystem::remove(path_, ignored);
    }
    for (const auto &[key, bytes] : buffers_) {
        runs_.push_back({key, file_bytes_, bytes.size()});
        file_ << bytes;
        file_bytes_ += bytes.size();
    }
    file_.flush();
    check_file();
    buffers_.clear();
    latest_ = nullptr;
    buffered_bytes_ = 0;
}

void ChunkSpool::drain(Feedback &feedback, const std::function<void(const Key &, const std::string &)> &take) {
    if (!runs_.empty()) spill();
    const size_t total = buffers_.size() + runs_.size();
    size_t done = 0;
    for (const auto &[key, bytes] : buffers_) {
        feedback.progress("Placing", done++, total);
        take(key, bytes);
    }
    std::sort(runs_.begin(), runs_.end());
    std::string bytes;
    for (uint64_t position = file_bytes_; !runs_.empty(); runs_.pop_front()) {
        feedback.progress("Placing", done++, total);
        const Run &run = runs_.front();
        const size_t start = bytes.size();
        bytes.resize(start + static_cast<size_t>(run.size));
        // Most runs follow the one before, and a seek would discard the stream's buffer.
        if (std::exchange(position, run.offset + run.size) != run.offset)
            file_.seekg(static_cast<std::streamoff>(run.offset));
        file_.read(&bytes[start], static_cast<std::streamsize>(run.size));
        check_file();
        if (runs_.size() > 1 && runs_[1].key == run.key) continue;
        take(run.key, bytes);
        bytes.clear();
    }
}

void ChunkSpool::check_file() const {
    if (!file_)
        refuse("A temporary file in {} cannot be used: {}.", to_name(path_.parent_path()),
               std::generic_category().message(errno));
}

} // namespace ows::tools::maps
