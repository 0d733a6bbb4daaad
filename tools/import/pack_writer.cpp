#include "import/pack_writer.hpp"

#include "common/failure.hpp"

namespace ows::tools {

PackWriter::PackWriter(const PackOptions &options, Feedback &feedback) : feedback_(feedback) {
    auto desc = sized<ows_pack_desc>();
    desc.path = options.path.c_str();
    desc.name = options.name.c_str();
    desc.slice_cells = options.slice_cells;
    desc.compression = options.compression;
    desc.on_progress = on_progress;
    desc.user = this;
    check_call(ows_pack_create(&desc, &pack_, &error_));
}

PackWriter::~PackWriter() { ows_pack_discard(pack_); }

uint8_t PackWriter::add_layer(const ows_pack_layer_desc &desc) {
    uint32_t layer = 0;
    check_call(ows_pack_add_layer(pack_, &desc, &layer, &error_));
    return static_cast<uint8_t>(layer);
}

void PackWriter::add_chunk(uint8_t layer, const std::array<int32_t, 3> &cell, const void *data, size_t size) {
    auto desc = sized<ows_pack_chunk_desc>();
    desc.key = {cell[0], cell[1], cell[2], 0, layer, 0};
    desc.data = data;
    desc.size = size;
    check_call(ows_pack_add_chunk(pack_, &desc, &error_));
    ++chunks_;
    raw_bytes_ += size;
}

void PackWriter::finish() { check_call(ows_pack_finish(std::exchange(pack_, nullptr), &error_)); }

int32_t PackWriter::on_progress(void *user, uint64_t done, uint64_t total) noexcept {
    auto &writer = *static_cast<PackWriter *>(user);
    try {
        writer.feedback_.progress("Compressing", done, total);
        return 0;
    } catch (...) {
        writer.stopped_ = std::current_exception();
        return 1;
    }
}

void PackWriter::check_call(ows_status status) const {
    if (status != OWS_OK && stopped_) std::rethrow_exception(stopped_);
    check(status, error_);
}

} // namespace ows::tools
