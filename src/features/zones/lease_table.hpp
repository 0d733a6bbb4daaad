#pragma once

#include "grid/zones.hpp"
#include "world/chunks.hpp"

#include <owstream/leases.h>

#include <map>

namespace ows::zones {

// A zone or a record that this server follows.
struct Lease {
    // In the order in which they follow each other.
    enum class Stage : std::uint8_t {
        unheld,
        asked,    // The store may have given it, though no answer says so yet.
        loading,  // It is this server's, and what is in memory is being brought up to date.
        held,     // The host may change it.
        ending,   // The same, but the host is to hear that this ends...
        ended,    // ...and has.
        draining, // Its last changes are on their way into the save.
        leaving   // The store is to take it back.
    };

    save::Leasable what; // With the world's key.
    Stage stage = Stage::unheld;
    std::uint32_t wish = OWS_WISH_AUTO;
    save::Cursor since{};                // Its changes are known up to here.
    std::optional<std::string> holder{}; // Another server.
    bool is_answered = false;
    std::map<BrickId, Mask> parts{}; // Its cells in the bricks that are in play.
    std::uint32_t required_parts = 0;
    double required_until_s = 0;
    std::uint64_t last_revision = 0; // While it drains.

    [[nodiscard]] bool is_record() const noexcept { return !what.record.empty(); }
    [[nodiscard]] bool is_owned() const noexcept { return stage >= Stage::loading && stage <= Stage::ended; }
    [[nodiscard]] bool is_writable() const noexcept { return stage >= Stage::held && stage <= Stage::ended; }
};

// The leases that a server follows: the zones of the bricks in play, and whatever the host has a wish for.
class LeaseTable {
public:
    LeaseTable(const Vec3 &zone_size, world::Chunks &chunks, save::Cursor cursor) noexcept
        : grid_(zone_size), chunks_(chunks), cursor_(std::move(cursor)) {}

    // Takes in the bricks that have come, gone or changed. True if a zone has come or has come to be required.
    bool catch_up();
    // What is followed from now on has been read after this point. Catch up first.
    void set_cursor(save::Cursor cursor) noexcept { cursor_ = std::move(cursor); }
    [[nodiscard]] const save::Cursor &cursor() const noexcept { return cursor_; }
    // Forgets the leases that nothing is left of.
    void sweep();

    [[nodiscard]] Key zone_of(const Key &cell) const noexcept {
        return grid_.zone_of(cell, chunks_.layer(cell.layer).cell_size);
    }
    // These are null for one that is not followed.
    [[nodiscard]] const Lease *find(const save::Leasable &what) const noexcept;
    [[nodiscard]] const Lease *find_zone(const Key &zone) const noexcept {
        const Lease *const *found = zones_.find(zone);
        return found != nullptr ? *found : nullptr;
    }
    [[nodiscard]] Lease &follow(const save::Leasable &what);

    [[nodiscard]] std::map<save::Leasable, Lease> &all() noexcept { return all_; }
    [[nodiscard]] const std::map<save::Leasable, Lease> &all() const noexcept { return all_; }
    [[nodiscard]] std::size_t bytes() const noexcept;

private:
    struct Part {
        Lease *lease;
        bool is_required = false;
    };
    struct KnownBrick {
        Key key{};
        std::vector<Part> parts;
    };

    bool look_at(BrickId id);
    void forget(BrickId id);

    const ZoneGrid grid_;
    world::Chunks &chunks_;
    save::Cursor cursor_;
    std::map<save::Leasable, Lease> all_;
    FlatMap<Key, const Lease *, KeyHash> zones_;
    std::vector<KnownBrick> bricks_; // By id.
    std::size_t part_count_ = 0;
};

} // namespace ows::zones
