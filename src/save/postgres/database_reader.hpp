#pragma once

#include "save/postgres/connection.hpp"
#include "save/postgres/row_keys.hpp"
#include "save/row_codec.hpp"
#include "save/store.hpp"

#include <mutex>

namespace ows::save::postgres {

// A session in a transaction that stays at one frame. Readers on several threads may take turns with it.
struct FrozenSession {
    explicit FrozenSession(Connection opened) noexcept : connection(std::move(opened)) {}

    Connection connection;
    std::mutex turn;
};

// Each read is a round trip, so it fetches what is expected next along with what is asked for.
class DatabaseReader final : public Reader {
public:
    DatabaseReader(std::shared_ptr<FrozenSession> session, std::shared_ptr<const RowKeys> keys,
                   std::string shown) noexcept
        : session_(std::move(session)), keys_(std::move(keys)), shown_(std::move(shown)) {}

    static const char *const outline_statement;
    [[nodiscard]] static Outline outline_in(const Row &row);
    // A record's bytes from its name, size and record. Empty if it is damaged.
    [[nodiscard]] static std::optional<format::Bytes> record_in(const Row &row, RowCodec &codec);

    Outline outline() override { return outline_in(ask(outline_statement).first()); }
    Summary summary() override;
    SavedNames names() override {
        learn_all_names();
        return keys_->names();
    }
    void expect_entities(const SavedBrick &brick, const Mask &cells) override;
    void expect_homes(std::span<const std::uint64_t> ids) override;
    SavedBrick brick(const Key &brick_key, const BrickShape &shape) override;
    void read_chunks(const SavedBrick &brick, std::span<ChunkRead> reads) override;
    void read_entities(const Key &cell, const BrickShape &shape, const VisitEntity &visit) override;
    void read_entity(const EntityHome &home, const BrickShape &, const VisitEntity &visit) override {
        read_body(home.id, visit);
    }
    void read_body(std::uint64_t id, const VisitEntity &visit) override;
    std::optional<EntityHome> home_of(std::uint64_t id) override;
    void for_each_brick(const std::function<void(const SavedBrick &)> &visit, const OnDamage &on_damage) override;
    void for_each_home(const std::function<void(const EntityHome &)> &visit, const OnDamage &on_damage) override;
    void for_each_record(const std::function<void(std::string_view, format::Bytes)> &visit,
                         const OnDamage &on_damage) override;
    std::vector<Key> brick_keys() override { return brick_keys(nullptr); }
    OverChanged over_changed() override;

    // ---- The steps of the visits to all, for a copy that is made bit by bit.
    [[nodiscard]] std::vector<Key> brick_keys(const OnDamage &on_damage);
    // From now on, reading a chunk also fetches those that follow it in its brick.
    void read_chunks_ahead() noexcept { reads_ahead_ = true; }
    // Ids are in the order of signed numbers here.
    static constexpr std::uint64_t first_of_all_ids = std::uint64_t{1} << 63U;
    // Visits some of the entities from `next`, which it moves on. False once none is left.
    bool for_some_homes(std::uint64_t &next, const std::function<void(const EntityHome &)> &visit,
                        const OnDamage &on_damage);

private:
    // The rows of some cells of one brick.
    struct Fetched {
        Key brick{};
        Mask cells;
        Rows rows;
        std::multimap<std::uint8_t, Row> by_slot;
    };

    Rows ask(const char *sql, Connection::Parameters parameters = {});
    void fetch(Fetched &fetched, const char *sql, const Key &brick, const Mask &cells);
    void fetch_entities(const Key &brick, const Mask &cells);
    void learn_all_names();
    void report(const OnDamage &on_damage, const char *cause) const;

    std::shared_ptr<FrozenSession> session_;
    std::shared_ptr<const RowKeys> keys_;
    const std::string shown_;
    RowCodec codec_;
    bool has_all_names_ = false, reads_ahead_ = false;

    Fetched chunks_, entities_;
    std::unordered_map<std::uint64_t, std::optional<EntityHome>> homes_;
    Rows page_;                  // Of entities, each with its body unless that is large.
    std::optional<Row> visited_; // In that.
};

} // namespace ows::save::postgres
