#include "replay/script/habit_reader.hpp"

#include "common/text.hpp"

#include <utility>

namespace ows::tools {
namespace {

// An upload that was never finished would have taken longer than the game had the chunk. By how much is not known.
constexpr double unfinished_upload_s = 1e-3;

uint32_t size_in(const Note &note, size_t index) {
    return static_cast<uint32_t>(note.whole(index, OWS_MAX_CHUNK_BYTES));
}

} // namespace

void HabitReader::add(const ows_key &key, const std::optional<Reaction> &reaction) {
    const auto found = held_.find(key);
    if (found == held_.end()) return;
    Held &held = found->second;
    if (reaction) {
        Reaction &added = script_.habits.last_stay(key)->reactions.emplace_back(*reaction);
        added.is_at_once = held.frame == frame_;
        added.delay_s = now_s_ - held.since_s;
        held.is_uploaded = held.is_uploaded || added.kind == Reaction::upload;
    }
    held.frame = frame_;
    held.since_s = now_s_;
}

void HabitReader::begin_frame(double clock_s) {
    for (const auto &[key, reaction] : std::exchange(in_callback_, {})) add(key, reaction);
    // A game that polls handles its events between updates.
    std::erase_if(untimed_, [this](const Untimed &one) {
        const auto held = held_.find(one.key);
        const bool is_at_once = script_.world.polls && held != held_.end() && held->second.frame == frame_;
        if (is_at_once) add(one.key, one.reaction);
        return is_at_once;
    });
    ++frame_;
    now_s_ = clock_s;
    for (const auto &[key, reaction] : std::exchange(untimed_, {})) add(key, reaction);
}

void HabitReader::end_stay(const ows_key &key) {
    const auto held = held_.find(key);
    if (held == held_.end()) return;
    const bool uploads = key.layer == OWS_ASSET_LAYER ? script_.world.asset_uploads : script_.layers[key.layer].uploads;
    if (uploads && !held->second.is_uploaded) {
        script_.habits.last_stay(key)->reactions.push_back(
            {.delay_s = now_s_ - held->second.since_s + unfinished_upload_s, .order = ++reactions_});
    }
    held_.erase(held);
}

void HabitReader::end() {
    begin_frame(now_s_);
    while (!held_.empty()) end_stay(ows_key(held_.begin()->first));
}

void HabitReader::take_load(const ows_key &key, const Note &note) {
    end_stay(key);
    script_.habits.add_stay(key, size_in(note, 2)).load_s = note.seconds(3);
    held_[key] = {frame_, now_s_};
}

void HabitReader::take_reaction(const ows_key &key, const Note &note) {
    std::optional<Reaction> reaction = Reaction{.order = ++reactions_};
    if (note.verb() == "cost") {
        reaction->kind = Reaction::cost;
        reaction->bytes = note.whole(3, UINT32_MAX);
        reaction->detail = static_cast<uint32_t>(note.whole(4, OWS_COST_DROP_BYTES));
    } else if (note.verb() == "pool cost") {
        const auto pool = pools.find(note.whole(3));
        if (pool == pools.end()) refuse("no line before it names pool {}.", note.whole(3));
        reaction->kind = Reaction::pool_cost;
        reaction->detail = pool->second;
        reaction->bytes = note.whole(4, UINT32_MAX);
        // A replay tries again by itself, for as long as its own pool refuses.
        const bool is_refused = note.whole(5, 1) == 0;
        const bool is_retry = is_refused ? !refused_.insert(key).second : refused_.erase(key) > 0;
        if (is_retry && is_refused) return;
        if (is_retry) reaction.reset();
    }
    (note.whole(2, 1) == 1 ? in_callback_ : untimed_).push_back({key, reaction});
}

bool HabitReader::take(const Note &note) {
    const std::string &verb = note.verb();
    if (verb == "prepared" && note[1] != int{OWS_ASSET_LAYER}) {
        script_.habits.add_prepares(naming_.layer(note[1]), note.whole(2, UINT32_MAX), note.seconds(3));
    } else if (verb == "prepared") {
        script_.habits.add_prepares(OWS_ASSET_LAYER, note.whole(2, UINT32_MAX), note.seconds(3));
    }
    if (!is_one_of(verb, {"load", "evict", "event", "made", "usable", "cost", "pool cost"})) return verb == "prepared";
    const std::optional<ows_key> key = naming_.key(note[1]);
    if (!key) return true;
    if (is_one_of(verb, {"usable", "cost", "pool cost"})) {
        take_reaction(*key, note);
    } else if (verb == "made") {
        script_.habits.add_making(
            *key, {note[2].is_null() ? std::nullopt : std::optional(size_in(note, 2)), note.seconds(3)});
    } else {
        if (verb == "load") take_load(*key, note);
        for (const auto &[whose, reaction] : std::exchange(in_callback_, {})) add(whose, reaction);
        if (verb == "event")
            script_.habits.add_callback(*key, static_cast<uint32_t>(note.whole(2, UINT32_MAX)), note.seconds(3));
        if (verb != "evict" || !held_.contains(*key)) return true;
        script_.habits.last_stay(*key)->evict_s = note.seconds(3);
        refused_.erase(*key);
        end_stay(*key);
    }
    return true;
}

} // namespace ows::tools
