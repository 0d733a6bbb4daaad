#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>

namespace ows::test::sim {

// SplitMix64's finaliser, over a sum that depends on the order of its parts.
constexpr std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
    std::uint64_t value = (a * 0x9E3779B97F4A7C15U) + b + 0x632BE59BD9B4E019U;
    value = (value ^ (value >> 30U)) * 0xBF58476D1CE4E5B9U;
    value = (value ^ (value >> 27U)) * 0x94D049BB133111EBU;
    return value ^ (value >> 31U);
}

// Unlike the standard distributions, it gives the same numbers with every library.
class Random {
public:
    explicit Random(std::uint64_t seed) : seed_(seed) {}

    std::uint64_t next() { return mix(seed_, ++count_); }
    std::uint32_t below(std::size_t limit) { return static_cast<std::uint32_t>(next() % limit); }
    int between(int first, int last) {
        return first + static_cast<int>(below(static_cast<std::size_t>(last - first) + 1));
    }
    double real(double low, double high) { return low + ((high - low) * static_cast<double>(next() >> 11U) * 0x1p-53); }
    bool chance(double probability) { return probability > 0 && real(0, 1) < probability; }

    template <class T>
    T pick(std::initializer_list<T> choices) {
        return choices.begin()[below(choices.size())];
    }
    // It must not be empty.
    template <class Container>
    auto among(Container &items) {
        return std::next(items.begin(), below(items.size()));
    }

private:
    std::uint64_t seed_;
    std::uint64_t count_ = 0;
};

} // namespace ows::test::sim
