#pragma once

#include "world/edits.hpp"

namespace ows::world {

// The newest bytes of one chunk, as far as they are known without a read.
struct ChunkView {
    enum class State : std::uint8_t { not_loaded, absent, present };

    State state = State::not_loaded;
    std::span<const std::byte> bytes{};         // 16-byte aligned.
    std::span<const std::byte> asset_numbers{}; // Four bytes each.
    bool marked = false;                        // A commit waits for it to be written, changed or not.

    [[nodiscard]] static ChunkView of(io::Payload &payload) noexcept {
        return {State::present, payload.host_bytes(), payload.bytes().subspan(payload.host_size())};
    }
    [[nodiscard]] std::vector<std::uint32_t> assets() const;
};

// Chunks that can be read and written without waiting: a world's own, or those of a lock or a generator.
class ChunkAccess {
public:
    ChunkAccess() = default;
    ChunkAccess(const ChunkAccess &) = delete;
    ChunkAccess &operator=(const ChunkAccess &) = delete;
    virtual ~ChunkAccess() = default;

    // Valid until the next write. The key's layer and space exist.
    [[nodiscard]] virtual ChunkView find(const Key &key) = 0;
    // Accepts all or throws.
    virtual void write(std::vector<save::Write> &writes) = 0;
};

// A resident chunk's newest bytes, which may not have been delivered yet. Null if there are none.
[[nodiscard]] io::Payload *newest_resident(const Chunks &chunks, ChunkId id) noexcept;

// The same, or that a chunk in a window is absent. The id may be no_id.
[[nodiscard]] ChunkView view_resident(const Chunks &chunks, ChunkId id) noexcept;

// A world's resident chunks, and the absent ones in its windows, for the length of one call.
class ResidentChunks final : public ChunkAccess {
public:
    ResidentChunks(const Chunks &chunks, Edits &edits) noexcept : chunks_(chunks), edits_(edits) {}

    [[nodiscard]] ChunkView find(const Key &key) override { return view_resident(chunks_, id_of(key)); }
    void write(std::vector<save::Write> &writes) override;

private:
    [[nodiscard]] ChunkId id_of(const Key &key) noexcept;

    const Chunks &chunks_;
    Edits &edits_;
    BrickId last_brick_ = no_id; // The chunks of a box mostly share one.
};

} // namespace ows::world
