#pragma once

// Edits a pack's bytes and repairs its checksums, so that a test or a fuzzer reaches the checks behind them.
// Needs owstream_private_dep.

#include "format/header.hpp"
#include "format/manifest.hpp"

#include <algorithm>
#include <fstream>
#include <set>

namespace ows::test {

using format::Bytes;

inline Bytes read_file(const std::string &path) {
    std::ifstream file(path, std::ios::binary | std::ios::ate);
    if (!file) throw std::runtime_error("Cannot read " + path);
    Bytes bytes(static_cast<std::size_t>(file.tellg()));
    file.seekg(0).read(reinterpret_cast<char *>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
    return bytes;
}

inline void write_file(const std::string &path, format::ByteView bytes) {
    std::ofstream file(path, std::ios::binary);
    file.write(reinterpret_cast<const char *>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
    if (!file.flush()) throw std::runtime_error("Cannot write " + path);
}

// Unchecked. `pack` has at least a header's bytes, here and in set_header.
inline format::Header header_of(const Bytes &pack) { return format::load<format::Header>(&pack[8]); }

inline void set_header(Bytes &pack, const format::Header &header) {
    std::ranges::copy(format::encode_header(header), pack.begin());
}

inline format::Manifest manifest_of(const Bytes &pack) {
    const auto bytes = format::ByteView(pack).subspan(format::header_bytes, header_of(pack).manifest_bytes);
    return format::decode_manifest(bytes, UINT64_MAX);
}

// Repairs what it can reach, whatever the bytes are.
class ChecksumRepair {
public:
    static void run(Bytes &pack) {
        if (pack.size() < format::header_bytes) return;
        format::Header header = header_of(pack);
        if (header.index_offset() <= pack.size()) {
            const auto manifest = std::span(pack).subspan(format::header_bytes, header.manifest_bytes);
            ChecksumRepair(pack).repair_below(manifest);
            header.manifest_checksum = format::checksum(manifest);
        }
        set_header(pack, header);
    }

private:
    explicit ChecksumRepair(Bytes &pack) : pack_(pack), header_(header_of(pack)) {}

    // Empty unless it lies in the file and has room for a checksum.
    [[nodiscard]] std::span<std::byte> part(std::uint64_t offset, std::uint64_t size) const {
        if (size < format::checksum_bytes || offset > pack_.size() || size > pack_.size() - offset) return {};
        return std::span(pack_).subspan(static_cast<std::size_t>(offset), static_cast<std::size_t>(size));
    }

    void repair_record(const Key &key, const format::Extent &extent) const {
        const auto record = part(header_.records_offset() + extent.offset, extent.stored_bytes);
        if (!record.empty()) format::put(record.data(), format::record_checksum(record.subspan(8), key));
    }

    void repair_page(format::ByteView block) const {
        const format::Link link{format::load<Order>(&block[1])};
        const std::size_t layer = grid_origin(link.first.grid()).layer;
        if (manifest_.slice_cells != 0 || layer >= manifest_.layers.size()) return;
        const BrickShape shape(manifest_.layers[layer].cell_size);
        const Key brick = shape.brick_of(key_at(link.first, shape));
        format::Page(block, link).for_each(UINT64_MAX, [&](std::uint32_t slot, const format::Extent &extent) {
            repair_record(shape.cell_at(brick, slot), extent);
        });
    }

    // Returns false if the block is malformed all the same.
    bool repair_block(std::span<std::byte> block, std::uint64_t offset) {
        if (block.size() < format::checksum_bytes || !seen_.insert(offset).second) return false;
        format::seal_block(block, header_.content_id, offset);
        try {
            format::check_block(block, header_.content_id, offset);
            if (block[0] == std::byte{0}) {
                repair_page(block);
                return true;
            }
            const format::Node node(block, format::root_link(block, offset));
            for (std::size_t child = 0; child < node.size(); ++child) pending_.push_back(node.child(child));
            return true;
        } catch (const format::Malformed &) {
            return false;
        }
    }

    void repair_below(std::span<std::byte> manifest) {
        try {
            manifest_ = format::decode_manifest(manifest, UINT64_MAX);
        } catch (const format::Malformed &) {
            return;
        }
        for (const auto &asset : manifest_.assets) {
            repair_record({static_cast<std::int32_t>(asset.number), 0, 0, 0, asset_layer, 0}, asset.extent);
        }
        const auto root = std::ranges::search(manifest, manifest_.root);
        if (!repair_block({root.begin(), root.end()}, header_.index_bytes)) return;
        while (!pending_.empty()) {
            const format::Link link = pending_.back();
            pending_.pop_back();
            repair_block(part(header_.index_offset() + link.offset, link.size), link.offset);
        }
    }

    Bytes &pack_;
    format::Header header_;
    format::Manifest manifest_;
    std::vector<format::Link> pending_;
    std::set<std::uint64_t> seen_;
};

inline void repair_checksums(Bytes &pack) { ChecksumRepair::run(pack); }

// Calls edit(manifest), and puts the result in the pack.
template <class Edit>
void edit_manifest(Bytes &pack, Edit edit) {
    format::Manifest manifest = manifest_of(pack);
    edit(manifest);
    const Bytes bytes = format::encode_manifest(manifest);
    format::Header header = header_of(pack);
    const auto start = pack.begin() + format::header_bytes;
    pack.insert(pack.erase(start, start + header.manifest_bytes), bytes.begin(), bytes.end());
    header.file_bytes = pack.size();
    header.manifest_bytes = static_cast<std::uint32_t>(bytes.size());
    set_header(pack, header);
    repair_checksums(pack);
}

} // namespace ows::test
