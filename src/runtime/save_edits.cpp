#include "runtime/save_edits.hpp"

namespace ows::runtime {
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

SaveEdits::Bytes shared_copy(std::span<const std::byte> bytes) {
    return std::make_shared<const std::vector<std::byte>>(bytes.begin(), bytes.end());
}

} // namespace

SaveEdits::~SaveEdits() {
    unsaved_.for_each([this](const Key &, const Unsaved &unsaved) { parts_.payloads.release(unsaved.payload); });
}

void SaveEdits::open() {
    const Settings &settings = parts_.settings;
    backend_.identify(parts_.catalog);
    if (settings.save.empty() && settings.snapshot.empty()) {
        index_.name(parts_.catalog.schema());
        return;
    }
    backend_.open(settings.save, settings.snapshot);
    save::SaveIndex saved = backend_.file().read_index();
    const std::string &path = settings.snapshot.empty() ? settings.save : settings.snapshot;
    if (saved.next_row_id > highest_first_row_id) {
        throw Error(OWS_ERROR_CORRUPT,
                    "The save \"" + path +
                        "\" is damaged: its next id is out of range. Restore it from a snapshot or a backup.");
    }
    index_.load(saved, path);
    index_.name(parts_.catalog.schema());
    for (auto &[name, bytes] : saved.records) {
        record_bytes_ += bytes.size();
        records_[name] = std::make_shared<const std::vector<std::byte>>(std::move(bytes));
    }
    next_row_id_ = std::max({next_row_id_, saved.next_row_id, settings.save.empty() ? 0 : first_row_id_now()});
    check_bases(saved);
    keep_headroom();
}

void SaveEdits::check_bases(const save::SaveIndex &saved) {
    backend_.allow_network(parts_.settings.http.timeout_s);
    save::SaveChanges unchanged;
    for (const auto &chunk : saved.chunks) {
        const std::optional<Key> key = index_.to_world(chunk.key);
        if (!key || chunk.base.stack == backend_.stack().id || chunk.base.stack == 0) continue;
        const save::SavedBase now = backend_.base_of(*key);
        if (now.stack == 0) continue;
        if (now.content == chunk.base.content) {
            unchanged.bases.emplace_back(chunk.key, now);
            continue;
        }
        stale_bases_.insert(*key);
        parts_.notices.push_back({.kind = OWS_EVENT_SAVED_OVER_CHANGED, .key = *key});
    }
    if (unchanged.bases.empty()) return;
    // This only spares the next opening the same check, so a full disk is no reason to fail.
    unchanged.names = saved.names;
    try {
        backend_.file().commit(unchanged);
    } catch (const Error &error) {
        if (error.status() == OWS_ERROR_CORRUPT) throw;
    }
}

void SaveEdits::keep_headroom() {
    if (!save::saves_are_built()) {
        throw Error(OWS_ERROR_UNSUPPORTED, "This build of owstream has no saves. Build it with -Dsaves=enabled.");
    }
    const std::uint64_t chosen = parts_.settings.write_headroom_bytes;
    parts_.budget.set_headroom(chosen != 0 ? chosen : parts_.budget.limit() / 8);
}

void SaveEdits::admit(std::uint64_t bytes) {
    keep_headroom();
    core::Budget &budget = parts_.budget;
    bool fits = false;
    parts_.latch.guard([&] { fits = bytes <= budget.limit() && parts_.core.chunks().drop_cache_for_write(bytes); });
    if (fits) {
        if (bytes >= budget.demand()) budget.set_demand(0);
        return;
    }
    ++refusals_;
    if (bytes <= budget.limit()) budget.set_demand(std::max(bytes, budget.demand()));
    throw Error(OWS_ERROR_BUDGET, "Writes of " + std::to_string(bytes) +
                                      " bytes do not fit: " + std::to_string(budget.used()) + " of a budget of " +
                                      std::to_string(budget.limit()) + " are in use, " +
                                      std::to_string(budget.unsaved()) +
                                      " of them unsaved. Try again after some updates, or raise write_headroom_bytes.");
}

