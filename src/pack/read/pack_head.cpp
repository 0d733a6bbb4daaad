#include "pack/read/pack_head.hpp"

#include "base/messages.hpp"

#include <algorithm>

namespace ows::pack {
namespace {

// Enough for the header and the manifest of a pack with a dictionary and few assets.
constexpr std::uint64_t first_read_bytes = 16384;

[[noreturn]] void refuse_other_file(format::ByteView start, const std::string &path) {
    const std::string_view text(reinterpret_cast<const char *>(start.data()), start.size());
    const char *advice = ". Make one with `owstream pack`.";
    if (text.empty()) advice = ": it is empty. Restore the file, or pack it again.";
    if (text.starts_with("version https://git-lfs")) advice = " but a Git LFS pointer. Fetch it with `git lfs pull`.";
    throw Error(OWS_ERROR_CORRUPT, in_quotes(path) + " is not an owstream pack" + advice);
}

format::Header read_header(format::ByteView start, std::uint64_t file_bytes, const std::string &path) {
    if (!format::has_magic(start)) refuse_other_file(start, path);
    format::Header header;
    try {
        header = format::decode_header(start);
    } catch (const format::Malformed &cause) {
        throw damage(path, "the header", 0, cause.what());
    }
    if (header.version > format::format_version) {
        throw Error(OWS_ERROR_UNSUPPORTED, in_quotes(path) + " has pack format " + std::to_string(header.version) +
                                               ", and this library reads up to " +
                                               std::to_string(format::format_version) + ". Use a newer owstream.");
    }
    if (header.records_offset() > file_bytes) {
        throw damage(path, header.index_offset() > file_bytes ? "the manifest" : "the index", file_bytes,
                     "the file is cut short, and should have " + std::to_string(header.file_bytes) + " bytes");
    }
    return header;
}

// `bytes` is left with what was read.
PackHead read_head_once(io::Readable &file, const std::string &path, format::Bytes &bytes) {
    bytes.resize(static_cast<std::size_t>(std::min(file.size(), first_read_bytes)));
    if (!bytes.empty()) bytes.resize(file.read(0, bytes));
    PackHead head;
    head.header = read_header(bytes, file.size(), path);
    const format::Header &header = head.header;
    try {
        const std::size_t have = bytes.size();
        bytes.resize(static_cast<std::size_t>(header.index_offset()));
        format::expect(have >= bytes.size() || file.read(have, std::span(bytes).subspan(have)) == bytes.size() - have,
                       "the file is cut short");
        const format::ByteView manifest = format::ByteView(bytes).subspan(format::header_bytes);
        format::expect(format::checksum(manifest) == header.manifest_checksum, "its checksum is wrong");
        if (const std::uint64_t unknown = header.required_features & ~format::known_features; unknown != 0) {
            throw Error(OWS_ERROR_UNSUPPORTED, in_quotes(path) + " needs a feature that this library lacks: " +
                                                   format::feature_names(manifest, unknown) +
                                                   ". Use a newer owstream.");
        }
        head.manifest = format::decode_manifest(manifest, header.file_bytes - header.records_offset());
        format::expect(format::required_features(head.manifest) == header.required_features,
                       "it disagrees with the header about the features that it needs");
        format::check_block(head.manifest.root, header.content_id, header.index_bytes);
        head.root = format::root_link(head.manifest.root, header.index_bytes);
    } catch (const format::Malformed &cause) {
        throw damage(path, "the manifest", format::header_bytes, cause.what());
    }
    return head;
}

} // namespace

PackHead read_pack_head(io::Readable &file, const std::string &path) {
    for (format::Bytes bytes;;) {
        try {
            return read_head_once(file, path, bytes);
        } catch (const Error &failure) {
            if (failure.status() != OWS_ERROR_CORRUPT || !file.distrust(0, bytes.size(), bytes)) throw;
        }
    }
}

} // namespace ows::pack
