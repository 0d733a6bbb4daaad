#include "format/trial.hpp"

#include <zdict.h>

#include <algorithm>
#include <cmath>

namespace ows::format {
namespace {

using Samples = std::span<const Sample>;

// A filter costs decoding time, so it must save this share; more when nobody said that the bytes are numbers.
constexpr double hinted_filter_saving = 0.04;
constexpr double guessed_filter_saving = 0.10;
constexpr double dictionary_saving = 0.02;

constexpr int max_trial_level = 9;
constexpr std::size_t filter_trial_bytes = std::size_t{192} * 1024;
constexpr std::size_t trained_dictionary_bytes = 8192;
constexpr std::size_t min_dictionary_samples = 32;

std::size_t raw_size_of(Samples samples) {
    std::size_t size = 0;
    for (const Sample &sample : samples) size += sample.raw.size();
    return size;
}

// Stored bytes for each raw byte.
double packed_share(Encoder &encoder, const Coding &coding, int level, Samples samples) {
    const EncodeTable table(coding, std::min(level, max_trial_level));
    Bytes records;
    for (const Sample &sample : samples) encoder.encode(table, Key{}, sample.raw, sample.host_bytes, records);
    return static_cast<double>(records.size()) / static_cast<double>(raw_size_of(samples));
}

// The side of a square or a cube of that many numbers, or 0.
std::uint32_t guess_row(std::size_t elements) {
    const auto side = static_cast<std::size_t>(std::llround(std::sqrt(static_cast<double>(elements))));
    if (side * side == elements) return static_cast<std::uint32_t>(side);
    const auto edge = static_cast<std::size_t>(std::llround(std::cbrt(static_cast<double>(elements))));
    return edge * edge * edge == elements ? static_cast<std::uint32_t>(edge) : 0;
}

std::vector<Filter> candidate_filters(Samples samples, const TrialTerms &terms) {
    const std::size_t longest = std::ranges::max_element(samples, {}, &Sample::host_bytes)->host_bytes;
    std::vector<Filter> filters;
    for (std::uint8_t width = 1; width <= 8; width *= 2) {
        if (terms.element_bytes != 0 ? width != terms.element_bytes : longest % width != 0) continue;
        const std::uint32_t row = terms.row_elements != 0 ? terms.row_elements : guess_row(longest / width);
        for (const bool shuffle : {false, true}) {
            if (shuffle && width == 1) continue;
            if (shuffle) filters.push_back({width, false, true, 0});
            filters.push_back({width, true, shuffle, 0});
            if (row <= 1) continue;
            filters.push_back({width, false, shuffle, row});
            filters.push_back({width, true, shuffle, row});
        }
    }
    return filters;
}

// The best filter if it beats none, as judged quickly and without a dictionary.
Filter promising_filter(Encoder &encoder, Samples samples, const TrialTerms &terms) {
    std::size_t count = 0;
    for (std::size_t size = 0; count < std::min<std::size_t>(samples.size(), 128) && size < filter_trial_bytes;) {
        size += samples[count++].raw.size();
    }
    samples = samples.first(count);
    const int level = std::min(terms.level, 5);
    Filter best;
    double best_share = packed_share(encoder, {}, level, samples);
    for (const Filter &filter : candidate_filters(samples, terms)) {
        const double share = packed_share(encoder, {filter, {}}, level, samples);
        if (share >= best_share) continue;
        best = filter;
        best_share = share;
    }
    return best;
}

// Empty when zstd finds nothing to learn.
Bytes train_dictionary(const Filter &filter, Samples samples) {
    Bytes joined;
    Bytes scratch(shuffle_block_bytes);
    std::vector<std::size_t> sizes;
    for (const Sample &sample : samples) {
        const std::size_t start = joined.size();
        joined.insert(joined.end(), sample.raw.begin(), sample.raw.end());
        apply_filter(filter, std::span(joined).subspan(start, sample.host_bytes), scratch.data());
        sizes.push_back(sample.raw.size());
    }
    constexpr std::size_t min_dictionary_bytes = 512;
    Bytes dictionary(std::min(joined.size() / 16, trained_dictionary_bytes));
    if (dictionary.size() < min_dictionary_bytes) return {};
    const std::size_t size = ZDICT_trainFromBuffer(dictionary.data(), dictionary.size(), joined.data(), sizes.data(),
                                                   static_cast<unsigned>(sizes.size()));
    dictionary.resize(ZDICT_isError(size) != 0 ? 0 : size);
    return dictionary;
}

struct Outcome {
    Coding coding;
    double share = 0;
};

// A dictionary is judged on samples that it has not seen, and is charged for its own size.
Outcome try_filter(Encoder &encoder, const Filter &filter, Samples samples, const TrialTerms &terms) {
    const bool trains = samples.size() >= min_dictionary_samples;
    const Samples unseen = trains ? samples.first(samples.size() / 4) : samples;
    Outcome plain{{filter, {}}};
    plain.share = packed_share(encoder, plain.coding, terms.level, unseen);
    if (!trains) return plain;
    Outcome trained{{filter, train_dictionary(filter, samples.subspan(unseen.size()))}};
    if (trained.coding.dictionary.empty()) return plain;
    trained.share =
        packed_share(encoder, trained.coding, terms.level, unseen) +
        (static_cast<double>(trained.coding.dictionary.size() * terms.copies) / static_cast<double>(terms.layer_bytes));
    return trained.share < plain.share * (1 - dictionary_saving) ? trained : plain;
}

} // namespace

Coding choose_coding(std::span<const Sample> samples, const TrialTerms &terms) {
    if (terms.level == 0 || samples.empty()) return {};
    Encoder encoder;
    const Outcome unfiltered = try_filter(encoder, {}, samples, terms);
    const Filter filter = promising_filter(encoder, samples, terms);
    if (!filter.active()) return unfiltered.coding;
    const Outcome filtered = try_filter(encoder, filter, samples, terms);
    const double saving = terms.element_bytes != 0 ? hinted_filter_saving : guessed_filter_saving;
    return filtered.share < unfiltered.share * (1 - saving) ? filtered.coding : unfiltered.coding;
}

} // namespace ows::format
