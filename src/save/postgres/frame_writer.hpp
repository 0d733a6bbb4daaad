#pragma once

#include "save/postgres/footprint.hpp"
#include "save/store.hpp"

namespace ows::save::postgres {

// The session that commits, and what one of its transactions leaves for the next.
//
// A commit whose answer is lost may have landed. The world then sends its changes again, which does no harm, except to
// the entities that it gave away: their new holders may have changed them since. The next transaction finds out, from
// the count of this writer's commits.
class WriterSession {
public:
    WriterSession(Membership &member, Connection connection) noexcept
        : member_(member), connection_(std::move(connection)) {}

    // Connects again if need be.
    [[nodiscard]] Connection &connection();
    // The same without that. Null if it is not sound.
    [[nodiscard]] Connection *sound_connection() noexcept { return connection_.is_sound() ? &connection_ : nullptr; }
    // Begins a transaction, in which nobody can take this writer's leases, and gives those.
    [[nodiscard]] Rows begin();
    // Gives the results of what was queued. The commit is in doubt until the world is sure to hear of it.
    std::vector<Rows> commit(const std::vector<std::uint64_t> &gifts);
    void note_known() noexcept {
        ++frames_;
        doubtful_gifts_.reset();
        given_away_.clear();
    }
    [[nodiscard]] const std::unordered_set<std::uint64_t> &given_away() const noexcept { return given_away_; }

private:
    Membership &member_;
    Connection connection_;
    std::uint64_t frames_ = 0;
    std::optional<std::vector<std::uint64_t>> doubtful_gifts_; // Set while the last commit may have landed.
    std::unordered_set<std::uint64_t> given_away_;
};

// What the database is known to have of the things that every frame brings along.
struct Registered {
    std::size_t layers = 0, spaces = 0;
    std::optional<std::uint64_t> stack{};
};

// One frame, as one transaction.
class FrameWriter final : public Writer {
public:
    // `on_regrid` is given the keys after a commit that has changed a layer's cells.
    FrameWriter(Membership &member, WriterSession &session, const RowKeys &keys, Registered &registered,
                std::function<void(const RowKeys &)> on_regrid);
    ~FrameWriter() override;

    // Before any changes: they are to replace all that the save has.
    void clear();
    std::vector<SavedBrick> apply(const Changes &changes) override;
    Committed commit() override;

private:
    // Begins the transaction, unless it has begun.
    [[nodiscard]] Footprint &footprint();
    void write_names(const Changes &changes);
    void write_layer(const SavedNames::Layer &layer, bool replaces);
    void write_over_changed(const OverChanged &found);

    Membership &member_;
    WriterSession &session_;
    Connection &connection_;
    RowKeys keys_;
    Registered &registered_;
    Registered will_have_;
    std::function<void(const RowKeys &)> on_regrid_;
    std::optional<Footprint> footprint_; // Set while the transaction is open.
    std::uint64_t next_id_ = 0;
    bool has_regridded_ = false;
};

} // namespace ows::save::postgres
