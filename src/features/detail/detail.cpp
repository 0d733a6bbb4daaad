#include "features/detail/detail.hpp"

namespace ows::detail {

template <class Visit>
void Detail::for_each_child(const Key &key, Visit &&visit) const {
    const Vec3 &size = layers_[key.layer].cell_size;
    const auto last = [&](std::size_t axis) { return size[axis] > 0 ? 1 : 0; };
    for (int z = 0; z <= last(2); ++z) {
        for (int y = 0; y <= last(1); ++y) {
            for (int x = 0; x <= last(0); ++x) {
                visit(Key{(2 * key.x) + x, (2 * key.y) + y, (2 * key.z) + z, key.space, key.layer,
                          static_cast<std::uint8_t>(key.lod - 1)});
            }
        }
    }
}

void Detail::enable(std::uint8_t layer) {
    if (is_enabled_[layer]) return;
    is_enabled_[layer] = chunks_.layer(layer).reports_absences = true;
    const interest::Bricks &bricks = chunks_.bricks();
    std::vector<Key> resident;
    for (BrickId id = 0; id < bricks.id_limit(); ++id) {
        if (!bricks.exists(id) || bricks[id].key.layer != layer) continue;
        chunks_.state(id).resident.for_each([&](std::uint32_t slot) { resident.push_back(bricks[id].cell_at(slot)); });
    }
    std::sort(resident.begin(), resident.end());
    for (const Key &key : resident) set_resident(key, true);
}

void Detail::make_node(const Key &key) {
    if (nodes_.find(key) != nullptr) return;
    nodes_[key] = {};
    if (is_top(key)) return;
    make_node(parent_of(key));
    ++nodes_[parent_of(key)].children;
}

void Detail::set_resident(const Key &key, bool resident) {
    make_node(key);
    nodes_[key].resident = resident;
    refresh(key);
    for (Key bare = key; !nodes_[bare].resident && nodes_[bare].children == 0; bare = parent_of(bare)) {
        nodes_.erase(bare);
        if (is_top(bare)) break;
        --nodes_[parent_of(bare)].children;
    }
}

bool Detail::is_complete(const Key &key) const noexcept {
    const Node *node = nodes_.find(key);
    if (node != nullptr && (node->resident || node->full)) return true;
    const ChunkId id = chunks_.find(key);
    return chunks_.state(brick_of(id)).absent().has(slot_of(id));
}

// Brings the nodes from `key` up to the top, and whatever they cover or uncover, into line. Hides go first.
void Detail::refresh(const Key &key) {
    std::array<Key, OWS_MAX_LODS> path{};
    std::size_t length = 0;
    for (Key at = key;; at = parent_of(at)) {
        path[length++] = at;
        Node &node = *nodes_.find(at);
        bool any = false;
        bool all = true;
        if (node.children > 0) {
            for_each_child(at, [&](const Key &child) {
                const Node *below = nodes_.find(child);
                any = any || (below != nullptr && (below->resident || below->full));
                all = all && is_complete(child);
            });
        }
        node.full = any && all;
        if (is_top(at)) break;
    }
    for (bool covered = false; length-- > 0; covered = !nodes_.find(path[length])->open) apply(path[length], covered);
    for (const Key &shown : to_show_) swaps_.push_back({shown, true});
    to_show_.clear();
}

void Detail::apply(const Key &key, bool covered) {
    Node *node = nodes_.find(key);
    if (node == nullptr) return;
    const bool visible = !covered && node->resident && !node->full;
    if (std::exchange(node->visible, visible) != visible) {
        if (visible) {
            to_show_.push_back(key);
        } else {
            swaps_.push_back({key, false});
        }
    }
    const bool open = !covered && !visible;
    if (std::exchange(node->open, open) == open || node->children == 0) return;
    for_each_child(key, [&](const Key &child) { apply(child, !open); });
}

void Detail::on_transition(world::Transition &transition, ows_event &event) {
    const bool loads = transition.kind == world::Transition::Kind::load;
    if (!is_enabled_[event.key.layer] || (!loads && transition.kind != world::Transition::Kind::evict)) return;
    transition.has_sequel = true;
    leaving_prepared_ = event.prepared;
    set_resident(event.key, loads);
}

bool Detail::has_event() {
    // Nothing waits for a cell that has turned out to be absent.
    for (const auto &[brick, cells] : chunks_.absences()) {
        const BrickShape shape(layers_[brick.layer].cell_size);
        std::optional<Key> last;
        cells.for_each([&, first = brick](std::uint32_t slot) {
            const Key parent = parent_of(shape.cell_at(first, slot));
            if (!is_top(first) && std::exchange(last, parent) != parent && nodes_.find(parent) != nullptr)
                refresh(parent);
        });
    }
    chunks_.absences().clear();
    return next_ < swaps_.size();
}

bool Detail::next_event(ows_event &event) {
    if (!has_event()) return false;
    const Swap swap = swaps_[next_];
    if (swap.shows) {
        drawn_[swap.key] = true;
    } else {
        drawn_.erase(swap.key);
    }
    if (++next_ == swaps_.size()) swaps_.resize(next_ = 0);
    event.kind = swap.shows ? OWS_EVENT_SHOW : OWS_EVENT_HIDE;
    event.key = swap.key;
    const ChunkId id = chunks_.find(swap.key);
    event.prepared = chunks_.is_resident(id) ? chunks_.slots().shown(id).prepared : leaving_prepared_;
    return true;
}

void Detail::revise_shutdown_events(std::deque<ows_event> &events) {
    std::deque<ows_event> revised;
    for (const ows_event &event : events) {
        if (event.kind == OWS_EVENT_EVICT && drawn_.find(event.key) != nullptr) {
            ows_event &hide = revised.emplace_back(world::blank_event);
            hide.kind = OWS_EVENT_HIDE;
            hide.key = event.key;
            hide.prepared = event.prepared;
        }
        revised.push_back(event);
    }
    events.swap(revised);
}

} // namespace ows::detail
