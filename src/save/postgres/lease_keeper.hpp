#pragma once

#include "save/postgres/membership.hpp"
#include "save/postgres/row_keys.hpp"

namespace ows::save::postgres {

// A server's leases, on a session of their own, so that no commit holds them up.
//
// A cursor is one of PostgreSQL's snapshots. The news since a cursor is the rows of the transactions that it could not
// see, so commits need no counter in common, and never wait for each other.
class LeaseKeeper final : public Leases {
public:
    using CurrentKeys = std::function<std::shared_ptr<const RowKeys>()>;

    // The member has joined.
    LeaseKeeper(Membership &member, double lease_s, CurrentKeys keys);

    [[nodiscard]] Cursor first_cursor() const noexcept override { return first_cursor_; }
    void renew(const Cursor &oldest) override;
    void survey(Survey &survey) override;
    [[nodiscard]] std::optional<format::Bytes> read_record(const std::string &name) override;
    [[nodiscard]] IdBlock take_ids(std::uint64_t least) override;

private:
    [[nodiscard]] Connection connect() const;
    [[nodiscard]] Connection &connection();
    void change_leases(const Survey &survey, std::span<const std::uint64_t> zones);
    [[nodiscard]] std::vector<Rows> look(const Survey &survey, std::span<const std::uint64_t> zones);

    Membership &member_;
    const double lease_s_;
    const CurrentKeys keys_;
    Connection connection_;
    Cursor first_cursor_;
    std::optional<double> returned_at_s_; // When it last got its connection back.
};

} // namespace ows::save::postgres