void SaveEdits::check_records(std::span<const Write> writes) const {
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

Payload *SaveEdits::copy_of(const Write &write) {
    const std::span<const std::byte> assets = std::as_bytes(std::span(write.assets));
    const auto size = static_cast<std::uint32_t>(write.bytes.size() + assets.size());
    Payload *payload = parts_.payloads.make(size, size);
    if (payload == nullptr) return nullptr;
    payload->asset_count = static_cast<std::uint16_t>(write.assets.size());
    std::ranges::copy(assets, std::ranges::copy(write.bytes, payload->bytes().begin()).out);
    return payload;
}

void SaveEdits::write(std::span<const Write> writes) {
    const auto has_payload = [](const Write &write) { return write.record.empty() && write.action == Action::put; };
    check_records(writes);
    for (const Write &write : writes) {
        if (has_payload(write)) parts_.catalog.schema().check_chunk(write.key, write.bytes, "The write was refused");
        if (write.record.empty()) parts_.check_unlocked(write.key);
    }
    std::uint64_t bytes = 0;
    for (const Write &write : writes) bytes += has_payload(write) ? write.bytes.size() + (4 * write.assets.size()) : 0;
    admit(bytes);

    record_copies_.clear();
    for (const Write &write : writes) {
        if (!write.record.empty())
            record_copies_.push_back(write.action == Action::put ? shared_copy(write.bytes) : nullptr);
    }
    copies_.assign(writes.size(), nullptr);
    for (std::size_t i = 0; i < writes.size(); ++i) {
        if (!has_payload(writes[i])) continue;
        copies_[i] = copy_of(writes[i]);
        if (copies_[i] != nullptr) continue;
        for (Payload *copy : copies_) parts_.payloads.release(copy);
        throw Error(OWS_ERROR_NO_MEMORY, "The allocator has no memory for these writes.");
    }
    parts_.latch.guard([&] {
        for (std::size_t i = 0, records = 0; i < writes.size(); ++i) {
            if (writes[i].record.empty()) {
                write_chunk(writes[i], copies_[i]);
            } else {
                write_record(writes[i].record, std::move(record_copies_[records++]), note_change());
            }
        }
    });
}

Key SaveEdits::brick_of(const Key &key) const noexcept {
    return BrickShape(parts_.catalog.schema().layers[key.layer].cell_size).brick_of(key);
}

void SaveEdits::forget_unsaved(const Key &key) {
    const Unsaved *old = unsaved_.find(key);
    if (old == nullptr) return;
    if (old->payload != nullptr) parts_.budget.set_unsaved(parts_.budget.unsaved() - old->payload->size);
    parts_.payloads.release(old->payload);
    unsaved_.erase(key);
    if (--unsaved_bricks_[brick_of(key)] == 0) unsaved_bricks_.erase(brick_of(key));
}

void SaveEdits::set_unsaved(const Key &key, Action action, Payload *payload) {
    const std::uint64_t revision = note_change();
    forget_unsaved(key);
    unsaved_[key] = {action, payload, revision};
    ++unsaved_bricks_[brick_of(key)];
    if (action == Action::remove) stale_bases_.insert(key);
    if (payload != nullptr) parts_.budget.set_unsaved(parts_.budget.unsaved() + payload->size);
}

void SaveEdits::write_chunk(const Write &write, Payload *payload) {
    set_unsaved(write.key, write.action, payload);

    const core::ChunkId id = parts_.core.find(write.key);
    if (id == core::no_id) return;
    core::Chunks &chunks = parts_.core.chunks();
    if (write.action == Action::remove) {
        parts_.core.locating().invalidate(id);
    } else {
        parts_.slots.open(core::brick_of(id));
        chunks.invalidate(id);
        parts_.slots.held(id).newest = Payloads::share(payload);
        chunks.written(id, payload != nullptr ? std::optional(payload->size) : std::nullopt, !write.assets.empty());
    }
    if (const auto mark = marks_.extract(write.key)) {
        marked_bytes_ -= mark.mapped();
        if (marks_.empty()) parts_.budget.set_marks_demand(0);
        chunks.pin(id, false);
    }
}

void SaveEdits::note_own_record(const std::string &name, std::span<const std::byte> bytes) {
    write_record(name, shared_copy(bytes), parts_.settings.save.empty() ? revision_ + 1 : note_change());
}

// Null deletes it.
void SaveEdits::write_record(const std::string &name, Bytes bytes, std::uint64_t revision) {
    if (const Bytes old = record(name)) record_bytes_ -= old->size();
    unsaved_records_[name] = revision;
    if (bytes != nullptr) {
        record_bytes_ += bytes->size();
        records_[name] = std::move(bytes);
    } else {
        records_.erase(name);
    }
}

SaveEdits::Bytes SaveEdits::record(std::string_view name) const {
    const auto found = records_.find(name);
    return found != records_.end() ? found->second : nullptr;
}

void SaveEdits::mark(core::ChunkId id, const Key &key) {
    if (parts_.settings.on_marked == nullptr)
        throw Error(OWS_ERROR_STATE, "Marking a chunk needs ows_world_desc.on_marked.");
    if (parts_.guard != nullptr && parts_.guard->may_hold(key))
        throw Error(OWS_ERROR_STATE,
                    "A chunk in the regions' layers cannot be marked, since locks would not see its edits.");
    keep_headroom();
    note_change();
    const std::uint32_t bytes = parts_.core.bricks().cell(id).size;
    if (!marks_.emplace(key, bytes).second) return;
    marked_bytes_ += bytes;
    parts_.core.chunks().pin(id, true);
}

std::optional<SaveEdits::Found> SaveEdits::find(const Key &key) const noexcept {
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

void SaveEdits::committed(const save::SaveChanges &changes, std::uint64_t revision) {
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
    if (parts_.rows != nullptr) parts_.rows->committed(revision);
}

} // namespace ows::runtime
