#pragma once

#include "save/postgres/membership.hpp"
#include "save/postgres/row_keys.hpp"

#include <set>
#include <unordered_set>

namespace ows::save::postgres {

// Where one transaction may write, and where it has. The other servers learn of that from the same transaction.
class Footprint {
public:
    // `leases` has a row for each zone that the writer holds, unless it is alone.
    Footprint(Membership &member, const RowKeys &keys, const Rows &leases);

    [[nodiscard]] bool holds(std::uint64_t zone) const noexcept { return !member_.sharing() || held_.contains(zone); }
    // Throws, and fences the writer out, unless it does.
    void check(std::uint64_t zone) const;

    // With `is_news_here`, the writer too is to read the cell again.
    void note(const Key &cell, std::uint64_t zone, bool is_news_here = false);
    void note_record(std::uint64_t zone);
    // The entity is another's once this transaction has landed.
    void note_gift(std::uint64_t entity) { gifts_.push_back(entity); }

    void send_news(Connection &connection) const;
    // The bricks and cells in one row of that news.
    static void read_news(format::ByteView row, const RowKeys &keys, std::vector<std::pair<Key, Mask>> &cells);

    [[nodiscard]] std::vector<Key> bricks() const { return {bricks_.begin(), bricks_.end()}; }
    [[nodiscard]] const std::vector<std::uint64_t> &gifts() const noexcept { return gifts_; }

private:
    Membership &member_;
    const RowKeys &keys_;
    std::unordered_set<std::uint64_t> held_;
    std::set<Key> bricks_;
    // By zone, and by the server that need not hear of them: this one, or 0.
    std::map<std::pair<std::uint64_t, std::uint64_t>, std::map<Key, Mask>> news_;
    std::vector<std::uint64_t> gifts_;
};

} // namespace ows::save::postgres
