#include "world/edits.hpp"

#include "base/messages.hpp"
#include "content/outdated.hpp"
#include "content/records.hpp"

#include <utility>

namespace ows::world {
namespace {

using save::Action;
using save::Write;

// What the journal and a commit take for one more chunk or record.
constexpr std::uint64_t entry_bytes = 256;

bool has_payload(const Write &write) noexcept { return write.record.empty() && write.action == Action::put; }

} // namespace

void Edits::refuse_locked(const Key &cell) const {
    throw Error(OWS_ERROR_LOCKED, "A lock holds the region of " + schema_.describe(cell) +
                                      ", so nothing was changed. Edit it under a lock, or when that one has ended.");
}

void Edits::refuse_forbidden(std::uint8_t layer) const {
    throw Error(OWS_ERROR_STATE, "A server sends the layer " + in_quotes(schema_.layers[layer].name) +
                                     ", so nothing was changed. Ask the server to change it.");
}

// A zone is not given up before its marked chunks have been asked for.
void Edits::check_held(const Key &chunk) const {
    if (journal_.ownership() != nullptr && !marks_.contains(chunk)) journal_.ownership()->check_held(chunk);
}

void Edits::keep_headroom() {
    if (!save::saves_are_built())
        throw Error(OWS_ERROR_UNSUPPORTED, "This build of owstream has no saves. Build it with -Dsaves=enabled.");
    if (settings_.is_read_only)
        throw Error(OWS_ERROR_STATE, "The world was opened with OWS_SAVE_READ_ONLY, so nothing can be changed.");
    const std::uint64_t chosen = settings_.write_headroom_bytes;
    budget_.set_headroom(chosen != 0 ? chosen : budget_.capacity() / 8);
}

void Edits::admit(std::uint64_t bytes, std::uint64_t beside_bytes) {
    keep_headroom();
    if (journal_.ownership() != nullptr) journal_.ownership()->check_not_lost();
    // A little bookkeeping, such as a record, does not wait for chunks to make way, as it never does under the budget.
    const std::int64_t left_without_chunks =
        budget_.left().total_bytes + static_cast<std::int64_t>(budget_.used() - budget_.unsaved());
    const bool is_slight = bytes == 0 && beside_bytes <= budget_.total_limit() / 256 &&
                           std::cmp_less_equal(beside_bytes + (budget_.total_limit() / 8), left_without_chunks);
    const residency::Weight weight{static_cast<std::int64_t>(bytes),
                                   static_cast<std::int64_t>(is_slight ? 0 : bytes + beside_bytes)};
    const bool could_fit = bytes <= budget_.limit() && bytes + beside_bytes <= budget_.total_limit();
    bool fits = false;
    latch_.guard([&] { fits = could_fit && chunks_.make_room_for_write(weight); });
    const bool passes_total = budget_.lack_for_write(weight).total_bytes > 0;
    if (fits) {
        if (bytes + (budget_.has_total_limit() ? beside_bytes : 0) >= budget_.demand()) budget_.set_demand(0);
        if (budget_.has_total_limit()) budget_.add_beside(static_cast<std::int64_t>(beside_bytes));
        return;
    }
    ++refusals_;
    if (could_fit) budget_.set_demand(std::max(bytes + (passes_total ? beside_bytes : 0), budget_.demand()));
    if (passes_total) {
        throw Error(OWS_ERROR_BUDGET, "Changes that take " + std::to_string(bytes + beside_bytes) +
                                          " bytes do not fit in the total_limit_bytes of " +
                                          std::to_string(budget_.total_limit()) +
                                          ". Try again after some updates, or raise that limit.");
    }
    throw Error(OWS_ERROR_BUDGET, "Writes of " + std::to_string(bytes) +
                                      " bytes do not fit: " + std::to_string(budget_.used()) + " of a budget of " +
                                      std::to_string(budget_.limit()) + " are in use, " +
                                      std::to_string(budget_.unsaved()) +
                                      " of them unsaved. Try again after some updates, or raise write_headroom_bytes.");
}

void Edits::check_and_admit(std::span<const Write> writes) {
    journal_.check_records(writes);
    std::uint64_t bytes = 0, beside_bytes = 0;
    for (const Write &write : writes) {
        if (has_payload(write)) schema_.check_chunk(write.key, write.bytes, "The write was refused");
        if (write.record.empty()) {
            check_editable(write.key);
            check_held(write.key);
        } else if (journal_.ownership() != nullptr) {
            journal_.ownership()->check_held(write.record);
        }
        bytes += has_payload(write) ? write.bytes.size() + (4 * write.assets.size()) : 0;
        if (write.action == Action::put) beside_bytes += entry_bytes + (write.record.empty() ? 0 : write.bytes.size());
    }
    admit(bytes, beside_bytes);
}

io::Payload *Edits::copy_of(const Write &write) {
    const std::span<const std::byte> assets = std::as_bytes(std::span(write.assets));
    io::Payload *payload = payloads_.make(static_cast<std::uint32_t>(write.bytes.size() + assets.size()));
    if (payload == nullptr) return nullptr;
    payload->asset_count = static_cast<std::uint16_t>(write.assets.size());
    std::ranges::copy(assets, std::ranges::copy(write.bytes, payload->bytes().begin()).out);
    return payload;
}

void Edits::write(std::vector<Write> &writes) {
    content::note_deleted_records(schema_, writes);
    content::note_outdated(schema_, journal_, writes);
    check_and_admit(writes);

    record_copies_.clear();
    for (const Write &write : writes) {
        if (!write.record.empty())
            record_copies_.push_back(write.action == Action::put ? save::shared_copy(write.bytes) : nullptr);
    }
    copies_.assign(writes.size(), nullptr);
    for (std::size_t i = 0; i < writes.size(); ++i) {
        if (!has_payload(writes[i])) continue;
        copies_[i] = copy_of(writes[i]);
        if (copies_[i] != nullptr) continue;
        for (io::Payload *copy : copies_) payloads_.release(copy);
        throw Error(OWS_ERROR_NO_MEMORY, "The allocator has no memory for these writes.");
    }
    latch_.guard([&] {
        for (std::size_t i = 0, records = 0; i < writes.size(); ++i) {
            if (writes[i].record.empty()) {
                write_chunk(writes[i].key, writes[i].action, copies_[i]);
            } else {
                journal_.write_record(writes[i].record, std::move(record_copies_[records++]));
            }
        }
    });
}

void Edits::write_chunk(const Key &key, Action action, io::Payload *payload, const content::Version *outcome) {
    journal_.write_chunk(key, action, payload);
    const ChunkId id = chunks_.find(key);
    if (id == no_id) return;
    if (outcome != nullptr) {
        outcome->payload != nullptr ? chunks_.offer(id, *outcome) : chunks_.write(id, nullptr);
    } else {
        action == Action::remove ? chunks_.invalidate(id) : chunks_.write(id, payload);
    }
    if (const auto mark = marks_.extract(key)) {
        marked_bytes_ -= mark.mapped();
        if (marks_.empty()) budget_.set_marks_demand(0);
        chunks_.release(id, residency::Hold::freeze);
    }
}

void Edits::mark(ChunkId id, const Key &key) {
    if (settings_.on_marked == nullptr) throw Error(OWS_ERROR_STATE, "Marking a chunk needs ows_world_desc.on_marked.");
    if (guard_ != nullptr && guard_->may_hold(key))
        throw Error(OWS_ERROR_STATE,
                    "A chunk in the regions' layers cannot be marked, since locks would not see its edits.");
    check_layer(key.layer);
    if (journal_.ownership() != nullptr) journal_.ownership()->check_held(key);
    keep_headroom();
    journal_.note_change();
    const std::uint32_t bytes = (*chunks_.state(brick_of(id)).cells)[slot_of(id)].size;
    if (!marks_.emplace(key, bytes).second) return;
    marked_bytes_ += bytes;
    chunks_.hold(id, residency::Hold::freeze);
}

} // namespace ows::world
