#include "runtime/save_tasks.hpp"

#include <iterator>

namespace ows::runtime {
namespace {

// A commit that has waited this long for the chunks under its edits goes on without them.
constexpr double commit_network_s = 0.5;

class SavedRead final : public StrandTask {
public:
    SavedRead(SaveBackend &backend, const pack::Schema &schema, const Key &saved_key)
        : backend_(backend), schema_(schema), saved_key_(saved_key) {}

    bool run(Job &job) override {
        const Item &item = job.items[0];
        if (item.has_rows) {
            read_saved_rows(backend_, saved_key_, {*job.payload_of(item), item.where});
        } else {
            read_saved_chunk(backend_, schema_, saved_key_, *item.payload);
        }
        return true;
    }

private:
    SaveBackend &backend_;
    const pack::Schema &schema_;
    Key saved_key_;
};

// The generated chunk that the save keeps for a cell of rows.
std::optional<SaveEdits::Found> kept_chunk(const SaveEdits &edits, const Key &cell,
                                           const pack::Location &where) noexcept {
    const std::optional<SaveEdits::Found> found = edits.find(cell);
    return found && !found->deleted && where.stored_bytes == 0 && !where.deleted ? found : std::nullopt;
}

std::uint64_t laid_out_bytes(const pack::Location &where, const std::optional<SaveEdits::Found> &kept,
                             std::span<const RowRef> rows) noexcept {
    std::uint64_t bytes = rows.empty() ? where.raw_bytes : StoredCell::first_row_at(where.raw_bytes);
    for (const RowRef &row : rows) bytes += StoredCell::row_bytes(row.size);
    return bytes + (kept ? StoredCell::row_bytes(kept->size) : 0);
}

} // namespace

SealedFrame::SealedFrame(Parts &parts, SaveEdits &edits, std::string snapshot_path, std::uint64_t ticket)
    : parts_(parts), backend_(edits.backend()), snapshot_path_(std::move(snapshot_path)), ticket_(ticket),
      revision_(edits.revision()), next_row_id_(edits.next_row_id()), numbering_(edits.index().numbering()) {
    for (const auto &entry : edits.unsaved_records()) records_.emplace_back(entry.first, edits.record(entry.first));
    if (parts.rows != nullptr) rows_ = parts.rows->seal();
    chunks_.reserve(edits.unsaved().size());
    edits.unsaved().for_each([&](const Key &key, const SaveEdits::Unsaved &unsaved) {
        chunks_.push_back({key, unsaved, edits.needs_base(key)});
        Payloads::share(unsaved.payload);
    });
}

SealedFrame::~SealedFrame() {
    for (const Chunk &chunk : chunks_) parts_.payloads.release(chunk.unsaved.payload);
}

// The slow part of sealing, which a worker does.
void SealedFrame::describe() {
    using Action = save::SaveChanges::Action;
    backend_.allow_network(commit_network_s);
    changes_.names = numbering_->names;
    changes_.next_row_id = next_row_id_;
    std::ranges::sort(chunks_, [](const Chunk &a, const Chunk &b) { return a.key < b.key; });
    for (const auto &[key, unsaved, needs_base] : chunks_) {
        save::SaveChanges::Chunk &chunk = changes_.chunks.emplace_back();
        chunk.key = numbering_->to_save(key);
        chunk.action = unsaved.action;
        if (needs_base && unsaved.action != Action::remove) chunk.base = backend_.base_of(key);
        if (unsaved.payload == nullptr) continue;
        chunk.bytes = unsaved.payload->bytes().first(unsaved.payload->host_size());
        for (std::size_t i = 0; i < unsaved.payload->asset_count; ++i) {
            chunk.assets.push_back(parts_.catalog.schema().assets[unsaved.payload->asset_at(i)].name);
        }
    }
    for (const auto &[name, bytes] : records_) {
        changes_.records.push_back(
            {name, bytes != nullptr ? Action::put : Action::remove,
             bytes != nullptr ? std::span<const std::byte>(*bytes) : std::span<const std::byte>()});
    }
    if (rows_ == nullptr) return;
    std::vector<std::size_t> ends;
    rows_->encode([&](std::uint64_t id, const Key &cell, Action action, std::span<const std::byte> bytes) {
        changes_.rows.push_back({id, numbering_->to_save(cell), action, {}});
        row_bytes_.insert(row_bytes_.end(), bytes.begin(), bytes.end());
        ends.push_back(row_bytes_.size());
    });
    for (std::size_t i = 0, start = 0; i < ends.size(); start = ends[i++]) {
        changes_.rows[i].bytes = std::span(row_bytes_).subspan(start, ends[i] - start);
    }
}

bool SealedFrame::run(Job &) {
    if (!is_snapshot()) {
        describe();
        backend_.file().commit(changes_);
        return true;
    }
    // Held here while it works, so that a failure cleans up on this thread.
    auto snapshot = snapshot_ != nullptr ? std::move(snapshot_) : backend_.file().begin_snapshot(snapshot_path_);
    if (!snapshot->step()) {
        snapshot_ = std::move(snapshot);
        return false;
    }
    describe();
    snapshot->finish(changes_);
    return true;
}

void read_saved_chunk(SaveBackend &backend, const pack::Schema &schema, const Key &saved_key, Payload &payload) {
    const std::vector<std::string> names =
        backend.file().read_chunk(saved_key, payload.bytes().first(payload.host_size()));
    for (std::size_t i = 0; i < payload.asset_count; ++i) {
        // A patch may have removed the asset, which is no reason to withhold what the player made.
        const std::uint32_t number = i < names.size() ? schema.find_asset(names[i]).value_or(core::no_id) : core::no_id;
        std::memcpy(&payload.bytes()[payload.host_size() + (4 * i)], &number, sizeof(number));
    }
}

void read_saved_rows(SaveBackend &backend, const Key &saved_key, const StoredCell &stored) {
    stored.for_each_part([&](std::uint64_t id, std::span<std::byte> bytes) {
        if (id == StoredCell::saved_generated_id) {
            static_cast<void>(backend.file().read_chunk(saved_key, bytes));
        } else if (id != StoredCell::generated_id) {
            backend.file().read_row(id, bytes);
        }
    });
}

std::uint64_t stored_cell_bytes(const SaveEdits &edits, const Key &cell, const pack::Location &where) noexcept {
    return laid_out_bytes(where, kept_chunk(edits, cell, where), edits.index().rows_of(cell));
}

Payload *make_stored_cell(Parts &parts, const SaveEdits &edits, const Key &cell, const pack::Location &where,
                          std::optional<std::uint32_t> budgeted) {
    std::vector<RowRef> rows;
    std::ranges::copy_if(edits.index().rows_of(cell), std::back_inserter(rows),
                         [&](const RowRef &row) { return !parts.rows->keeps(row.id); });
    const std::optional<SaveEdits::Found> kept = kept_chunk(edits, cell, where);
    const std::uint64_t bytes = laid_out_bytes(where, kept, rows);
    if (bytes > OWS_MAX_CHUNK_BYTES) return nullptr;
    const auto size = static_cast<std::uint32_t>(bytes);
    Payload *payload = parts.payloads.make(size, budgeted.value_or(size));
    if (payload == nullptr) return nullptr;
    std::span<std::byte> rest = payload->bytes().subspan(std::min(bytes, StoredCell::first_row_at(where.raw_bytes)));
    if (kept && kept->payload != nullptr) {
        std::ranges::copy(kept->payload->bytes(),
                          StoredCell::lay_row(rest, StoredCell::generated_id, kept->size).begin());
    } else if (kept) {
        StoredCell::lay_row(rest, StoredCell::saved_generated_id, kept->size);
    }
    for (const RowRef &row : rows) StoredCell::lay_row(rest, row.id, row.size);
    return payload;
}

std::unique_ptr<StrandTask> make_saved_read(Parts &parts, SaveEdits &edits, const Key &key) {
    return std::make_unique<SavedRead>(edits.backend(), parts.catalog.schema(),
                                       edits.index().numbering()->to_save(key));
}

} // namespace ows::runtime
