#include "io/http/suspects.hpp"

#include "format/checksum.hpp"

#include <algorithm>
#include <utility>

namespace ows::io::http {
namespace {

constexpr std::size_t most_suspects = 4096;
constexpr int least_repeats = 2;
constexpr int most_changes = 4;
constexpr double pause_for_each_repeat_s = 0.2;
// Damage that comes this long after the last fetch is a new case, even with the same bytes.
constexpr double suspicion_s = 60;

} // namespace

template <class Visit>
void Suspects::for_each_in(const Range &range, Visit visit) {
    auto at = suspects_.lower_bound({range.file, range.offset});
    if (at != suspects_.begin()) {
        auto &[start, before] = *std::prev(at);
        if (start.first == range.file && start.second + before.size > range.offset) visit(before);
    }
    for (const auto end = suspects_.lower_bound({range.file, range.offset + range.size}); at != end; ++at)
        visit(at->second);
}

bool Suspects::note_damage(const Range &range, format::ByteView got) {
    const std::uint64_t hash = format::checksum(got);
    const std::scoped_lock lock(mutex_);
    const std::pair key{range.file, range.offset};
    if (suspects_.size() == most_suspects && !suspects_.contains(key)) suspects_.clear();
    const auto [at, is_new] = suspects_.try_emplace(key);
    Suspect &suspect = at->second;
    const bool is_first = is_new || (suspect.was_fetched && suspect.expiry.passed());
    if (is_first || (suspect.was_fetched && suspect.hash != hash)) {
        suspect = {.size = range.size,
                   .hash = hash,
                   .changes = is_first ? 0 : suspect.changes + 1,
                   .benefit_of_doubt = platform::Deadline(is_pack_damaged_ ? 0 : patience_s_)};
    } else if (std::exchange(suspect.was_fetched, false)) {
        ++suspect.repeats;
    }
    if (suspect.repeats < least_repeats || !suspect.benefit_of_doubt.passed()) return true;
    is_pack_damaged_ = true;
    return false;
}

Suspects::Advice Suspects::advise(const Range &range, bool blocks) {
    Advice advice;
    const std::scoped_lock lock(mutex_);
    for_each_in(range, [&](Suspect &suspect) {
        if (suspect.was_fetched) return;
        advice.must_fetch = true;
        if (suspect.changes >= most_changes) {
            advice.is_hopeless = true;
            suspect.changes = 0;
        }
        if (!blocks && !suspect.benefit_of_doubt.passed())
            advice.delay_s = std::max(advice.delay_s, pause_for_each_repeat_s * (suspect.repeats + suspect.changes));
    });
    return advice;
}

void Suspects::note_fetch(const Range &range, bool blocks) {
    const std::scoped_lock lock(mutex_);
    for_each_in(range, [&](Suspect &suspect) {
        suspect.was_fetched = true;
        suspect.expiry = platform::Deadline(suspicion_s);
        if (blocks) suspect.benefit_of_doubt = platform::Deadline(0);
    });
}

} // namespace ows::io::http
