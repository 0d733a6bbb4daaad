#pragma once

#include "save/postgres/database_reader.hpp"
#include "save/transfer.hpp"

namespace ows::save::postgres {

// Copies one frame of a database into a scratch store, bit by bit, and then has that store's own snapshot make the
// file.
class DatabaseSnapshot final : public Snapshot {
public:
    DatabaseSnapshot(std::unique_ptr<DatabaseReader> source, std::string shown, std::string path, OnDamage on_damage);

    bool step() override;
    [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> progress() const noexcept override;
    void finish(const Changes &changes) override;

private:
    void begin();

    std::unique_ptr<DatabaseReader> source_; // Null once all has been read.
    const std::string shown_, path_;
    const OnDamage on_damage_;
    const SavedNames names_;
    Summary summary_;
    std::vector<Key> bricks_; // Those that are left, from the last.
    std::uint64_t next_id_ = DatabaseReader::first_of_all_ids;
    std::unique_ptr<Store> scratch_;
    std::optional<Transfer> transfer_;
    std::unique_ptr<Snapshot> file_;
};

} // namespace ows::save::postgres
