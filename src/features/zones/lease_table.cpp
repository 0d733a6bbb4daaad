#include "features/zones/lease_table.hpp"

namespace ows::zones {

bool LeaseTable::catch_up() {
    bool has_news = false;
    while (chunks_.feed().has(residency::ChangeFeed::zones))
        has_news = look_at(chunks_.feed().take(residency::ChangeFeed::zones)) || has_news;
    return has_news;
}

// The id may have gone to another brick since it was last looked at.
bool LeaseTable::look_at(BrickId id) {
    if (id >= bricks_.size()) bricks_.resize(std::size_t{id} + 1);
    const interest::Brick *brick = chunks_.bricks().exists(id) ? &chunks_.bricks()[id] : nullptr;
    if (brick == nullptr || !(brick->key == bricks_[id].key)) forget(id);
    if (brick == nullptr || brick->key.layer == asset_layer) return false;

    KnownBrick &known = bricks_[id];
    const std::size_t followed = all_.size();
    if (known.parts.empty()) {
        known.key = brick->key;
        for (const auto &[zone, cells] : grid_.parts_of(brick->key, chunks_.layer(brick->key.layer).cell_size)) {
            known.parts.emplace_back(Part{&follow({zone})}).lease->parts[id] = cells;
            ++part_count_;
        }
    }
    bool has_news = all_.size() > followed;
    for (Part &part : known.parts) {
        const bool is_required = (brick->required & part.lease->parts[id]).any();
        if (std::exchange(part.is_required, is_required) == is_required) continue;
        is_required ? ++part.lease->required_parts : --part.lease->required_parts;
        has_news = has_news || (is_required && part.lease->required_parts == 1);
    }
    return has_news;
}

void LeaseTable::forget(BrickId id) {
    for (const Part &part : std::exchange(bricks_[id].parts, {})) {
        part.lease->parts.erase(id);
        part.lease->required_parts -= part.is_required ? 1 : 0;
        --part_count_;
    }
}

void LeaseTable::sweep() {
    std::erase_if(all_, [this](const auto &entry) {
        const Lease &lease = entry.second;
        const bool is_idle = lease.stage == Lease::Stage::unheld && lease.wish == OWS_WISH_AUTO && lease.parts.empty();
        if (is_idle && !lease.is_record()) zones_.erase(lease.what.zone);
        return is_idle;
    });
}

const Lease *LeaseTable::find(const save::Leasable &what) const noexcept {
    const auto found = all_.find(what);
    return found != all_.end() ? &found->second : nullptr;
}

Lease &LeaseTable::follow(const save::Leasable &what) {
    const auto [entry, is_new] = all_.try_emplace(what, Lease{.what = what, .since = cursor_});
    if (is_new && what.record.empty()) zones_[what.zone] = &entry->second;
    return entry->second;
}

std::size_t LeaseTable::bytes() const noexcept {
    // Each with its node, and a lease with its place in a survey.
    constexpr std::size_t lease_bytes = sizeof(Lease) + sizeof(save::Survey::Item) + 128, part_bytes = 112;
    return (all_.size() * lease_bytes) + (part_count_ * part_bytes) + zones_.bytes() + bytes_of(bricks_);
}

} // namespace ows::zones
