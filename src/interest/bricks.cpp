#include "interest/bricks.hpp"

#include "base/paged_vector.hpp"
#include "base/prefetch.hpp"

namespace ows::interest {
namespace {

// True if `holds` for any entry. It searches outwards from one of them: a crowd that leaves a cell does so in the order
// of the list, or against it, and a search from one end would pass all who have left, again and again.
template <class Entry, class Holds>
bool any_around(const StableList<Entry> &entries, std::ptrdiff_t index, Holds &&holds) {
    const auto all = entries.begin();
    const std::ptrdiff_t size = entries.end() - all;
    for (std::ptrdiff_t below = index, above = index + 1; below >= 0 || above < size; --below, ++above) {
        if ((below >= 0 && holds(all[below])) || (above < size && holds(all[above]))) return true;
    }
    return false;
}

// Changes one entry's part in a union. A cell leaves it only if no other entry has it, and in a crowd one soon does.
template <class Entry>
void replace_part(Mask &all, StableList<Entry> &entries, std::uint32_t index, Mask Entry::*part, const Mask &cells) {
    Mask left = std::exchange(entries[index].*part, cells) - cells;
    for (auto other = entries.begin(); left.any() && other != entries.end() && other - entries.begin() < 12; ++other)
        prefetch(&((*other).*part));
    if (left.any()) any_around(entries, index, [&](const Entry &other) { return (left -= other.*part).none(); });
    all = (all | cells) - left;
}

template <class Entry>
std::uint32_t add_counted(StableList<Entry> &entries, std::size_t &bytes) {
    const std::size_t before = entries.bytes();
    const std::uint32_t index = entries.add();
    bytes += entries.bytes() - before;
    return index;
}

std::size_t list_bytes_of(const Brick &brick) noexcept { return brick.claims.bytes() + brick.outlooks.bytes(); }

} // namespace

BrickId Bricks::acquire(const Key &brick_key, const BrickShape &shape) {
    BrickId id = find(brick_key);
    if (id == no_id) {
        if (free_ids_.empty()) {
            is_changed_.resize(bricks_.size() + 1);
            is_reranked_.resize(bricks_.size() + 1);
            bricks_.emplace_back();
            free_ids_.push_back(id_limit() - 1);
        }
        id = free_ids_.back();
        bricks_[id] = recycler_.take();
        bricks_[id]->key = brick_key;
        bricks_[id]->shape = shape;
        list_bytes_ += list_bytes_of(*bricks_[id]);
        ids_[brick_key] = id;
        free_ids_.pop_back();
    }
    hold(id);
    return id;
}

void Bricks::hold(BrickId id) {
    if (bricks_[id]->holders++ > 0) return;
    idle_.remove(id);
    note_changed(id);
}

void Bricks::release(BrickId id) {
    if (--bricks_[id]->holders == 0) idle_.add(id);
}

void Bricks::forget(BrickId id) {
    Brick &brick = *bricks_[id];
    list_bytes_ -= list_bytes_of(brick) + (brick.demand != nullptr ? sizeof(Demand) : 0);
    brick.demand.reset();
    // A crowd's lists are not worth keeping for the next brick.
    if (list_bytes_of(brick) > 4 * (sizeof(Claim) + sizeof(Outlook))) {
        brick.claims = {};
        brick.outlooks = {};
    }
    idle_.remove(id);
    ids_.erase(brick.key);
    recycler_.give(std::move(bricks_[id]));
    free_ids_.push_back(id);
}

void Bricks::note_changed(BrickId id) {
    if (std::exchange(is_changed_[id], 1) == 0) changed_.push_back(id);
}

void Bricks::expect(BrickId id) const noexcept { prefetch_start(std::span(bricks_[id].get(), 1)); }

void Bricks::set_claim(BrickId id, std::uint32_t &index, const std::shared_ptr<Anchor> &anchor, const Mask &required,
                       const Mask &wanted, const Mask &kept) {
    const bool is_empty = (wanted | kept).none();
    if (index == no_id && is_empty) return;
    Brick &brick = *bricks_[id];
    if (index == no_id) {
        index = add_counted(brick.claims, list_bytes_);
        brick.claims[index].anchor = anchor;
    }
    replace_part(brick.required, brick.claims, index, &Claim::required, required);
    replace_part(brick.wanted, brick.claims, index, &Claim::wanted, wanted);
    replace_part(brick.kept, brick.claims, index, &Claim::kept, kept);
    if (brick.demand != nullptr) {
        brick.required |= brick.demand->required;
        brick.wanted |= brick.demand->cells;
    }
    if (is_empty) brick.claims.remove(std::exchange(index, no_id));
    note_changed(id);
}

void Bricks::set_cell(const CellChange &change) {
    static constexpr std::array of_claim{&Claim::required, &Claim::wanted, &Claim::kept};
    static constexpr std::array of_brick{&Brick::required, &Brick::wanted, &Brick::kept};
    const std::uint32_t slot = slot_of(change.id);
    Brick &brick = *bricks_[brick_of(change.id)];
    std::uint32_t &index = *change.index;
    if (index == no_id) {
        index = add_counted(brick.claims, list_bytes_);
        brick.claims[index].anchor = *change.anchor;
    }
    Claim &claim = brick.claims[index];
    bool differs = false;
    for (auto part = static_cast<std::size_t>(change.first); part <= static_cast<std::size_t>(change.last); ++part) {
        const auto has_cell = [&](const Claim &other) { return (other.*of_claim[part]).has(slot); };
        (claim.*of_claim[part]).set(slot, change.has);
        const bool has = change.has || any_around(brick.claims, index, has_cell);
        differs = differs || (brick.*of_brick[part]).has(slot) != has;
        (brick.*of_brick[part]).set(slot, has);
    }
    if (!change.has && (claim.required | claim.wanted | claim.kept).none())
        brick.claims.remove(std::exchange(index, no_id));
    differs ? note_changed(brick_of(change.id)) : note_reranked(brick_of(change.id));
}

// A crowd's bricks do not fit in the cache, so each is asked for a little ahead, and then its claims.
void Bricks::set_cells(std::vector<CellChange> &changes) {
    for (std::size_t place = 0; place < changes.size(); ++place) {
        if (place + 8 < changes.size()) {
            expect(brick_of(changes[place + 8].id));
            prefetch(changes[place + 8].index);
            const CellChange &soon = changes[place + 4];
            StableList<Claim> &claims = bricks_[brick_of(soon.id)]->claims;
            if (*soon.index != no_id) prefetch(&claims[*soon.index]);
            if (!soon.has) prefetch_start(std::span(claims.begin(), claims.end()));
        }
        set_cell(changes[place]);
    }
    changes.clear();
}

void Bricks::set_outlook(BrickId id, std::uint32_t &index, const Outlook &outlook) {
    if (index == no_id && outlook.cells.none()) return;
    Brick &brick = *bricks_[id];
    if (index == no_id) index = add_counted(brick.outlooks, list_bytes_);
    replace_part(brick.foreseen, brick.outlooks, index, &Outlook::cells, outlook.cells);
    if ((brick.early | outlook.early).any())
        replace_part(brick.early, brick.outlooks, index, &Outlook::early, outlook.early);
    if (outlook.cells.any()) {
        brick.outlooks[index] = outlook;
    } else {
        brick.outlooks.remove(std::exchange(index, no_id));
    }
    note_changed(id);
}

void Bricks::set_demand(ChunkId id, Urgency urgency, bool is_firm) {
    Brick &brick = *bricks_[brick_of(id)];
    if (brick.demand == nullptr) {
        brick.demand = std::make_unique<Demand>();
        list_bytes_ += sizeof(Demand);
    }
    Demand &demand = *brick.demand;
    demand.urgencies[slot_of(id)] = urgency;
    optional_demands_ -= (demand.cells - demand.firm).has(slot_of(id)) ? 1 : 0;
    optional_demands_ += urgency != least_urgent && !is_firm ? 1 : 0;
    demand.cells.set(slot_of(id), urgency != least_urgent);
    demand.firm.set(slot_of(id), urgency != least_urgent && is_firm);
    demand.required.set(slot_of(id), need_of(urgency) == Need::required);
    brick.required = demand.required;
    brick.wanted = demand.cells;
    for (const Claim &claim : brick.claims) {
        brick.required |= claim.required;
        brick.wanted |= claim.wanted;
    }
    note_changed(brick_of(id));
}

std::size_t Bricks::bytes() const noexcept {
    return recycler_.bytes() + list_bytes_ + ids_.bytes() + bytes_of(bricks_) + bytes_of(changed_) +
           bytes_of(reranked_);
}

} // namespace ows::interest
