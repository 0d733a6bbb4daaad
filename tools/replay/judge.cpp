#include "replay/judge.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace ows::tools {

// An observer's required part in one layer.
struct LatenessJudge::Reach {
    const ows_layer_info &layer;
    const Vec3 &position;
    double radius;
    bool is_box;

    // The cells of the layer that may be within reach along an axis, with one to spare for rounding.
    [[nodiscard]] std::array<int64_t, 2> range(size_t axis) const {
        const double size = layer.cell_size[axis];
        if (size == 0) return {0, 0};
        const auto cell = [&](double at, double spare) {
            return static_cast<int64_t>(std::clamp(std::floor(at / size) + spare, -1e10, 1e10));
        };
        return {std::max<int64_t>(cell(position[axis] - radius, -1), layer.min_cell[axis]),
                std::min<int64_t>(cell(position[axis] + radius, 1), layer.max_cell[axis])};
    }

    // Adds one axis to a cell's distance: the squared distance for a sphere, the largest gap for a box.
    [[nodiscard]] double with_gap(double so_far, size_t axis, int64_t cell) const {
        const double size = layer.cell_size[axis];
        if (size == 0) return so_far;
        const double gap = std::max({static_cast<double>(cell) * size - position[axis],
                                     position[axis] - static_cast<double>(cell + 1) * size, 0.0});
        return is_box ? std::max(so_far, gap) : so_far + gap * gap;
    }

    [[nodiscard]] bool covers(double distance) const { return distance <= (is_box ? radius : radius * radius); }
};

size_t LatenessJudge::RunHash::operator()(const Run &run) const noexcept {
    uint64_t hash = run.space_and_layer;
    for (const int32_t part : {run.x, run.y, run.z}) hash = (hash ^ static_cast<uint32_t>(part)) * 0x9E3779B97F4A7C15U;
    return static_cast<size_t>(hash ^ hash >> 32);
}

LatenessJudge::LatenessJudge(const World &catalogue, Feedback &feedback) : layers_(catalogue.layers()) {
    uint64_t count = 0;
    catalogue.for_each_chunk([&](const ows_chunk_entry &entry) {
        feedback.progress("Listing", count++, 0);
        set_missing(entry.key, true);
    });
}

void LatenessJudge::note(const ows_event &event) {
    if (event.kind == OWS_EVENT_LOAD || event.kind == OWS_EVENT_EVICT)
        set_missing(event.key, event.kind == OWS_EVENT_EVICT);
}

void LatenessJudge::set_missing(const ows_key &key, bool missing) {
    if (key.lod != 0) return;
    uint64_t &bits = missing_[{key.x >> 6, key.y, key.z, uint32_t{key.space} << 8 | key.layer}];
    const uint64_t bit = uint64_t{1} << (key.x & 63);
    bits = missing ? bits | bit : bits & ~bit;
}

void LatenessJudge::find_missing(const Sample &observer, double radius, uint32_t shape, size_t most,
                                 std::vector<ows_key> &found) const {
    for (uint32_t layer = 0; layer < layers_.size(); ++layer) {
        const Reach reach{layers_[layer], observer.position, radius, shape == OWS_SHAPE_BOX};
        const auto [first_y, last_y] = reach.range(1);
        const auto [first_z, last_z] = reach.range(2);
        for (int64_t z = first_z; z <= last_z; ++z)
            for (int64_t y = first_y; y <= last_y; ++y) {
                const double row_gap = reach.with_gap(reach.with_gap(0, 2, z), 1, y);
                const Run run{0, static_cast<int32_t>(y), static_cast<int32_t>(z),
                              uint32_t{observer.space} << 8 | layer};
                if (found.size() >= most) return;
                if (reach.covers(row_gap)) find_in_row(reach, run, row_gap, found);
            }
    }
}

void LatenessJudge::find_in_row(const Reach &reach, Run run, double row_gap, std::vector<ows_key> &found) const {
    const auto [first, last] = reach.range(0);
    for (int64_t block = first >> 6; block <= last >> 6; ++block) {
        run.x = static_cast<int32_t>(block);
        const auto cells = missing_.find(run);
        if (cells == missing_.end()) continue;
        for (uint64_t bits = cells->second; bits != 0; bits &= bits - 1) {
            const int64_t x = block * 64 + std::countr_zero(bits);
            if (x >= first && x <= last && reach.covers(reach.with_gap(row_gap, 0, x)))
                found.push_back({static_cast<int32_t>(x), run.y, run.z, static_cast<uint16_t>(run.space_and_layer >> 8),
                                 static_cast<uint8_t>(run.space_and_layer), 0});
        }
    }
}

} // namespace ows::tools
