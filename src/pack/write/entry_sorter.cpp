#include "pack/write/entry_sorter.hpp"

#include "pack/slicing.hpp"

namespace ows::pack {
namespace {

constexpr auto entry_precedes = [](const PackEntry &a, const PackEntry &b) noexcept {
    return a.slice == b.slice ? a.order < b.order : SliceLess{}(a.slice, b.slice);
};
constexpr auto head_follows = [](const auto &a, const auto &b) noexcept { return entry_precedes(b.entry, a.entry); };

} // namespace

void EntrySorter::add(const PackEntry &entry) {
    if (unsorted_.size() == run_length_) spill();
    unsorted_.push_back(entry);
}

void EntrySorter::spill() {
    std::ranges::sort(unsorted_, entry_precedes);
    spool_.append(std::as_bytes(std::span(unsorted_)));
    unsorted_.clear();
}

void EntrySorter::start_merge() {
    spill();
    unsorted_.shrink_to_fit();
    merging_ = true;
    const std::uint64_t count = spool_.size() / sizeof(PackEntry);
    // All the runs' buffers together take no more than one run did.
    const auto buffer_count =
        static_cast<std::size_t>(std::clamp<std::uint64_t>(run_length_ / ((count / run_length_) + 1), 16, 4096));
    for (std::uint64_t first = 0; first < count; first += run_length_) {
        runs_.emplace_back(spool_, first, std::min<std::uint64_t>(run_length_, count - first), buffer_count);
        refill(runs_.size() - 1);
    }
}

void EntrySorter::refill(std::size_t run) {
    const PackEntry *entry = runs_[run].next();
    if (entry == nullptr) return;
    heap_.push_back({*entry, run});
    std::ranges::push_heap(heap_, head_follows);
}

std::optional<PackEntry> EntrySorter::next() {
    if (!merging_) start_merge();
    if (heap_.empty()) return std::nullopt;
    std::ranges::pop_heap(heap_, head_follows);
    const Head least = heap_.back();
    heap_.pop_back();
    refill(least.run);
    return least.entry;
}

} // namespace ows::pack
