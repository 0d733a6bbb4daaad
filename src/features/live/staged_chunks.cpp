#include "features/live/staged_chunks.hpp"

namespace ows::live {
namespace {

content::LooseChunk loose_chunk(format::ByteView bytes, std::span<const std::uint32_t> assets) {
    content::LooseChunk chunk{false, {bytes.begin(), bytes.end()}, static_cast<std::uint16_t>(assets.size())};
    chunk.bytes.insert(chunk.bytes.end(), std::as_bytes(assets).begin(), std::as_bytes(assets).end());
    return chunk;
}

} // namespace

StagedChunks::~StagedChunks() {
    for (const auto &[key, version] : versions_) {
        if (version) world_.trash.destroy(key, *version);
    }
}

io::Payload *StagedChunks::payload_of(const save::Rollback::Chunk &then) const {
    std::vector<std::uint32_t> assets;
    for (const std::string &name : then.assets) {
        if (const std::optional<std::uint32_t> asset = world_.schema.find_asset(name)) assets.push_back(*asset);
    }
    io::Payload *payload = loose_chunk(then.bytes, assets).to_payload(world_.payloads);
    if (payload != nullptr) payload->is_budgeted = false;
    return payload;
}

// What the packs or the generator have.
std::optional<content::LooseChunk> StagedChunks::read_unsaved(const Key &key, const std::string &space) {
    if (packs_.may_have(key)) {
        pack::Scanner &scanner = packs_.scanner();
        if (const auto content = scanner.read(key)) return loose_chunk(content->bytes, content->assets);
        if (scanner.locate(key).deleted) return content::LooseChunk{};
    }
    const content::LayerOrigin &origin = world_.origins.layer(key.layer);
    if (origin.source != nullptr) return std::nullopt;
    const std::atomic<bool> is_cancelled = false;
    return origin.is_generated ? *world_.origins.generator()->make(key, {space, is_cancelled}) : content::LooseChunk{};
}

void StagedChunks::stage(const Key &key, const std::string &space, const save::Rollback::Chunk &then) {
    std::optional<content::Version> &version = versions_[key];
    io::Payload *payload = then.action == save::Action::put ? payload_of(then) : nullptr;
    bool is_absent = then.action == save::Action::tombstone;
    try {
        if (const auto chunk = then.action == save::Action::remove ? read_unsaved(key, space) : std::nullopt) {
            is_absent = chunk->absent;
            payload = chunk->to_payload(world_.payloads);
        }
    } catch (const Error &) {
        return;
    }
    if (is_absent) version.emplace();
    if (payload == nullptr) return;
    payload->is_budgeted = false;
    content::Version &staged = version.emplace(content::Version{payload, nullptr});
    world_.schema.check_chunk(key, payload->host_bytes(), "Nothing was restored");
    if (world_.prepare != nullptr)
        staged.prepared = world_.prepare(world_.user, &key, payload->bytes().data(), payload->host_size());
}

} // namespace ows::live
