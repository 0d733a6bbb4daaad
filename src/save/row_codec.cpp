#include "save/row_codec.hpp"

#include "format/checksum.hpp"
#include "format/entity_body.hpp"

#include <algorithm>

namespace ows::save {
namespace {

// With no dictionary, less than this shrinks little, and takes longer to decompress than to read.
constexpr std::size_t most_uncompressed_bytes = 512;

} // namespace

format::ByteView RowCodec::encode(const Key &seed, format::ByteView raw) {
    if (!encoder_) encoder_.emplace();
    record_.clear();
    encoder_->encode({{}, raw.size() > most_uncompressed_bytes ? 1 : 0}, seed, raw, raw.size(), record_);
    return record_;
}

const char *RowCodec::decode(const Key &seed, format::ByteView record, std::span<std::byte> raw) {
    if (!decoder_) decoder_.emplace();
    return record.size() < format::checksum_bytes ? "it is cut short"
                                                  : decoder_->decode({}, seed, record, raw, raw.size());
}

bool RowCodec::is_sound(const Key &seed, format::ByteView record) noexcept {
    return record.size() >= format::checksum_bytes &&
           format::load<std::uint64_t>(record.data()) ==
               format::record_checksum(record.subspan(format::checksum_bytes), seed);
}

Key RowCodec::seed_of(std::uint64_t hash, std::uint32_t number) noexcept {
    return {static_cast<std::int32_t>(hash),
            static_cast<std::int32_t>(hash >> 32U),
            static_cast<std::int32_t>(number),
            0,
            255,
            255};
}

void RowCodec::drop_encoder() noexcept {
    encoder_.reset();
    record_ = format::Bytes();
}

format::Bytes body_row(std::uint64_t id, format::ByteView body) {
    format::Bytes row(format::checksum_bytes + body.size());
    format::put(row.data(), format::checksum(body, id));
    std::ranges::copy(body, row.begin() + format::checksum_bytes);
    return row;
}

format::ByteView body_in(std::uint64_t id, format::ByteView row) noexcept {
    if (row.size() < format::checksum_bytes) return {};
    const format::ByteView body = row.subspan(format::checksum_bytes);
    const bool is_sound = format::load<std::uint64_t>(row.data()) == format::checksum(body, id);
    return is_sound && entities::check_body(body) ? body : format::ByteView();
}

void append_asset_names(std::span<const std::string> names, format::Bytes &out) {
    for (const std::string &name : names) {
        const format::ByteView ended = std::as_bytes(std::span(name.c_str(), name.size() + 1));
        out.insert(out.end(), ended.begin(), ended.end());
    }
}

std::vector<std::string> asset_names_in(format::ByteView list) {
    std::vector<std::string> names;
    std::string_view text = format::as_text(list);
    for (std::size_t end = 0; (end = text.find('\0')) != text.npos; text.remove_prefix(end + 1))
        names.emplace_back(text.substr(0, end));
    return names;
}

} // namespace ows::save
