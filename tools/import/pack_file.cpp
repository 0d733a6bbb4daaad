#include "import/pack_file.hpp"

#include "common/failure.hpp"
#include "common/text.hpp"

#include <algorithm>
#include <vector>

namespace ows::tools {

PackFile::PackFile(PackOptions options, Feedback &feedback)
    : options_(std::move(options)), relay_(feedback, "Compressing") {
    set_metadata({}); // An output that cannot be written is reported before the input is read.
}

void PackFile::set_metadata(std::string_view metadata) {
    ows_pack_discard(std::exchange(pack_, nullptr));
    auto desc = sized<ows_pack_desc>();
    desc.path = options_.path.c_str();
    desc.name = options_.name.c_str();
    desc.slice_cells = options_.slice_cells;
    desc.compression = options_.compression;
    desc.threads = options_.threads;
    desc.metadata = metadata.data();
    desc.metadata_size = metadata.size();
    desc.on_progress = Relay::on_progress;
    desc.user = &relay_;
    if (!options_.base.empty()) desc.base = options_.base.c_str();
    check_call(ows_pack_create(&desc, &pack_, &error_));
}

PackFile::~PackFile() { ows_pack_discard(pack_); }

uint8_t PackFile::add_layer(const ows_pack_layer_desc &desc) {
    uint32_t layer = 0;
    check_call(ows_pack_add_layer(pack_, &desc, &layer, &error_));
    return static_cast<uint8_t>(layer);
}

uint8_t PackFile::add_tile_layer(const ows_tile_layer_desc &desc) {
    uint32_t layer = 0;
    check_call(ows_pack_add_tile_layer(pack_, &desc, &layer, &error_));
    return static_cast<uint8_t>(layer);
}

void PackFile::add_space(const std::string &name) {
    uint32_t space = 0;
    check_call(ows_pack_add_space(pack_, name.c_str(), &space, &error_));
}

void PackFile::add_chunk(const ows_key &key, const void *data, size_t size, std::span<const std::string> needs) {
    const auto names = c_strings(needs);
    auto desc = sized<ows_pack_chunk_desc>();
    desc.key = key;
    desc.data = data;
    desc.size = size;
    desc.assets = names.data();
    desc.asset_count = static_cast<uint32_t>(names.size());
    check_call(ows_pack_add_chunk(pack_, &desc, &error_));
    totals_.count_chunk(key, size);
}

void PackFile::add_entities(const ows_key &cell, std::span<const ows_entity> entities) {
    check_call(ows_pack_add_entities(pack_, &cell, entities.data(), static_cast<uint32_t>(entities.size()), &error_));
    totals_.count_entities(cell, entities.size());
}

void PackFile::add_tiles(const ows_key &cell, std::span<const int32_t> ids, std::span<const int32_t> flags,
                         std::span<const ows_tile_edit> pushes, std::span<const std::string> needs) {
    const auto names = c_strings(needs);
    auto desc = sized<ows_pack_tiles_desc>();
    desc.cell = cell;
    desc.ids = ids.empty() ? nullptr : ids.data();
    desc.flags = flags.empty() ? nullptr : flags.data();
    desc.edits = pushes.data();
    desc.edit_count = static_cast<uint32_t>(pushes.size());
    desc.assets = names.data();
    desc.asset_count = static_cast<uint32_t>(names.size());
    check_call(ows_pack_add_tiles(pack_, &desc, &error_));
    totals_.count_tiles(ids, pushes.size());
}

void PackFile::add_asset(const std::string &name, std::string_view bytes, std::span<const std::string> needs,
                         bool resident) {
    const auto names = c_strings(needs);
    auto desc = sized<ows_pack_asset_desc>();
    if (resident) desc.flags = OWS_PACK_ASSET_RESIDENT;
    desc.name = name.c_str();
    desc.data = bytes.data();
    desc.size = bytes.size();
    desc.assets = names.data();
    desc.asset_count = static_cast<uint32_t>(names.size());
    check_call(ows_pack_add_asset(pack_, &desc, &error_));
    totals_.count_asset(bytes.size());
}

void PackFile::add_portal(const ows_portal &portal) { check_call(ows_pack_add_portal(pack_, &portal, &error_)); }

void PackFile::add_record(const std::string &name, std::string_view bytes) {
    auto desc = sized<ows_pack_record_desc>();
    desc.name = name.c_str();
    desc.data = bytes.data();
    desc.size = bytes.size();
    check_call(ows_pack_add_record(pack_, &desc, &error_));
    ++totals_.records;
}

void PackFile::finish() { check_call(ows_pack_finish(std::exchange(pack_, nullptr), &error_)); }

void PackFile::check_call(ows_status status) const {
    if (status != OWS_OK) relay_.rethrow();
    check(status, error_);
}

} // namespace ows::tools
