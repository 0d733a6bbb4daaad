#pragma once

#include "grid/spans.hpp"
#include "interest/bricks.hpp"

#include <span>

namespace ows::predict {

// A forecast in the making: an outlook for each brick that it reaches.
class Sketch {
public:
    struct Sheet {
        Key brick{};
        BrickShape shape;
        interest::Outlook outlook;
    };

    void clear() noexcept {
        for (const Sheet &sheet : sheets_) places_.erase(sheet.brick);
        sheets_.clear();
    }

    // Finds or adds the brick's sheet. An empty one has the brick's index read.
    Sheet &sheet_of(const Key &brick, const BrickShape &shape) {
        std::size_t &latest = latest_[static_cast<std::uint32_t>(brick.x >> shape.bits(0)) % latest_.size()];
        if (latest < sheets_.size() && sheets_[latest].brick == brick) return sheets_[latest];
        std::uint32_t &place = places_[brick];
        if (place == 0) {
            sheets_.push_back({brick, shape, {}});
            place = static_cast<std::uint32_t>(sheets_.size());
        }
        latest = place - 1;
        return sheets_[latest];
    }
    // Where the brick is among the sheets, or no_id.
    [[nodiscard]] std::uint32_t place_of(const Key &brick) const noexcept {
        const std::uint32_t *place = places_.find(brick);
        return place != nullptr ? *place - 1 : no_id;
    }

    // Gives each cell of a run the code time_of(x), unless it has a sooner one. Returns how many cells were new.
    template <class TimeOf>
    std::size_t add(Key cell, const BrickShape &shape, Urgency base, std::uint8_t pressing_code, const Run &run,
                    TimeOf &&time_of) {
        std::size_t added = 0;
        cell.y = static_cast<std::int32_t>(run.y);
        cell.z = static_cast<std::int32_t>(run.z);
        for (std::int64_t x = run.first; x <= run.last;) {
            cell.x = static_cast<std::int32_t>(x);
            interest::Outlook &outlook = sheet_of(shape.brick_of(cell), shape).outlook;
            outlook.base = base;
            outlook.pressing_code = pressing_code;
            const std::int64_t last = std::min(run.last, x | shape.mask(0));
            for (std::uint32_t slot = shape.slot_of(cell); x <= last; ++x, ++slot) {
                const std::uint8_t code = time_of(x);
                const bool is_new = !outlook.cells.has(slot);
                outlook.times[slot] = is_new ? code : std::min(outlook.times[slot], code);
                outlook.soonest = std::min(outlook.soonest, code);
                outlook.cells.add(slot);
                added += is_new ? 1 : 0;
            }
        }
        return added;
    }

    // Marks the likely cells that will be required by the time that the host has uploaded them, as far as that takes
    // any: upload_s(brick).
    template <class Time>
    void mark_early(Time &&upload_s) {
        for (Sheet &sheet : sheets_) {
            if (upload_s(sheet.brick) <= 0) continue;
            interest::Outlook &outlook = sheet.outlook;
            const std::uint8_t latest = interest::Outlook::time_code((1.2 * upload_s(sheet.brick)) + 0.05);
            outlook.early = outlook.cells.where([&](std::uint32_t slot) { return outlook.times[slot] <= latest; });
        }
    }

    [[nodiscard]] std::span<const Sheet> sheets() const noexcept { return sheets_; }
    [[nodiscard]] std::size_t bytes() const noexcept { return (sheets_.capacity() * sizeof(Sheet)) + places_.bytes(); }

private:
    std::vector<Sheet> sheets_;
    FlatMap<Key, std::uint32_t, KeyHash> places_; // Counted from 1.
    std::array<std::size_t, 16> latest_{};        // For each column of bricks, the sheet that the last row met.
};

} // namespace ows::predict
