#include "format/checksum.hpp"
#include "format/trial.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <random>

namespace {

using namespace ows;
using namespace ows::format;

Bytes noise_bytes(std::mt19937 &random, std::size_t size, unsigned values = 256) {
    Bytes bytes(size);
    for (std::byte &byte : bytes) byte = static_cast<std::byte>(random() % values);
    return bytes;
}

template <class Make>
std::vector<Sample> samples_from(std::size_t count, Make make) {
    std::vector<Sample> samples(count);
    for (Sample &sample : samples) {
        sample.raw = make();
        sample.host_bytes = sample.raw.size();
    }
    return samples;
}

Bytes generated_hills(std::mt19937 &random) {
    const auto phase = static_cast<double>(random() % 1000);
    Bytes bytes;
    for (int y = 0; y < 33; ++y) {
        for (int x = 0; x < 33; ++x) {
            append(bytes, static_cast<std::uint64_t>(9000 + (3000 * std::sin(phase + (x * 0.05)) * std::cos(y * 0.07))),
                   2);
        }
    }
    return bytes;
}

Bytes generated_description(std::mt19937 &random) {
    std::string text;
    for (const char *field :
         {"<entity texture=\"grass\" x=\"", "\" body=\"box\" friction=\"", "\" visible=\"true\" y=\""}) {
        text += field + std::to_string(random() % 1000);
    }
    const ByteView bytes = std::as_bytes(std::span(text));
    return {bytes.begin(), bytes.end()};
}

} // namespace

TEST_CASE("filters give the bytes that the format describes") {
    const auto filtered = [](const Filter &filter, std::vector<std::uint8_t> values) {
        Bytes scratch(shuffle_block_bytes);
        apply_filter(filter, std::as_writable_bytes(std::span(values)), scratch.data());
        return values;
    };
    using Values = std::vector<std::uint8_t>;
    CHECK(filtered({2, false, true, 0}, {1, 2, 3, 4, 5, 6, 7}) == Values{1, 3, 5, 2, 4, 6, 7});
    CHECK(filtered({1, true, false, 0}, {5, 6, 5, 3}) == Values{10, 2, 1, 3});
    CHECK(filtered({1, false, false, 2}, {1, 2, 2, 1}) == Values{2, 4, 2, 1});
    CHECK(filtered({2, true, true, 0}, {0, 1, 255, 0}) == Values{0, 1, 2, 0});
}

TEST_CASE("every filter is undone, at any length, and leaves the trailer alone") {
    std::mt19937 random(2);
    Encoder encoder;
    Decoder decoder;
    for (unsigned variant = 0; variant < 32; ++variant) {
        const Coding coding{{static_cast<std::uint8_t>(1U << (variant % 4)), (variant & 4U) != 0, (variant & 8U) != 0,
                             (variant & 16U) != 0 ? 7U : 0U},
                            {}};
        for (const std::size_t size : {std::size_t{0}, std::size_t{5}, std::size_t{1003}, shuffle_block_bytes + 77}) {
            const Bytes raw = noise_bytes(random, size + 4, 2);
            Bytes record;
            encoder.encode(EncodeTable(coding, 1), {1, 2, 3, 4, 5, 6}, raw, size, record);
            CHECK(record.size() <= raw.size() + checksum_bytes - (size > 1000 ? 1 : 0));
            Bytes decoded(raw.size());
            REQUIRE(decoder.decode(DecodeTable(coding), {1, 2, 3, 4, 5, 6}, record, decoded, size) == nullptr);
            REQUIRE((decoded == raw));
        }
    }
}

TEST_CASE("a record is refused under any other key, and at any other size") {
    const Bytes raw(500, std::byte{7});
    Bytes record;
    Encoder().encode(EncodeTable({}, 3), {}, raw, raw.size(), record);
    const auto decodes = [&](const Key &key, std::size_t size) {
        Bytes out(size);
        return Decoder().decode({}, key, record, out, size) == nullptr;
    };
    CHECK(decodes({}, 500));
    CHECK_FALSE(decodes({}, 499));
    CHECK_FALSE(decodes({}, 501));
    for (const Key &other : {Key{1, 0, 0, 0, 0, 0}, Key{0, 1, 0, 0, 0, 0}, Key{0, 0, 1, 0, 0, 0}, Key{0, 0, 0, 1, 0, 0},
                             Key{0, 0, 0, 0, 1, 0}, Key{0, 0, 0, 0, 0, 1}}) {
        CHECK_FALSE(decodes(other, 500));
    }
}

TEST_CASE("the trial keeps only what pays") {
    std::mt19937 random(3);
    TrialTerms terms{9, 0, 0, 100'000'000, 1};
    SUBCASE("heights get a row filter, without any hint") {
        const Filter filter = choose_coding(samples_from(20, [&] { return generated_hills(random); }), terms).filter;
        CHECK(filter.element_bytes == 2);
        CHECK(filter.row_elements == 33);
    }
    SUBCASE("noise gets nothing, even with a hint") {
        terms.element_bytes = 4;
        const Coding coding = choose_coding(samples_from(200, [&] { return noise_bytes(random, 256); }), terms);
        CHECK_FALSE(coding.filter.active());
        CHECK(coding.dictionary.empty());
    }
    SUBCASE("small chunks that are alike get a dictionary, unless its copies outweigh it") {
        const auto samples = samples_from(400, [&] { return generated_description(random); });
        const Coding coding = choose_coding(samples, terms);
        CHECK_FALSE(coding.filter.active());
        CHECK_FALSE(coding.dictionary.empty());
        terms.copies = 1'000'000;
        CHECK(choose_coding(samples, terms).dictionary.empty());
    }
}
