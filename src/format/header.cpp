#include "format/header.hpp"

#include "format/checksum.hpp"

#include <algorithm>

namespace ows::format {
namespace {

// As in PNG, a transfer in text mode changes it.
constexpr std::array<unsigned char, 8> pack_magic{0x89, 'O', 'W', 'S', '\r', '\n', 0x1A, '\n'};
constexpr std::size_t checked_header_bytes = header_bytes - checksum_bytes;

static_assert(sizeof(Header) == checked_header_bytes - pack_magic.size());

} // namespace

bool has_magic(ByteView start) noexcept {
    return !start.empty() &&
           std::memcmp(start.data(), pack_magic.data(), std::min(start.size(), pack_magic.size())) == 0;
}

std::array<std::byte, header_bytes> encode_header(const Header &header) noexcept {
    std::array<std::byte, header_bytes> bytes{};
    put(bytes.data(), pack_magic);
    put(&bytes[pack_magic.size()], header);
    put(&bytes[checked_header_bytes], checksum(ByteView(bytes).first(checked_header_bytes)));
    return bytes;
}

Header decode_header(ByteView start) {
    expect(start.size() >= header_bytes, "the file is cut short");
    expect(load<std::uint64_t>(&start[checked_header_bytes]) == checksum(start.first(checked_header_bytes)),
           "its checksum is wrong");
    const auto header = load<Header>(&start[pack_magic.size()]);
    if (header.version > format_version) return header;
    expect(header.version != 0, "its version is 0");
    constexpr std::uint64_t max_file_bytes = std::uint64_t{1} << 60U;
    expect(header.manifest_bytes <= max_manifest_bytes, "it gives the manifest more than 1 GiB");
    expect(header.file_bytes <= max_file_bytes && header.index_bytes <= max_file_bytes &&
               header.records_offset() <= header.file_bytes,
           "its sizes are impossible");
    return header;
}

} // namespace ows::format
