#pragma once

#include "save/sqlite/tables.hpp"
#include "save/store.hpp"

namespace ows::save {

// Reads tables whose connection stays at one frame meanwhile.
class TableReader final : public Reader {
public:
    explicit TableReader(std::shared_ptr<Tables> tables) noexcept : tables_(std::move(tables)) {}

    Outline outline() override { return summary().outline(); }
    Summary summary() override { return tables_->head().summary; }
    SavedNames names() override { return tables_->names(tables_->head()); }
    SavedBrick brick(const Key &brick_key, const BrickShape &shape) override {
        return tables_->brick(brick_key, shape);
    }
    void read_chunks(const SavedBrick &brick, std::span<ChunkRead> reads) override;
    void read_entities(const Key &cell, const BrickShape &shape, const VisitEntity &visit) override;
    void read_entity(const EntityHome &home, const BrickShape &shape, const VisitEntity &visit) override;
    void read_body(std::uint64_t id, const VisitEntity &visit) override { read_body_at(id, {}, visit); }
    std::optional<EntityHome> home_of(std::uint64_t id) override;
    void for_each_brick(const std::function<void(const SavedBrick &)> &visit, const OnDamage &on_damage) override;
    void for_each_home(const std::function<void(const EntityHome &)> &visit, const OnDamage &on_damage) override;
    void for_each_record(const std::function<void(std::string_view, format::Bytes)> &visit,
                         const OnDamage &on_damage) override;
    std::vector<Key> brick_keys() override { return cells_of(entry::Kind::brick); }
    OverChanged over_changed() override;

private:
    void read_in_range(const SavedBrick &brick, std::span<ChunkRead> reads);
    [[nodiscard]] const char *read_assets(const Blob &blob, const SavedCell &cell, std::vector<std::string> &assets);
    void enter_group(const Key &cell, const BrickShape &shape);
    void read_member(std::size_t index, const VisitEntity &visit);
    void read_body_at(std::uint64_t id, const Vec3 &position, const VisitEntity &visit);
    void scan(entry::Kind kind, const std::function<void(format::ByteView, format::ByteView)> &visit,
              const OnDamage &on_damage);
    [[nodiscard]] std::vector<Key> cells_of(entry::Kind kind);

    std::shared_ptr<Tables> tables_;
    // The last that were read, which the next read mostly needs too.
    std::optional<std::uint64_t> bucket_;
    entry::Homes homes_;
    std::optional<Key> group_key_;
    entry::Group group_;
    std::vector<StoredPosition> positions_;
};

// What to tell of a flaw that a scan of the index has met.
[[nodiscard]] Damage index_damage(entry::Kind kind, bool is_lost);

} // namespace ows::save
