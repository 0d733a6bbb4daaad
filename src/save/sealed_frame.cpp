#include "save/sealed_frame.hpp"

#include <iterator>

namespace ows::save {
namespace {

// A commit that has waited this long for the chunks under its edits goes on without them.
constexpr double commit_network_s = 0.5;

} // namespace

SealedFrame::SealedFrame(const Journal &journal, std::unique_ptr<RowBatch> rows, io::Payloads &payloads,
                         std::string snapshot_path, std::uint64_t ticket)
    : payloads_(payloads), snapshot_path_(std::move(snapshot_path)), ticket_(ticket), revision_(journal.revision()),
      next_row_id_(journal.next_row_id()), numbering_(journal.index().numbering()), rows_(std::move(rows)) {
    for (const auto &entry : journal.unsaved_records()) records_.emplace_back(entry.first, journal.record(entry.first));
    chunks_.reserve(journal.unsaved().size());
    journal.unsaved().for_each([&](const Key &key, const Journal::Unsaved &unsaved) {
        chunks_.push_back({key, unsaved, journal.needs_base(key)});
        io::Payloads::share(unsaved.payload);
    });
}

SealedFrame::~SealedFrame() {
    for (const Chunk &chunk : chunks_) payloads_.release(chunk.unsaved.payload);
}

// The slow part of sealing, which a worker does.
void SealedFrame::describe(Backend &backend, const pack::Schema &schema) {
    backend.allow_network(commit_network_s);
    changes_.names = numbering_->names;
    changes_.next_row_id = next_row_id_;
    std::ranges::sort(chunks_, [](const Chunk &a, const Chunk &b) { return a.key < b.key; });
    for (const auto &[key, unsaved, needs_base] : chunks_) {
        SaveChanges::Chunk &chunk = changes_.chunks.emplace_back();
        chunk.key = numbering_->to_save(key);
        chunk.action = unsaved.action;
        if (needs_base && unsaved.action != Action::remove) chunk.base = backend.base_of(key);
        if (unsaved.payload == nullptr) continue;
        chunk.bytes = unsaved.payload->host_bytes();
        for (std::size_t i = 0; i < unsaved.payload->asset_count; ++i) {
            chunk.assets.push_back(schema.assets[unsaved.payload->asset_at(i)].name);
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

bool SealedFrame::write(Backend &backend, const pack::Schema &schema) {
    if (!is_snapshot()) {
        describe(backend, schema);
        backend.file().commit(changes_);
        return true;
    }
    // Held here while it works, so that a failure cleans up on this thread.
    auto snapshot = snapshot_ != nullptr ? std::move(snapshot_) : backend.file().begin_snapshot(snapshot_path_);
    if (!snapshot->step()) {
        snapshot_ = std::move(snapshot);
        return false;
    }
    describe(backend, schema);
    snapshot->finish(changes_);
    return true;
}

} // namespace ows::save
