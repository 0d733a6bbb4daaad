#include "features/subscriptions/move_log.hpp"

#include <numeric>
#include <utility>

namespace ows::subscriptions {
namespace {

// Enough for a server that polls each client in every fourth tick.
constexpr std::size_t most_tables = 4;

} // namespace

std::uint32_t MoveLog::add(std::uint32_t owner, std::uint64_t entity, std::uint32_t cell) {
    entries_.push_back({{entity, {}}, 0, owner, cell});
    return static_cast<std::uint32_t>(entries_.size() - 1);
}

std::uint32_t MoveLog::remove(std::uint32_t place) noexcept {
    entries_[place] = entries_.back();
    entries_.pop_back();
    return place < entries_.size() ? entries_[place].owner : no_id;
}

Mask MoveLog::end_changes() noexcept {
    move_count_ = tables_filled_ = 0;
    return std::exchange(moved_, {});
}

const MoveLog::Table &MoveLog::table(Stamp since) {
    for (const Table &table : std::span(tables_).first(std::min(tables_filled_, most_tables))) {
        if (since >= table.least_since && since < table.since_limit) return table;
    }
    const std::size_t place = tables_filled_ % most_tables;
    if (place == tables_.size()) tables_.emplace_back();
    fill(tables_[place], since);
    ++tables_filled_;
    return tables_[place];
}

// A counting sort.
void MoveLog::fill(Table &table, Stamp since) const {
    Stamp least_since = 0, since_limit = UINT64_MAX;
    std::array<std::uint32_t, brick_cells + 1> next{};
    for (const Entry &entry : entries_) {
        if (entry.stamp > since) {
            since_limit = std::min(since_limit, entry.stamp);
            ++next[entry.cell + 1];
        } else {
            least_since = std::max(least_since, entry.stamp);
        }
    }
    table.without_moves = Mask::all().where([&](std::uint32_t cell) { return next[cell + 1] == 0; });
    std::partial_sum(next.begin(), next.end(), next.begin());
    table.moves.resize(next.back());
    table.starts = next;
    table.least_since = least_since;
    table.since_limit = since_limit;
    for (const Entry &entry : entries_) {
        if (entry.stamp > since) table.moves[next[entry.cell]++] = entry.move;
    }
}

std::size_t MoveLog::bytes() const noexcept {
    // A table has no more moves than the log has had.
    return bytes_of(entries_) + (tables_.size() * (sizeof(Table) + (entries_.capacity() * sizeof(ows_move))));
}

} // namespace ows::subscriptions
