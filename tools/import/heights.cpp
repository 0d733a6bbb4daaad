#include "import/heights.hpp"

#include "common/failure.hpp"
#include "common/text.hpp"

#include <cmath>
#include <cstring>
#include <limits>

namespace ows::tools {
namespace {

constexpr double default_height_steps = 64;
constexpr double max_height_steps = 4096;
constexpr uint64_t max_band_bytes = uint64_t{1} << 30;

// The world's axis along which rows follow each other: z for "--cell-size 16,0,16", otherwise y.
size_t row_axis(const std::vector<double> &cell_size) { return cell_size.size() == 3 && cell_size[1] == 0 ? 2 : 1; }

double as_sample(double value, const SampleType &type) {
    const double range = std::ldexp(1, static_cast<int>(8 * type.bytes));
    const double least = type.is_signed ? -range / 2 : 0;
    // The least float is usually written rounded, as -3.4028235e38.
    constexpr double most_float = std::numeric_limits<float>::max();
    if (type.is_float && std::abs(value) < most_float * (1 + 1e-7))
        return static_cast<float>(std::clamp(value, -most_float, most_float));
    if (type.is_float || value < least || value >= least + range || value != std::floor(value))
        refuse("--void {} is not a value that {} samples can have.", value, type.name);
    return value;
}

HeightsLayout layout_of(const HeightSource &source, const ImportRequest &request) {
    HeightsLayout layout;
    layout.type = source.type;
    layout.samples = {source.width, source.height};
    layout.steps = height_steps(request.cell_size);
    layout.void_value = request.void_value ? as_sample(*request.void_value, source.type) : source.void_value;
    if (!request.metres_per_sample.empty())
        layout.spacing = {request.metres_per_sample.front(), request.metres_per_sample.back()};
    if (layout.spacing[0] <= 0 || layout.spacing[1] <= 0) refuse("--metres-per-sample must be above 0.");
    return layout;
}

uint8_t add_heights_layer(const HeightsLayout &layout, const ImportRequest &request, PackWriter &writer) {
    const std::string metadata = layout.to_json();
    auto desc = sized<ows_pack_layer_desc>();
    desc.name = request.layer.empty() ? "heights" : request.layer.c_str();
    desc.cell_size[0] = layout.steps[0] * layout.spacing[0];
    desc.cell_size[row_axis(request.cell_size)] = layout.steps[1] * layout.spacing[1];
    desc.format = heights_format;
    desc.metadata = metadata.data();
    desc.metadata_size = metadata.size();
    desc.element_bytes = layout.type.bytes;
    desc.row_elements = layout.steps[0] + 1;
    return writer.add_layer(desc);
}

// The rows of one row of cells. Past the source's last column and row, it repeats them.
class HeightBand {
public:
    HeightBand(const HeightSource &source, const HeightsLayout &layout, const std::string &input)
        : source_(source), layout_(layout),
          stride_((size_t{layout.cells(0)} * layout.steps[0] + 1) * layout.type.bytes) {
        const uint64_t bytes = uint64_t{stride_} * (layout.steps[1] + 1);
        if (bytes > max_band_bytes)
            refuse("{}: one row of cells would take {}, and the limit is {}. Make --cell-size smaller.", input,
                   bytes_text(bytes), bytes_text(max_band_bytes));
        rows_.resize(static_cast<size_t>(bytes));
        read_row(layout.steps[1]);
    }

    void advance() {
        std::memcpy(row(0), row(layout_.steps[1]), stride_);
        for (size_t y = 1; y <= layout_.steps[1]; ++y) {
            if (rows_read_ < source_.height)
                read_row(y);
            else
                std::memcpy(row(y), row(y - 1), stride_);
        }
    }

    void copy_cell(size_t cell, std::vector<unsigned char> &chunk) {
        const size_t row_bytes = layout_.chunk_row_bytes();
        for (size_t y = 0; y <= layout_.steps[1]; ++y)
            std::memcpy(&chunk[y * row_bytes], row(y) + cell * layout_.steps[0] * layout_.type.bytes, row_bytes);
    }

private:
    unsigned char *row(size_t y) { return &rows_[y * stride_]; }

    void read_row(size_t y) {
        const size_t sample_bytes = layout_.type.bytes;
        const size_t real_bytes = source_.width * sample_bytes;
        unsigned char *samples = row(y);
        source_.read_row({samples, real_bytes});
        for (size_t at = real_bytes; at < stride_; ++at) samples[at] = samples[at - sample_bytes];
        ++rows_read_;
    }

    const HeightSource &source_;
    const HeightsLayout &layout_;
    size_t stride_;
    std::vector<unsigned char> rows_;
    uint32_t rows_read_ = 0;
};

} // namespace

std::array<uint32_t, 2> height_steps(const std::vector<double> &cell_size) {
    if (cell_size.size() == 3 && cell_size[1] != 0 && cell_size[2] != 0)
        refuse("A heightmap is cut along two axes: give --cell-size X,Y for a Z-up world, or X,0,Z for a Y-up one.");
    std::array<double, 2> steps{default_height_steps, default_height_steps};
    if (!cell_size.empty()) steps = {cell_size[0], cell_size[cell_size.size() == 1 ? 0 : row_axis(cell_size)]};
    for (const double step : steps)
        if (step < 1 || step > max_height_steps || step != std::floor(step))
            refuse("--cell-size counts a heightmap's samples, so {} must be a whole number from 1 to {}. Set their "
                   "distance with --metres-per-sample.",
                   step, max_height_steps);
    return {static_cast<uint32_t>(steps[0]), static_cast<uint32_t>(steps[1])};
}

void write_heights(const HeightSource &source, const ImportRequest &request, PackWriter &writer, Feedback &feedback) {
    const HeightsLayout layout = layout_of(source, request);
    const uint8_t layer = add_heights_layer(layout, request, writer);
    HeightBand band(source, layout, request.input);
    std::vector<unsigned char> chunk(layout.chunk_bytes());
    const uint64_t total = uint64_t{layout.cells(0)} * layout.cells(1);
    for (uint32_t row = 0; row < layout.cells(1); ++row) {
        band.advance();
        for (uint32_t column = 0; column < layout.cells(0); ++column) {
            feedback.progress("Cutting into cells", uint64_t{row} * layout.cells(0) + column, total);
            band.copy_cell(column, chunk);
            std::array<int32_t, 3> cell{static_cast<int32_t>(column), 0, 0};
            cell[row_axis(request.cell_size)] = static_cast<int32_t>(row);
            writer.add_chunk(layer, cell, chunk.data(), chunk.size());
        }
    }
}

} // namespace ows::tools
