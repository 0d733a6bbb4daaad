#pragma once

// How several servers share one save. Keys are in the save's numbering.

#include "grid/mask.hpp"
#include "save/contents.hpp"

#include <memory>

namespace ows::save {

// How a world shares its save.
struct Sharing {
    Vec3 zone_size{};
    std::string server_name{};
    double lease_s = 0;
};

// What one lease is for: a record, or else a zone.
struct Leasable {
    Key zone{};
    std::string record{};

    friend bool operator<(const Leasable &a, const Leasable &b) noexcept {
        return std::tie(a.zone, a.record) < std::tie(b.zone, b.record);
    }
};

// A point in the save's history of changes. Only the store can read it.
using Cursor = std::shared_ptr<const format::Bytes>;

struct IdBlock {
    std::uint64_t first = 0, count = 0;
};

// One round between a server and the store: what it wants of each thing that it follows, and what has become of that.
struct Survey {
    enum class Wish : std::uint8_t { follow, take, give_up };
    struct Item {
        Leasable what;
        Wish wish = Wish::follow;
        Cursor since{};
        // The answer.
        bool is_own = false;
        std::optional<std::string> holder{};
        bool has_changed = false;
    };

    std::vector<Item> items;
    // The answer: the cells that others have changed in those zones, by brick, and the point up to which that is known.
    // It is later than the leases were taken, so it has all that their last holders did.
    std::vector<std::pair<Key, Mask>> changed_cells{};
    Cursor cursor{};
};

// One server's dealings with the others, for one thread at a time. Every call blocks. All throw OWS_ERROR_LOCKED once
// the server has lost its leases, and for no other cause.
class Leases {
public:
    Leases() = default;
    Leases(const Leases &) = delete;
    Leases &operator=(const Leases &) = delete;
    virtual ~Leases() = default;

    // From before anything was read. This alone never blocks.
    [[nodiscard]] virtual Cursor first_cursor() const noexcept = 0;
    // Shows that this server is alive, and ends the leases of those that are not. It needs no news from before
    // `oldest`.
    virtual void renew(const Cursor &oldest) = 0;
    virtual void survey(Survey &survey) = 0;
    // A record as it is now. Empty for none, and throws OWS_ERROR_CORRUPT for a damaged one.
    [[nodiscard]] virtual std::optional<format::Bytes> read_record(const std::string &name) = 0;
    // Ids that no other server gets, none of them below `least`.
    [[nodiscard]] virtual IdBlock take_ids(std::uint64_t least) = 0;
};

// What a server may change, as the update thread knows it. Keys here are the world's.
class Ownership {
public:
    Ownership() = default;
    Ownership(const Ownership &) = delete;
    Ownership &operator=(const Ownership &) = delete;
    virtual ~Ownership() = default;

    // True if no other server writes the cell's zone, and what loads there from now on is the newest.
    [[nodiscard]] virtual bool owns(const Key &cell) const noexcept = 0;
    [[nodiscard]] virtual bool is_same_zone(const Key &a, const Key &b) const noexcept = 0;
    // These throw unless the host may write it.
    virtual void check_held(const Key &cell) const = 0;
    virtual void check_held(const std::string &record) const = 0;
    // Throws if the server has lost its leases.
    virtual void check_not_lost() const = 0;
    // Has a cell of entities read again, once all changes so far are durable.
    virtual void read_again(const Key &cell) = 0;
};

} // namespace ows::save
