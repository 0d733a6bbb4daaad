#include "format/filter.hpp"

#include <algorithm>

namespace ows::format {
namespace {

// An unaligned array of unsigned numbers, whose arithmetic wraps.
template <class T>
class Numbers {
public:
    explicit Numbers(std::span<std::byte> bytes) noexcept : data_(bytes.data()), count_(bytes.size() / sizeof(T)) {}

    void subtract(std::size_t distance) const noexcept {
        for (std::size_t at = count_; at-- > distance;) set(at, static_cast<T>(get(at) - get(at - distance)));
    }
    void add_rows(std::size_t distance) const noexcept {
        for (std::size_t at = distance; at < count_; ++at) set(at, static_cast<T>(get(at) + get(at - distance)));
    }
    void accumulate() const noexcept {
        T sum = 0;
        for (std::size_t at = 0; at < count_; ++at) {
            sum = static_cast<T>(sum + get(at));
            set(at, sum);
        }
    }

    // Zigzag: 0, -1, 1, -2 become 0, 1, 2, 3, so that small differences of either sign have zero high bytes.
    void fold_signs() const noexcept {
        for (std::size_t at = 0; at < count_; ++at) {
            set(at, static_cast<T>((get(at) << 1U) ^ (T{0} - (get(at) >> ((8 * sizeof(T)) - 1)))));
        }
    }
    void unfold_signs() const noexcept {
        for (std::size_t at = 0; at < count_; ++at) set(at, static_cast<T>((get(at) >> 1U) ^ (T{0} - (get(at) & 1U))));
    }

    template <bool Undo>
    void shuffle(std::byte *scratch) const noexcept {
        constexpr std::size_t block_count = shuffle_block_bytes / sizeof(T);
        for (std::size_t start = 0; start < count_; start += block_count) {
            const std::size_t count = std::min(block_count, count_ - start);
            std::byte *block = data_ + (start * sizeof(T));
            std::memcpy(scratch, block, count * sizeof(T));
            for (std::size_t at = 0; at < count; ++at) {
                for (std::size_t part = 0; part < sizeof(T); ++part) {
                    const std::size_t plain = (at * sizeof(T)) + part;
                    const std::size_t shuffled = (part * count) + at;
                    block[Undo ? plain : shuffled] = scratch[Undo ? shuffled : plain];
                }
            }
        }
    }

private:
    [[nodiscard]] T get(std::size_t at) const noexcept { return load<T>(data_ + (at * sizeof(T))); }
    void set(std::size_t at, T value) const noexcept { put(data_ + (at * sizeof(T)), value); }

    std::byte *data_;
    std::size_t count_;
};

template <class Body>
void with_numbers(const Filter &filter, std::span<std::byte> bytes, Body body) noexcept {
    switch (filter.element_bytes) {
    case 2: body(Numbers<std::uint16_t>(bytes)); break;
    case 4: body(Numbers<std::uint32_t>(bytes)); break;
    case 8: body(Numbers<std::uint64_t>(bytes)); break;
    default: body(Numbers<std::uint8_t>(bytes)); break;
    }
}

} // namespace

void apply_filter(const Filter &filter, std::span<std::byte> bytes, std::byte *scratch) noexcept {
    with_numbers(filter, bytes, [&](const auto numbers) {
        if (filter.row_elements != 0) numbers.subtract(filter.row_elements);
        if (filter.delta) numbers.subtract(1);
        if (filter.delta || filter.row_elements != 0) numbers.fold_signs();
        if (filter.shuffle) numbers.template shuffle<false>(scratch);
    });
}

void undo_filter(const Filter &filter, std::span<std::byte> bytes, std::byte *scratch) noexcept {
    with_numbers(filter, bytes, [filter, scratch](const auto numbers) {
        if (filter.shuffle) numbers.template shuffle<true>(scratch);
        if (filter.delta || filter.row_elements != 0) numbers.unfold_signs();
        if (filter.delta) numbers.accumulate();
        if (filter.row_elements != 0) numbers.add_rows(filter.row_elements);
    });
}

} // namespace ows::format
