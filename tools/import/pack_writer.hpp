#pragma once

#include "common/feedback.hpp"

#include <owstream/pack.h>

#include <array>
#include <exception>
#include <string>

namespace ows::tools {

struct PackOptions {
    std::string path;
    std::string name;
    uint32_t slice_cells = 0;
    int32_t compression = 0; // As in ows_pack_desc.
};

// A pack being written. Unless `finish` succeeds, the old output stays and no temporary file does.
class PackWriter {
public:
    PackWriter(const PackOptions &options, Feedback &feedback);
    ~PackWriter();
    PackWriter(const PackWriter &) = delete;
    PackWriter &operator=(const PackWriter &) = delete;

    uint8_t add_layer(const ows_pack_layer_desc &desc);
    void add_chunk(uint8_t layer, const std::array<int32_t, 3> &cell, const void *data, size_t size);
    void finish();

    [[nodiscard]] uint64_t chunks() const { return chunks_; }
    [[nodiscard]] uint64_t raw_bytes() const { return raw_bytes_; }

private:
    static int32_t on_progress(void *user, uint64_t done, uint64_t total) noexcept;
    void check_call(ows_status status) const;

    Feedback &feedback_;
    ows_pack *pack_ = nullptr;
    ows_error error_{};
    std::exception_ptr stopped_;
    uint64_t chunks_ = 0;
    uint64_t raw_bytes_ = 0;
};

} // namespace ows::tools
