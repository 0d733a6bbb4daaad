#include "sim/uploads.hpp"

namespace ows::test::sim {

void Uploads::begin_session(ows_world *world) {
    world_ = world;
    queue_.clear();
    for (int place = 0; place <= layer_count; ++place) {
        const int layer = place < layer_count ? place : int{OWS_ASSET_LAYER};
        std::vector<std::uint32_t> fine;
        for (int below = 0; below < layer_count; ++below) {
            if (plan_.proxy_of[below] != layer) continue;
            fine.push_back(static_cast<std::uint32_t>(below));
            ledger_.has_shows[below] = true;
        }
        const ows_layer_rules rules{sizeof(rules), plan_.has_uploads(layer) ? unsigned{OWS_RULES_UPLOADS} : 0U,
                                    fine.data(), fine.size()};
        if (rules.flags == 0 && fine.empty()) continue;
        ows_error error{};
        trace.note("rules", layer, rules.flags, fine.size());
        expect(ows_layer_set_rules(world, static_cast<std::uint32_t>(layer), &rules, &error) == OWS_OK, error.message);
        if (place < layer_count) ledger_.has_shows[layer] = true;
    }
}

void Uploads::start(const Id &id) {
    if (!plan_.has_uploads(id.layer) && plan_.usual_pool_bytes == 0) return;
    if (!random_.chance(plan_.uploads_at_once) || !finish(id, "upload in its callback")) queue_.insert(id);
}

void Uploads::finish_some(double chance) {
    std::erase_if(queue_, [&](const Id &id) { return random_.chance(chance) && finish(id, "upload later"); });
}

bool Uploads::finish(const Id &id, const char *note) {
    const ows_key key = id.key();
    if (!ledger_.resident.contains(id)) {
        trace.note("refusal: upload after its evict", id);
        // A cell that has lost all its entities comes back with no load.
        expect(id.layer == things || ows_chunk_set_usable(world_, &key, nullptr) == OWS_ERROR_ABSENT,
               "the evicted chunk", id, "is usable");
        return true;
    }
    if (!pools_.declare(id)) return false;
    ++finished_count_;
    if (ledger_.is_usable(id)) return true;
    ows_error error{};
    const ows_status status = ows_chunk_set_usable(world_, &key, &error);
    trace.note(id.layer == OWS_ASSET_LAYER ? "upload an asset" : note, id, status);
    expect(status == OWS_OK || (status == OWS_ERROR_ABSENT && ledger_.may_have_left(id)), error.message);
    if (status == OWS_OK) ledger_.set_usable(id);
    return true;
}

} // namespace ows::test::sim
