#include "interest/claimants.hpp"

namespace ows::interest {

// In the middle of a burst, an observer may have an old claim beside its new one.
std::vector<std::uint64_t> list_wanting(const Brick &brick, std::uint32_t slot, const Observers &observers) {
    std::vector<std::uint64_t> found;
    for (const Claim &claim : brick.claims) {
        if (claim.wanted.has(slot) && observers.find(claim.anchor->observer) != nullptr)
            found.push_back(claim.anchor->observer);
    }
    std::ranges::sort(found, {}, SlotMap<Observer>::index_of);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
}

inline void Claimants::Group::add(const Claim &claim) noexcept {
    if (count < first.size()) first[count] = claim.anchor->observer;
    ++count;
}

void Claimants::Group::describe(std::string &text, const char *opening, const Observers &observers) const {
    if (count == 0) return;
    for (std::uint32_t place = 0; place < count && place < first.size(); ++place) {
        text += place == 0 ? opening : place + 1 == count ? " and " : ", ";
        observers.append_label(text, first[place]);
    }
    if (count > first.size()) text.append(" and ").append(std::to_string(count - first.size())).append(" more");
    text += '.';
}

Claimants::Claimants(const Brick &brick, std::uint32_t slot) noexcept {
    const bool is_only_kept = !brick.wanted.has(slot);
    for (const Claim &claim : brick.claims) {
        if (claim.required.has(slot)) {
            requiring_.add(claim);
        } else if (claim.wanted.has(slot)) {
            wanting_.add(claim);
        } else if (is_only_kept && claim.kept.has(slot)) {
            keeping_.add(claim);
        }
    }
}

void Claimants::describe(std::string &text, const Observers &observers) const {
    requiring_.describe(text, " It is required by ", observers);
    wanting_.describe(text, " It is wanted by ", observers);
    keeping_.describe(text, " It is just outside the window of ", observers);
}

} // namespace ows::interest
