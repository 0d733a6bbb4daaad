#include "import/tiled/tile_data.hpp"

#include "common/text.hpp"
#include "import/base64.hpp"

#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

namespace ows::tools::tiled {
namespace {

constexpr int64_t max_layer_positions = int64_t{1} << 28U;

using ByteSink = std::function<void(std::string_view)>;
using DecodeBlock = std::array<char, 32768>;

// Takes zlib, and gzip with any number of members.
void inflate_blocks(std::string bytes, const Node &source, const ByteSink &sink) {
    z_stream stream{};
    if (inflateInit2(&stream, MAX_WBITS + 32) != Z_OK) throw std::bad_alloc();
    const std::unique_ptr<z_stream, decltype(&inflateEnd)> ending(&stream, inflateEnd);
    stream.next_in = reinterpret_cast<Bytef *>(bytes.data());
    stream.avail_in = static_cast<uInt>(bytes.size());
    DecodeBlock block;
    for (int result = Z_OK; result != Z_STREAM_END;) {
        stream.next_out = reinterpret_cast<Bytef *>(block.data());
        stream.avail_out = static_cast<uInt>(block.size());
        result = inflate(&stream, Z_NO_FLUSH);
        if (result != Z_OK && result != Z_STREAM_END)
            source.fail("the compressed tiles are damaged: {}.", stream.msg != nullptr ? stream.msg : "cut short");
        sink({block.data(), block.size() - stream.avail_out});
        if (result == Z_STREAM_END &&
            std::string_view(bytes).substr(bytes.size() - stream.avail_in).starts_with("\x1F\x8B"))
            result = inflateReset(&stream);
    }
}

void unzstd_blocks(const std::string &bytes, const Node &source, const ByteSink &sink) {
    const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    if (!context) throw std::bad_alloc();
    ZSTD_inBuffer input{bytes.data(), bytes.size(), 0};
    DecodeBlock block;
    for (size_t left = 1; left != 0 || input.pos < input.size;) {
        ZSTD_outBuffer output{block.data(), block.size(), 0};
        left = ZSTD_decompressStream(context.get(), &output, &input);
        if (ZSTD_getErrorCode(left) == ZSTD_error_frameParameter_windowTooLarge)
            source.fail("the tiles are compressed with a window of more than 128 MiB.");
        if (ZSTD_isError(left) != 0) source.fail("the compressed tiles are damaged: {}.", ZSTD_getErrorName(left));
        if (left != 0 && output.pos == 0 && input.pos == input.size)
            source.fail("the compressed tiles are damaged: cut short.");
        sink({block.data(), output.pos});
    }
}

// Gives each gid of a rectangle its place, and stops at the first one too many, whatever else is compressed.
class GidPlacer {
public:
    GidPlacer(const Node &data, std::array<int64_t, 2> first, std::array<int64_t, 2> size, const GidVisit &visit)
        : data_(data), first_(first), size_(size), visit_(visit) {
        if (size[0] * size[1] > max_layer_positions)
            data.fail("a layer of {} x {} tiles passes the limit of {}.", size[0], size[1],
                      grouped(max_layer_positions));
    }

    void add(uint32_t gid, const Node &source) {
        if (count_ == size_[0] * size_[1]) source.fail("there are more tiles than {} x {}.", size_[0], size_[1]);
        if (gid != 0) visit_(first_[0] + (count_ % size_[0]), first_[1] + (count_ / size_[0]), gid, source);
        ++count_;
    }

    void add_bytes(std::string_view bytes) {
        for (const char byte : bytes) {
            partial_ = partial_ >> 8U | uint32_t{static_cast<unsigned char>(byte)} << 24U;
            if (++byte_count_ % 4 == 0) add(partial_, data_);
        }
    }

    void finish(bool may_be_empty) const {
        if (byte_count_ % 4 != 0) data_.fail("the tiles take {}, and each needs 4.", counted(byte_count_, "byte"));
        if (count_ != size_[0] * size_[1] && (count_ != 0 || !may_be_empty))
            data_.fail("there are {}, and {} x {} needs {}.", counted(static_cast<uint64_t>(count_), "tile"), size_[0],
                       size_[1], grouped(static_cast<uint64_t>(size_[0] * size_[1])));
    }

private:
    const Node &data_;
    std::array<int64_t, 2> first_;
    std::array<int64_t, 2> size_;
    const GidVisit &visit_;
    int64_t count_ = 0;
    uint64_t byte_count_ = 0;
    uint32_t partial_ = 0;
};

void decode_gids(const Node &layer, const Node &data, GidPlacer &placer) {
    if (!is_one_of(layer.text_or("encoding"), {"", "csv", "base64"}))
        layer["encoding"].fail("the encoding {} is not csv or base64.", excerpt(layer.text_or("encoding")));
    if (!data.is(Node::Kind::text)) {
        // Some exporters write a flipped gid as a signed number.
        return data.each(
            [&](const Node &n) { placer.add(static_cast<uint32_t>(n.integer(INT32_MIN, UINT32_MAX)), n); });
    }
    const ByteSink sink = [&](std::string_view bytes) { placer.add_bytes(bytes); };
    const std::string compression = layer.text_or("compression");
    if (!is_one_of(compression, {"", "zlib", "gzip", "zstd"}))
        layer["compression"].fail("the compression {} is not zlib, gzip or zstd.", excerpt(compression));
    std::string bytes = from_base64(data.text(), data);
    if (compression.empty() || bytes.empty())
        sink(bytes);
    else if (compression == "zstd")
        unzstd_blocks(bytes, data, sink);
    else
        inflate_blocks(std::move(bytes), data, sink);
}

} // namespace

std::string from_base64(std::string_view text, const Node &source) {
    DecodedBase64 decoded = decode_base64(text);
    if (!decoded.stray.empty()) source.fail("{} cannot be part of base64.", excerpt(decoded.stray));
    return std::move(decoded.bytes);
}

void for_each_gid(const Node &map, const Node &layer, const GidVisit &visit) {
    layer["chunks"].each([&](const Node &chunk) {
        GidPlacer placer(chunk.need("data"), {chunk.need("x").integer(), chunk.need("y").integer()},
                         {chunk.need("width").integer(0), chunk.need("height").integer(0)}, visit);
        decode_gids(layer, chunk["data"], placer);
        placer.finish(false);
    });
    if (layer.has("chunks")) return;
    const bool infinite = map.flag_or("infinite", false);
    if (infinite && !layer.has("data")) return;
    const auto side = [&](const char *key) { return (layer.has(key) ? layer : map).need(key).integer(0); };
    GidPlacer placer(layer.need("data"), {0, 0}, {side("width"), side("height")}, visit);
    decode_gids(layer, layer["data"], placer);
    placer.finish(infinite);
}

} // namespace ows::tools::tiled
