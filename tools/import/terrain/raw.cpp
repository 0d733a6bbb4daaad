// Heightmaps without a header: SRTM .hgt, and raw samples.

#include "common/failure.hpp"
#include "common/file.hpp"
#include "common/text.hpp"
#include "common/units.hpp"
#include "import/terrain/byte_stream.hpp"
#include "import/terrain/formats.hpp"
#include "import/terrain/raw_readings.hpp"

#include <cmath>
#include <regex>

namespace ows::tools {
namespace {

constexpr double hgt_void = -32768;

HeightSource stream_source(const std::shared_ptr<ByteStream> &stream, SampleType type, uint32_t width, uint32_t height,
                           bool big_endian) {
    const auto read_row = [stream, type, big_endian](std::span<unsigned char> row) {
        stream->read(row);
        for (size_t at = 0; big_endian && at < row.size(); at += type.bytes)
            std::reverse(row.data() + at, row.data() + at + type.bytes);
    };
    return {type, width, height, std::nullopt, read_row};
}

std::unique_ptr<ByteStream> open_hgt_bytes(const std::string &name, Feedback &feedback) {
    if (InputFile file(name); file.size() >= 4 && file.read(0, 4) == "PK\3\4")
        return open_zip_member(name, ".hgt", feedback);
    return lower(name).ends_with(".gz") ? open_gzip(name, feedback) : open_plain(name);
}

// 0 unless the bytes are a square of such samples.
uint32_t square_side(uint64_t bytes, uint32_t sample_bytes) {
    const auto side = static_cast<uint64_t>(std::llround(std::sqrt(static_cast<double>(bytes) / sample_bytes)));
    return side * side * sample_bytes == bytes ? static_cast<uint32_t>(side) : 0;
}

// The type that an option or the file's extension states.
std::optional<SampleType> stated_raw_type(const InputFile &file, const Arguments &options) {
    if (options.has("--raw-type")) return sample_type(lower(options.text("--raw-type")));
    const std::string extension = extension_of(file.name());
    if (is_one_of(extension, {".r32", ".f32"})) return sample_type("f32");
    if (extension == ".r16") return sample_type("u16");
    return std::nullopt;
}

SampleType raw_sample_type(const InputFile &file, const Arguments &options, uint64_t samples) {
    if (const auto type = stated_raw_type(file, options)) return *type;
    const std::string extension = extension_of(file.name());
    if (extension == ".hgt")
        refuse("{}: to read a .hgt file as raw, give --raw-type i16 --byte-order big.", file.name());
    if (file.size() == samples * 4)
        refuse("{} has 4 bytes a sample. Say what they are with --raw-type f32, u32 or i32.", file.name());
    return sample_type(extension == ".r8" || file.size() == samples ? "u8" : "u16");
}

} // namespace

std::optional<std::array<int, 2>> srtm_corner(const std::string &name) {
    static const std::regex pattern(R"(([ns])(\d\d)_?([ew])(\d\d\d)(?!\d))");
    const std::string text = lower(to_name(to_path(name).filename()));
    std::smatch match;
    if (!std::regex_search(text, match, pattern)) return std::nullopt;
    return std::array{std::stoi(match[4]) * (match[3] == "w" ? -1 : 1),
                      std::stoi(match[2]) * (match[1] == "s" ? -1 : 1)};
}

HeightSource open_hgt(const std::string &name, const Arguments &, Feedback &feedback) {
    const std::shared_ptr<ByteStream> stream = open_hgt_bytes(name, feedback);
    const uint32_t side = square_side(stream->size(), 2);
    if (side < 2)
        refuse("{}: {} are not a square of 16-bit samples, such as 1201 x 1201 or 3601 x 3601. Is it cut short?", name,
               counted(stream->size(), "byte"));
    check_sides(name, side, side);
    HeightSource source = stream_source(stream, sample_type("i16"), side, side, true);
    source.void_value = hgt_void;
    if (const auto corner = srtm_corner(name)) {
        const double step = 1.0 / (side - 1);
        source.georeference = {{(*corner)[0] + 0.0, (*corner)[1] + 1.0}, {step, -step}, Georeference::Unit::degrees};
    }
    return source;
}

void ask_for_raw_size(const std::string &name) {
    const InputFile file(name);
    std::string hint;
    for (const uint32_t bytes : {2U, 4U, 1U})
        if (const uint32_t side = square_side(file.size(), bytes); side != 0)
            hint += fmt::format("{} {}x{} at {} bits", hint.empty() ? " Its length would fit" : ", or", side, side,
                                bytes * 8);
    refuse("{} is raw, so it does not say its size. Give it with --raw-size WxH.{}{}", name, hint,
           hint.empty() ? "" : ".");
}

uint32_t square_raw_side(const std::string &name, const Arguments &options) {
    const InputFile file(name);
    const auto type = stated_raw_type(file, options);
    return square_side(file.size(), type ? type->bytes : extension_of(name) == ".r8" ? 1 : 2);
}

HeightSource open_raw(const std::string &name, const Arguments &options, Feedback &feedback) {
    const InputFile file(name);
    if (!options.has("--raw-size")) ask_for_raw_size(name);
    const auto raw_size = parse_integers("--raw-size", options.text("--raw-size"), 1, 2, 1);
    const std::string byte_order = lower(options.text("--byte-order"));
    if (!is_one_of(byte_order, {"", "little", "big"}))
        refuse("--byte-order is little or big, not {}.", excerpt(byte_order));
    const auto width = static_cast<uint32_t>(raw_size.front());
    const auto height = static_cast<uint32_t>(raw_size.back());
    const uint64_t samples = uint64_t{width} * height;
    const SampleType type = raw_sample_type(file, options, samples);
    if (file.size() != samples * type.bytes)
        refuse("{} has {}, but {} x {} samples of type {} take {}. Check --raw-size and --raw-type.", name,
               counted(file.size(), "byte"), width, height, type.name, grouped(samples * type.bytes));
    return with_readings_compared(stream_source(open_plain(name), type, width, height, byte_order == "big"), name,
                                  options, feedback);
}

} // namespace ows::tools
