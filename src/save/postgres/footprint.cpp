#include "save/postgres/footprint.hpp"

namespace ows::save::postgres {
namespace {

constexpr std::size_t mask_bytes = brick_cells / 8;

} // namespace

Footprint::Footprint(Membership &member, const RowKeys &keys, const Rows &leases) : member_(member), keys_(keys) {
    for (const Row &lease : leases) held_.insert(lease.number(0));
}

void Footprint::check(std::uint64_t zone) const {
    if (!holds(zone)) member_.note_lost("it has changed something in a zone that it does not hold");
}

void Footprint::note(const Key &cell, std::uint64_t zone, bool is_news_here) {
    const BrickShape shape = keys_.names().shape_of(cell);
    bricks_.insert(shape.brick_of(cell));
    if (member_.sharing())
        news_[{zone, is_news_here ? 0 : member_.id()}][shape.brick_of(cell)].add(shape.slot_of(cell));
}

void Footprint::note_record(std::uint64_t zone) {
    if (member_.sharing()) news_.try_emplace({zone, member_.id()});
}

void Footprint::send_news(Connection &connection) const {
    if (news_.empty()) return;
    Column zones(Column::Type::numbers), servers(Column::Type::numbers), rows(Column::Type::bytes);
    for (const auto &[whose, bricks] : news_) {
        format::Bytes row;
        for (const auto &[brick, cells] : bricks) {
            const RowKeys::Cell key = keys_.encode(brick);
            row.insert(row.end(), key.begin(), key.begin() + RowKeys::brick_bytes);
            row.resize(row.size() + mask_bytes);
            const std::span<std::byte> bits = std::span(row).last(mask_bytes);
            cells.for_each([&](std::uint32_t slot) { bits[slot / 8] |= std::byte{1} << (slot % 8); });
        }
        zones.add(whose.first);
        servers.add(whose.second);
        rows.add(row);
    }
    connection.send(R"(INSERT INTO owstream_changes SELECT zone, pg_current_xact_id(), server, bricks
                       FROM unnest($1::bigint[], $2::bigint[], $3::bytea[]) AS news (zone, server, bricks))",
                    {zones, servers, rows});
}

void Footprint::read_news(format::ByteView row, const RowKeys &keys, std::vector<std::pair<Key, Mask>> &cells) {
    for (; row.size() >= RowKeys::brick_bytes + mask_bytes; row = row.subspan(RowKeys::brick_bytes + mask_bytes)) {
        const format::ByteView bits = row.subspan(RowKeys::brick_bytes);
        const auto is_set = [&](std::uint32_t slot) {
            return (bits[slot / 8] >> (slot % 8) & std::byte{1}) != std::byte{};
        };
        if (const std::optional<Key> brick = keys.decode(row.first(RowKeys::brick_bytes)))
            cells.emplace_back(*brick, Mask::all().where(is_set));
    }
}

} // namespace ows::save::postgres
