#include "save/journal.hpp"

namespace ows::save {
namespace {

// Above all that the clock gives, and far enough below 2^62 that ids never leave their range.
constexpr std::uint64_t highest_first_row_id = std::uint64_t{3} << 60U;

// Ids that were handed out in frames that a crash then lost are in no save, and a save that is only looked at is never
// written, so nothing on the disk can rule them out. The wall clock does: ids start above it, at 1,024 to the
// microsecond.
std::uint64_t first_row_id_now() noexcept {
    const auto since = std::chrono::system_clock::now() - std::chrono::sys_days{std::chrono::year{2025} / 1 / 1};
    const std::int64_t microseconds = std::chrono::duration_cast<std::chrono::microseconds>(since).count();
    return static_cast<std::uint64_t>(std::clamp<std::int64_t>(microseconds, 0, std::int64_t{1} << 51U)) << 10U;
}

} // namespace

std::vector<Key> Journal::open(const std::string &save, const std::string &snapshot, double network_s) {
    is_durable_ = !save.empty();
    if (save.empty() && snapshot.empty()) {
        index_.name(schema_);
        return {};
    }
    backend_.open(save, snapshot);
    SaveIndex saved = backend_.file().read_index();
    const std::string &path = snapshot.empty() ? save : snapshot;
    if (saved.next_row_id > highest_first_row_id) {
        throw Error(OWS_ERROR_CORRUPT,
                    "The save \"" + path +
                        "\" is damaged: its next id is out of range. Restore it from a snapshot or a backup.");
    }
    index_.load(saved, path);
    index_.name(schema_);
    for (auto &[name, bytes] : saved.records) {
        record_bytes_ += bytes.size();
        records_[name] = std::make_shared<const std::vector<std::byte>>(std::move(bytes));
    }
    next_row_id_ = std::max({next_row_id_, saved.next_row_id, save.empty() ? 0 : first_row_id_now()});
    backend_.allow_network(network_s);
    return check_bases(saved);
}

std::vector<Key> Journal::check_bases(const SaveIndex &saved) {
    std::vector<Key> changed;
    SaveChanges unchanged;
    for (const auto &chunk : saved.chunks) {
        const std::optional<Key> key = index_.to_world(chunk.key);
        if (!key || chunk.base.stack == backend_.stack().id || chunk.base.stack == 0) continue;
        const SavedBase now = backend_.base_of(*key);
        if (now.stack == 0) continue;
        if (now.content == chunk.base.content) {
            unchanged.bases.emplace_back(chunk.key, now);
            continue;
        }
        stale_bases_.insert(*key);
        changed.push_back(*key);
    }
    if (unchanged.bases.empty()) return changed;
    // This only spares the next opening the same check, so a full disk is no reason to fail.
    unchanged.names = saved.names;
    try {
        backend_.file().commit(unchanged);
    } catch (const Error &error) {
        if (error.status() == OWS_ERROR_CORRUPT) throw;
    }
    return changed;
}

void Journal::check_records(std::span<const Write> writes) const {
    std::uint64_t bytes = record_bytes_;
    std::map<std::string_view, std::uint64_t> sizes;
    for (const Write &write : writes) {
        if (write.record.empty()) continue;
        const Bytes old = record(write.record);
        std::uint64_t &size = sizes.try_emplace(write.record, old != nullptr ? old->size() : 0).first->second;
        bytes += write.bytes.size() - std::exchange(size, write.bytes.size());
    }
    require(sizes.empty() || bytes <= OWS_MAX_SAVED_BYTES, "All records together may hold at most 256 MiB.");
}

Key Journal::brick_of(const Key &key) const noexcept {
    return BrickShape(schema_.layers[key.layer].cell_size).brick_of(key);
}

void Journal::forget_unsaved(const Key &key) {
    const Unsaved *old = unsaved_.find(key);
    if (old == nullptr) return;
    if (old->payload != nullptr) budget_.set_unsaved(budget_.unsaved() - old->payload->size);
    payloads_.release(old->payload);
    unsaved_.erase(key);
    if (--unsaved_bricks_[brick_of(key)] == 0) unsaved_bricks_.erase(brick_of(key));
}

void Journal::write_chunk(const Key &key, Action action, io::Payload *payload) {
    const std::uint64_t revision = note_change();
    forget_unsaved(key);
    unsaved_[key] = {action, payload, revision};
    ++unsaved_bricks_[brick_of(key)];
    if (action == Action::remove) stale_bases_.insert(key);
    if (payload != nullptr) budget_.set_unsaved(budget_.unsaved() + payload->size);
}

void Journal::keep(const Key &key, io::Payload *payload) {
    const bool was_open = frame_is_open_;
    write_chunk(key, payload != nullptr ? Action::put : Action::tombstone, payload);
    frame_is_open_ = was_open;
}

void Journal::note_own_record(const std::string &name, std::span<const std::byte> bytes) {
    set_record(name, shared_copy(bytes), is_durable_ ? note_change() : revision_ + 1);
}

void Journal::set_record(const std::string &name, Bytes bytes, std::uint64_t revision) {
    if (const Bytes old = record(name)) record_bytes_ -= old->size();
    unsaved_records_[name] = revision;
    if (bytes != nullptr) {
        record_bytes_ += bytes->size();
        records_[name] = std::move(bytes);
    } else {
        records_.erase(name);
    }
}

Journal::Bytes Journal::record(std::string_view name) const {
    const auto found = records_.find(name);
    return found != records_.end() ? found->second : nullptr;
}

std::optional<Journal::Found> Journal::find(const Key &key) const noexcept {
    if (key.layer == asset_layer) return std::nullopt;
    if (const Unsaved *unsaved = unsaved_.find(key)) {
        if (unsaved->action == Action::remove) return std::nullopt;
        if (unsaved->payload == nullptr) return Found{.deleted = true};
        return Found{false, unsaved->payload->size, unsaved->payload->asset_count, unsaved->payload};
    }
    const SavedIndex::Chunk *saved = index_.chunk(key);
    if (saved == nullptr) return std::nullopt;
    return Found{saved->deleted, saved->size + (4U * saved->asset_count), saved->asset_count};
}

void Journal::committed(const SaveChanges &changes, std::uint64_t revision) {
    index_.apply(changes);
    durable_revision_ = revision;
    for (const auto &chunk : changes.chunks) {
        const Key key = index_.to_world(chunk.key).value_or(Key{});
        const Unsaved *unsaved = unsaved_.find(key);
        if (unsaved == nullptr || unsaved->revision > revision) continue;
        forget_unsaved(key);
        stale_bases_.erase(key);
    }
    std::erase_if(unsaved_records_, [&](const auto &entry) { return entry.second <= revision; });
}

std::size_t Journal::bytes() const noexcept {
    // A node of a map, with a name and a shared block.
    constexpr std::size_t entry_bytes = 160;
    return index_.bytes() + unsaved_.bytes() + unsaved_bricks_.bytes() + record_bytes_ +
           (entry_bytes * (records_.size() + unsaved_records_.size() + stale_bases_.size()));
}

} // namespace ows::save
