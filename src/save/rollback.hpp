#pragma once

#include "save/renumbering.hpp"
#include "save/store.hpp"

#include <map>

namespace ows::save {

// The changes that would make a save hold what a snapshot does. Its keys are in a numbering of its own, that of
// `names`. Its calls block, and it is for one thread at a time.
class Rollback {
public:
    struct Chunk {
        Action action = Action::remove;
        format::Bytes bytes{};
        std::vector<std::string> assets{};
    };
    struct Entity {
        Action action = Action::remove;
        Key cell{};
        Vec3 position{};
        format::Bytes body{};
    };

    // Opens the snapshot, and reads its records. Whatever reads it throws if it is damaged, or if the changes pass
    // `most_bytes`. Its entities are taken as they would lie in `layers`.
    Rollback(const std::string &path, const std::string &world_name, std::span<const SavedNames::Layer> layers,
             std::uint64_t most_bytes);

    // Takes in all that differs from this save. It reads only the bricks whose stamps differ.
    void compare_with(Reader &now);

    // Takes in a thing that may differ, unless it has already.
    void add(const Key &chunk);
    void add(std::uint64_t entity);

    // True for an entity that was spawned after the snapshot. Adding one reads nothing.
    [[nodiscard]] bool is_newer(std::uint64_t entity) const noexcept;

    // From the numbering of a save with these names, into its own. It does not block.
    [[nodiscard]] Renumbering numbering_from(const SavedNames &names) { return {names, path_, names_}; }
    [[nodiscard]] const SavedNames &names() const noexcept { return names_; }

    [[nodiscard]] const std::map<Key, Chunk> &chunks() const noexcept { return chunks_; }
    [[nodiscard]] const std::map<std::uint64_t, Entity> &entities() const noexcept { return entities_; }
    // All of the snapshot's.
    [[nodiscard]] const std::map<std::string, format::Bytes, std::less<>> &records() const noexcept { return records_; }
    [[nodiscard]] std::uint64_t next_id() const noexcept { return summary_.next_id; }
    [[nodiscard]] std::uint64_t bytes() const noexcept { return bytes_; }

private:
    [[nodiscard]] const SavedBrick &brick_of(const Key &cell);
    [[nodiscard]] Chunk read_chunk(const Key &key);
    void compare_brick(Reader &now, const SavedBrick &theirs, const Key &brick);
    void compare_chunk(Reader &now, const SavedBrick &theirs, std::uint32_t slot, const Key &key);
    void compare_entities(Reader &now, const SavedBrick &theirs, std::uint32_t slot, const Key &key);
    void compare_destroyed(Reader &now);
    void count(std::uint64_t bytes);
    [[noreturn]] void refuse(const Damage &damage) const;

    const std::string path_;
    const std::uint64_t most_bytes_;
    std::unique_ptr<Store> store_;
    std::unique_ptr<Reader> then_;
    Summary summary_;
    SavedNames own_names_; // The snapshot's, with which `names_` begin.
    SavedNames names_;
    std::optional<SavedBrick> brick_;
    std::map<Key, Chunk> chunks_;
    std::map<std::uint64_t, Entity> entities_;
    std::map<std::string, format::Bytes, std::less<>> records_;
    std::uint64_t bytes_ = 0;
};

} // namespace ows::save
