#include "core/needs.hpp"

namespace ows::core {

void Needs::hold(std::uint32_t asset) {
    if (assets_[asset].holders++ == 0) changed_.push_back(asset);
}

void Needs::release(std::uint32_t asset) {
    if (--assets_[asset].holders == 0) changed_.push_back(asset);
}

void Needs::release_list(std::uint32_t link) {
    while (link != no_id) {
        release(links_[link].asset);
        const std::uint32_t next = std::exchange(links_[link].next, free_link_);
        free_link_ = std::exchange(link, next);
    }
}

void Needs::replace(ChunkId id, std::uint32_t Lists::*list, std::span<const std::uint32_t> assets) {
    std::uint32_t first = no_id;
    for (const std::uint32_t asset : assets) {
        if (asset >= assets_.size()) continue;
        if (free_link_ == no_id) {
            links_.push_back({0, no_id});
            free_link_ = static_cast<std::uint32_t>(links_.size() - 1);
        }
        const std::uint32_t link = std::exchange(free_link_, links_[free_link_].next);
        links_[link] = {asset, std::exchange(first, link)};
        hold(asset);
    }
    Lists &lists = lists_[id];
    release_list(std::exchange(lists.*list, first));
    if (lists.coming == no_id && lists.shown == no_id) lists_.erase(id);
}

void Needs::show_coming(ChunkId id) {
    Lists *lists = lists_.find(id);
    if (lists == nullptr) return;
    release_list(std::exchange(lists->shown, std::exchange(lists->coming, no_id)));
    if (lists->shown == no_id) lists_.erase(id);
}

void Needs::reset_supposition() noexcept {
    for (const std::uint32_t asset : supposed_) assets_[asset].supposed_gone = 0;
    supposed_.clear();
}

} // namespace ows::core
