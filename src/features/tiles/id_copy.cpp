#include "features/tiles/id_copy.hpp"

#include <utility>

#if defined(__SSE2__) || defined(_M_X64)
#include <emmintrin.h>
#define OWS_HAS_SSE2
#endif

namespace ows::tiles {
namespace {

constexpr std::size_t id_run = 4;
constexpr std::size_t widest_id_strip = 32;

// Written out for SSE2, because g++ 12 takes these values through the stack, at twice the cost.
template <class Number>
void copy_id_run(const std::byte *from, std::int32_t *to) noexcept {
#ifdef OWS_HAS_SSE2
    __m128i run;
    if constexpr (sizeof(Number) == 1) {
        run = _mm_unpacklo_epi8(_mm_cvtsi32_si128(format::load<std::int32_t>(from)), _mm_setzero_si128());
    } else if constexpr (sizeof(Number) == 2) {
        run = _mm_loadl_epi64(reinterpret_cast<const __m128i *>(from));
    } else {
        run = _mm_loadu_si128(reinterpret_cast<const __m128i *>(from));
    }
    if constexpr (sizeof(Number) < 4) run = _mm_unpacklo_epi16(run, _mm_setzero_si128());
    _mm_storeu_si128(reinterpret_cast<__m128i *>(to), _mm_add_epi32(run, _mm_set1_epi32(value_of(id_field, 0))));
#else
    const auto run = format::load<std::array<Number, id_run>>(from);
    for (std::size_t i = 0; i < id_run; ++i) to[i] = value_of(id_field, run[i]);
#endif
}

// A row is `Runs` runs, and a last one that may overlap them, which is cheaper than a loop and a remainder.
template <class Number, std::size_t Runs>
void copy_id_strip(const std::byte *ids, const Slab &slab, std::size_t width, Rows rows) noexcept {
    const std::size_t from_step = slab.position_step * sizeof(Number);
    const std::size_t last = width - id_run;
    for (std::size_t row = 0, height = slab.height; row < height; ++row) {
        const std::byte *from = ids + (row * from_step);
        std::int32_t *to = rows.first + (row * rows.step);
        for (std::size_t at = 0; at != Runs * id_run; at += id_run) {
            copy_id_run<Number>(from + (at * sizeof(Number)), to + at);
        }
        copy_id_run<Number>(from + (last * sizeof(Number)), to + last);
    }
}

template <class Number, std::size_t... Runs>
constexpr auto id_strip_copiers(std::index_sequence<Runs...>) noexcept {
    return std::array{&copy_id_strip<Number, Runs>...};
}

template <class Number>
void copy_dense_ids(const std::byte *plane, const Slab &slab, Rows rows) noexcept {
    static constexpr auto copiers = id_strip_copiers<Number>(std::make_index_sequence<widest_id_strip / id_run>());
    const std::byte *ids = plane + (slab.position * sizeof(Number));
    std::size_t column = 0;
    while (slab.width - column >= id_run) {
        const std::size_t width = std::min(slab.width - column, widest_id_strip);
        copiers[(width - 1) / id_run](ids + (column * sizeof(Number)), slab, width, {rows.first + column, rows.step});
        column += width;
    }
    for (; column < slab.width; ++column) {
        for (std::size_t row = 0; row < slab.height; ++row) {
            const auto id = format::load<Number>(ids + (((row * slab.position_step) + column) * sizeof(Number)));
            rows.first[(row * rows.step) + column] = value_of(id_field, id);
        }
    }
}

} // namespace

void fill_rows(const Slab &slab, Rows rows, std::int32_t value) noexcept {
    for (std::size_t row = 0; row < slab.height; ++row) std::fill_n(rows.first + (row * rows.step), slab.width, value);
}

void copy_ids(const Plane &ids, const Slab &slab, Rows rows) noexcept {
    switch (ids.kind) {
    case Plane::narrow: copy_dense_ids<std::uint8_t>(ids.data, slab, rows); break;
    case Plane::medium: copy_dense_ids<std::uint16_t>(ids.data, slab, rows); break;
    case Plane::wide: copy_dense_ids<std::uint32_t>(ids.data, slab, rows); break;
    default: fill_rows(slab, rows, value_of(id_field, ids[0])); break;
    }
}

} // namespace ows::tiles
