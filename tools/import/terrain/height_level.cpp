#include "import/terrain/height_level.hpp"

#include "common/failure.hpp"
#include "common/text.hpp"

#include <cstring>

namespace ows::tools {

HeightLevel::HeightLevel(const HeightsLayout &layout, const std::string &input, uint8_t layer, uint8_t lod,
                         bool backwards)
    : layout_(layout), layer_(layer), lod_(lod), backwards_(backwards),
      cells_{layout.cells(layout.whole(), 0, lod), layout.cells(layout.whole(), 1, lod)},
      cell_row_(backwards ? cells_[1].last : cells_[1].first) {
    constexpr uint64_t max_band_bytes = uint64_t{1} << 30;
    const uint64_t stride = (static_cast<uint64_t>(cells_[0].size()) * layout.steps[0] + 1) * layout.type.bytes;
    const uint64_t bytes = stride * (layout.steps[1] + 1);
    if (bytes > max_band_bytes)
        refuse("{}: one row of cells would take {}, and the limit is {}. Make --cell-size smaller.", input,
               bytes_text(bytes), bytes_text(max_band_bytes));
    stride_ = static_cast<size_t>(stride);
    rows_.resize(static_cast<size_t>(bytes));
}

int64_t HeightLevel::sample_at(size_t axis, int64_t cell, int64_t step) const {
    return ((cell * layout_.steps[axis] + step) * (int64_t{1} << lod_)) - layout_.first[axis];
}

void HeightLevel::pick_samples(const unsigned char *samples, unsigned char *out) const {
    const int64_t first = sample_at(0, cells_[0].first, 0), last = layout_.samples[0] - 1, apart = int64_t{1} << lod_;
    // A copy of a known size is one instruction, where any other is a call.
    const auto pick = [&, end = out + stride_](auto bytes) {
        int64_t column = first;
        const auto pick_until = [&](int64_t stop) {
            for (; out != end && column < stop; out += bytes, column += apart)
                std::memcpy(out, samples + (std::clamp<int64_t>(column, 0, last) * bytes), bytes);
        };
        pick_until(0);
        // At level 0, the samples that lie within the map are one run.
        if (const int64_t run = std::min<int64_t>((end - out) / bytes, last + 1 - column); apart == 1 && run > 0) {
            out = std::copy_n(samples + (column * bytes), run * bytes, out);
            column += run;
        }
        pick_until(INT64_MAX);
    };
    if (layout_.type.bytes == 1) pick(std::integral_constant<int, 1>());
    if (layout_.type.bytes == 2) pick(std::integral_constant<int, 2>());
    if (layout_.type.bytes == 4) pick(std::integral_constant<int, 4>());
}

void HeightLevel::offer(int64_t y, const unsigned char *samples, PackWriter &writer) {
    const auto wanted = [this] {
        return std::clamp<int64_t>(sample_at(1, cell_row_, next_row()), 0, layout_.samples[1] - 1);
    };
    while (cells_[1].holds(cell_row_) && wanted() == y) {
        pick_samples(samples, row(next_row()));
        if (++filled_ > layout_.steps[1]) write_cells(writer);
    }
}

std::vector<bool> HeightLevel::present_cells() const {
    std::vector<bool> present(static_cast<size_t>(cells_[0].size()));
    for (const SampleRect &part : layout_.covered()) {
        if (!layout_.cells(part, 1, lod_).holds(cell_row_)) continue;
        const Interval columns = layout_.cells(part, 0, lod_);
        for (int64_t x = columns.first; x <= columns.last; ++x)
            present[static_cast<size_t>(x - cells_[0].first)] = true;
    }
    return present;
}

void HeightLevel::write_cells(PackWriter &writer) {
    const size_t row_bytes = layout_.chunk_row_bytes();
    const std::vector<bool> present = present_cells();
    std::vector<unsigned char> chunk(layout_.chunk_bytes());
    const auto along = static_cast<int32_t>(cell_row_);
    for (size_t cell = 0; cell < present.size(); ++cell) {
        if (!present[cell]) continue;
        for (size_t y = 0; y <= layout_.steps[1]; ++y)
            std::memcpy(&chunk[y * row_bytes], row(y) + cell * layout_.steps[0] * layout_.type.bytes, row_bytes);
        const auto across = static_cast<int32_t>(cells_[0].first + static_cast<int64_t>(cell));
        writer.add_chunk({across, layout_.y_up ? 0 : along, layout_.y_up ? along : 0, 0, layer_, lod_}, chunk.data(),
                         chunk.size());
    }
    // The row that came last is the edge that the next cells share.
    cell_row_ += backwards_ ? -1 : 1;
    filled_ = 0;
    std::memcpy(row(next_row()), row(layout_.steps[1] - next_row()), stride_);
    filled_ = 1;
}

} // namespace ows::tools
