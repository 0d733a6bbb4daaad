#include "features/subscriptions/parcels.hpp"

#include "format/packet_bodies.hpp"
#include "world/chunk_access.hpp"

namespace ows::subscriptions {
namespace {

// A longer patch would be about as large as a compressed chunk.
constexpr std::size_t most_edits = 256;
// Jobs stay small enough to share out between workers.
constexpr std::size_t job_bytes = 256U << 10U;

tiles::Chunk open_tiles(const tiles::Grid &grid, io::Payload &payload) noexcept {
    tiles::Chunk chunk;
    // It was checked when it was loaded or written.
    static_cast<void>(chunk.open(grid, payload.host_bytes()));
    return chunk;
}

// Returns false if the earlier edits had to go.
bool add_edits(Parcel &parcel, std::span<const std::uint32_t> positions, Stamp stamp) {
    std::erase_if(parcel.edits, [&](const auto &edit) { return std::ranges::binary_search(positions, edit.position); });
    const bool fits = parcel.edits.size() + positions.size() <= most_edits;
    if (!fits) {
        parcel.edits.clear();
        parcel.edits_since = parcel.changed;
    }
    for (const std::uint32_t position : positions) parcel.edits.push_back({position, stamp});
    std::ranges::sort(parcel.edits, {}, &Parcel::TileEdit::position);
    return fits;
}

} // namespace

class Parcels::Compression final : public exec::Job {
public:
    Compression(Parcels &parcels, std::vector<Request> &&requests) noexcept
        : parcels_(parcels), requests_(std::move(requests)) {
        urgency = urgency_of(Need::wanted);
    }

    bool run(exec::Executor &executor, bool) override {
        const platform::Zone zone = executor.zone("owstream compress");
        packet::ChunkEncoder encoder;
        for (Request &request : requests_) request.body = encoder.encode(request.payload->host_bytes(), request.assets);
        return true;
    }
    void finish() override {
        for (Request &request : requests_) parcels_.collect(request);
    }

private:
    Parcels &parcels_;
    std::vector<Request> requests_;
};

// ---- Changes.

std::optional<std::vector<std::uint32_t>> Parcels::edited_tiles(const world::Transition &transition,
                                                                const Key &cell) const {
    const pack::LayerInfo &layer = schema_.layers[cell.layer];
    if (transition.former == nullptr || layer.format != tiles::layer_format || cell.lod != 0) return std::nullopt;
    io::Payload &before = *transition.former, &after = *transition.payload;
    if (!format::same_bytes(world::ChunkView::of(before).asset_numbers, world::ChunkView::of(after).asset_numbers))
        return std::nullopt;
    const auto grid = format::load<tiles::Grid>(layer.parameters.data());
    return tiles::differences(grid, open_tiles(grid, before), open_tiles(grid, after),
                              std::min<std::size_t>(most_edits, 1 + (grid.positions() / 16)));
}

void Parcels::note(const world::Transition &transition, const Key &cell) {
    Topic *topic = topics_.topic_of(cell);
    if (topic == nullptr || topic->has_entities) return;
    const std::uint32_t slot = slot_of(transition.id);
    const Stamp stamp = topics_.next_stamp();
    bool is_edit = false, has_earlier_edits = false;
    if (transition.kind != world::Transition::Kind::change) topics_.drop_parcel(*topic, slot);
    if (Parcel *found = topic->parcel(slot)) {
        Parcel &parcel = *found;
        const auto positions = edited_tiles(transition, cell);
        is_edit = positions.has_value();
        topics_.change_parcel(parcel, [&] {
            has_earlier_edits = positions && add_edits(parcel, *positions, stamp);
            if (!positions) parcel.edits.clear();
            if (!positions) parcel.edits_since = stamp;
            parcel.changed = stamp;
            // A body gets at least one poll, or a chunk that changes in every tick would never be sent.
            if (!parcel.is_complete() && parcel.body_poll != polls_) parcel.body = format::Bytes();
        });
        topic->with_body.set(slot, !parcel.body.empty());
    }
    for (Share *share : topic->shares) {
        if (!share->sent.has(slot)) continue;
        if (is_edit && !share->whole.has(slot) && (has_earlier_edits || !share->stale.has(slot))) {
            share->add_stale(Mask::of(slot), stamp - 1);
        } else {
            share->whole.add(slot);
            share->stale.remove(slot);
        }
        share->subscriber->list_if_pending(*share);
    }
}

format::ByteView Parcels::patch(const Topic &topic, std::uint32_t slot, Stamp since) {
    positions_.clear();
    for (const Parcel::TileEdit &edit : topic.parcel(slot)->edits) {
        if (edit.stamp > since) positions_.push_back(edit.position);
    }
    const auto grid = format::load<tiles::Grid>(schema_.layers[topic.key.layer].parameters.data());
    patch_.truncate(0);
    tiles::write_patch(open_tiles(grid, *payload_of(topic, slot)), positions_, patch_);
    return patch_.view();
}

// ---- Bodies.

Parcel &Parcels::request(Topic &topic, std::uint32_t slot) {
    Parcel &parcel = topics_.open_parcel(topic, slot);
    if (parcel.is_complete() || parcel.request != 0) return parcel;
    io::Payload *payload = payload_of(topic, slot);
    Request request{topic.cell_at(slot), ++last_request_, parcel.changed};
    for (const std::uint32_t asset : world::ChunkView::of(*payload).assets())
        request.assets.push_back(schema_.assets[asset].name);
    requests_.emplace_back(std::move(request)).payload = io::Payloads::share(payload);
    parcel.request = last_request_;
    topic.awaited.set(slot, parcel.body.empty());
    return parcel;
}

void Parcels::end_poll() {
    ++polls_;
    if (requests_.empty()) return;
    for (auto first = requests_.begin(); first != requests_.end();) {
        auto last = first;
        for (std::size_t bytes = 0; last != requests_.end() && bytes < job_bytes; ++last) bytes += last->payload->size;
        std::vector<Request> batch(std::make_move_iterator(first), std::make_move_iterator(last));
        first = last;
        if (auto *job = executor_.make<Compression>(0, *this, std::move(batch))) {
            executor_.add(*job, false);
        } else {
            // NOLINTNEXTLINE(bugprone-use-after-move): without a job, nothing has taken it.
            for (Request &request : batch) collect(request);
        }
    }
    requests_.clear();
    executor_.submit(exec::WakePolicy::lazy);
}

// One that has no body is asked for again by the next poll.
void Parcels::collect(Request &request) {
    payloads_.release(request.payload);
    Topic *topic = topics_.topic_of(request.cell);
    if (topic == nullptr) return;
    const std::uint32_t slot = topic->shape.slot_of(request.cell);
    if (topic->parcel(slot) == nullptr || topic->parcel(slot)->request != request.number) return;
    Parcel &parcel = *topic->parcel(slot);
    parcel.request = 0;
    topic->awaited.remove(slot);
    if (request.body.empty()) return;
    topics_.change_parcel(parcel, [&] { parcel.body = std::move(request.body); });
    parcel.body_stamp = request.stamp;
    parcel.body_poll = polls_;
    topic->with_body.add(slot);
    if (!std::exchange(parcel.was_sent_outdated, false)) return;
    for (Share *share : topic->shares) share->has_body.remove(slot);
}

} // namespace ows::subscriptions
