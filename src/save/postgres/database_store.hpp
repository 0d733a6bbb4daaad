#pragma once

#include "save/postgres/database_reader.hpp"
#include "save/postgres/frame_writer.hpp"
#include "save/postgres/lease_keeper.hpp"

namespace ows::save::postgres {

// What a database offers whether or not it can be written: all that is made of readers.
class DatabaseStore : public Store {
public:
    std::unique_ptr<Reader> read() final { return read_database(); }
    void learn_names(const SavedNames &names) final;
    void check_still_there() const final {}
    void upkeep() final {}
    std::unique_ptr<Snapshot> begin_snapshot(const std::string &path, OnDamage on_damage) final;
    std::unique_ptr<Store> scratch_copy(const OnProgress &on_progress) final;
    void verify(const OnDamage &on_damage, const OnProgress &on_progress) final;
    [[nodiscard]] std::uint64_t disk_bytes() const final;
    [[nodiscard]] std::size_t memory_bytes() const noexcept final;

protected:
    DatabaseStore(std::string shown, RowKeys keys) noexcept : shown_(std::move(shown)), keys_(std::move(keys)) {}

    [[nodiscard]] virtual std::shared_ptr<FrozenSession> freeze() const = 0;
    [[nodiscard]] std::shared_ptr<const RowKeys> keys() const;
    void take_layers(const RowKeys &regridded);

private:
    [[nodiscard]] std::unique_ptr<DatabaseReader> read_database() const;

    const std::string shown_;
    mutable std::mutex mutex_;
    RowKeys keys_;
    mutable std::shared_ptr<const RowKeys>
        shared_keys_; // Made when it is needed, so that adding a space takes no time.
    mutable platform::Deadline measure_due_{0};
    mutable std::uint64_t disk_bytes_ = 0;
};

// A database as of the frame at which it was opened.
class ReadOnlyStore final : public DatabaseStore {
public:
    ReadOnlyStore(std::string shown, RowKeys keys, std::shared_ptr<FrozenSession> session) noexcept
        : DatabaseStore(std::move(shown), std::move(keys)), session_(std::move(session)) {}

    std::unique_ptr<Writer> write() override { throw Error(OWS_ERROR_STATE, "The save is open only for reading."); }

private:
    [[nodiscard]] std::shared_ptr<FrozenSession> freeze() const override { return session_; }

    const std::shared_ptr<FrozenSession> session_;
};

// A database that is played, alone or with other servers. Sessions that break are made anew when they are next needed.
class PlayedStore final : public DatabaseStore {
public:
    // The member has joined, through `writer`.
    PlayedStore(std::unique_ptr<Membership> member, Connection writer, RowKeys keys);
    ~PlayedStore() override;

    std::unique_ptr<Writer> write() override;
    // The same for a frame that replaces all that the save has, and its zones.
    [[nodiscard]] std::unique_ptr<Writer> write_anew(const Vec3 &zone_size);
    [[nodiscard]] Leases *leases() noexcept override { return leases_.get(); }
    [[nodiscard]] Connection &writer_connection() { return writer_.connection(); }

private:
    struct IdleSessions {
        std::mutex mutex;
        std::vector<Connection> all;
    };

    [[nodiscard]] std::shared_ptr<FrozenSession> freeze() const override;

    const std::unique_ptr<Membership> member_;
    WriterSession writer_;
    Registered registered_;
    const std::shared_ptr<IdleSessions> idle_ = std::make_shared<IdleSessions>();
    std::unique_ptr<LeaseKeeper> leases_;
};

} // namespace ows::save::postgres
