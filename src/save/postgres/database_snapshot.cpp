#include "save/postgres/database_snapshot.hpp"

namespace ows::save::postgres {

// The first read fixes the frame.
DatabaseSnapshot::DatabaseSnapshot(std::unique_ptr<DatabaseReader> source, std::string shown, std::string path,
                                   OnDamage on_damage)
    : source_(std::move(source)), shown_(std::move(shown)), path_(std::move(path)), on_damage_(std::move(on_damage)),
      names_(source_->names()) {}

void DatabaseSnapshot::begin() {
    summary_ = source_->summary();
    scratch_ = open_scratch_store(path_, summary_.world_name);
    // To fail before the work.
    static_cast<void>(scratch_->begin_snapshot(path_, nullptr));
    bricks_ = source_->brick_keys(on_damage_);
    std::reverse(bricks_.begin(), bricks_.end());
    source_->read_chunks_ahead();
    transfer_.emplace(scratch_.get(), names_).take_from(*source_, shown_, on_damage_);
    transfer_->keep_damage();
}

bool DatabaseSnapshot::step() {
    if (file_ != nullptr) return file_->step();
    if (!transfer_) {
        begin();
    } else if (!bricks_.empty()) {
        transfer_->take_chunks(source_->brick(bricks_.back(), names_.shape_of(bricks_.back())));
        bricks_.pop_back();
    } else if (!source_->for_some_homes(next_id_, std::bind_front(&Transfer::take_entity, &*transfer_), on_damage_)) {
        transfer_->take_the_rest();
        transfer_->commit(summary_.next_id);
        transfer_.reset();
        source_.reset();
        // Its damage has been told of.
        file_ = scratch_->begin_snapshot(path_, [](const Damage &) {});
    }
    return false;
}

// Each thing is copied twice.
std::pair<std::uint64_t, std::uint64_t> DatabaseSnapshot::progress() const noexcept {
    const std::uint64_t total = summary_.things();
    if (file_ == nullptr) return {transfer_ ? std::min(transfer_->taken().things(), total) : 0, 2 * total};
    return {(2 * total) - std::min(total, file_->progress().second - file_->progress().first), 2 * total};
}

void DatabaseSnapshot::finish(const Changes &changes) {
    while (!step()) {
    }
    file_->finish(changes);
}

} // namespace ows::save::postgres
