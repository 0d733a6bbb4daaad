#pragma once

#include "save/sqlite/connections.hpp"
#include "save/store.hpp"

namespace ows::save {

class SqliteStore final : public Store {
public:
    explicit SqliteStore(std::shared_ptr<Connections> connections) noexcept : connections_(std::move(connections)) {}

    // The connections are to a converted copy of the save at `path`, which its first commit is to replace.
    void stand_in_for(const std::string &path, std::unique_ptr<SaveLock> lock);
    // The path that no snapshot may have.
    void set_own_path(const std::string &path);

    std::unique_ptr<Reader> read() override;
    std::unique_ptr<Writer> write() override;
    void check_still_there() const override { connections()->check_still_there(); }
    void upkeep() override { connections()->fold_log(); }
    std::unique_ptr<Snapshot> begin_snapshot(const std::string &path, OnDamage on_damage) override;
    std::unique_ptr<Store> scratch_copy(const OnProgress &on_progress) override;
    void verify(const OnDamage &on_damage, const OnProgress &on_progress) override;
    [[nodiscard]] std::uint64_t disk_bytes() const override;
    [[nodiscard]] std::size_t memory_bytes() const noexcept override { return connections()->bytes(); }

private:
    class FrameWriter;

    [[nodiscard]] std::shared_ptr<Connections> connections() const noexcept;
    void replace_original();

    mutable std::mutex mutex_;
    std::mutex claiming_; // So that two snapshots with one path do not lock each other out.
    std::shared_ptr<Connections> connections_;
    std::string own_path_, shown_path_;
    bool is_stand_in_ = false;
    std::unique_ptr<SaveLock> original_lock_;
};

} // namespace ows::save
