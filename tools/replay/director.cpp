#include "replay/director.hpp"

#include "replay/judge.hpp"

#include <cmath>

namespace ows::tools {
namespace {

constexpr double max_replay_frames = 1e8;
constexpr double max_loading_screen_s = 3600;
constexpr double real_loading_step_s = 200e-6;
// A simulated game's clock is played as it was, so that its roundings are the same, unless it began later than this.
constexpr double latest_own_start_s = 1e6;

// What to name if the library refuses a step. Empty if the fault may be that of the options or the device.
std::string place_of(const Step &step, const Script &script, const ReplayOptions &options) {
    const bool is_resized = options.radius || options.required_radius || options.widening > 0 || options.lod_count;
    if (std::holds_alternative<step::Wait>(step.action)) return {};
    if (std::holds_alternative<step::Describe>(step.action) && is_resized) return {};
    const std::string &source = script.sources[step.source];
    return step.line > 0 ? fmt::format("{}, line {}", source, step.line) : source;
}

} // namespace

Schedule::Schedule(const Play &play, const ReplayOptions &options) : speed_(options.speed) {
    const std::vector<ScriptFrame> &frames = play.script.frames;
    if (frames.size() > 1 && frames.back().clock_s > frames.front().clock_s)
        fps_ = std::clamp(static_cast<double>(frames.size() - 1) / (frames.back().clock_s - frames.front().clock_s),
                          0.01, 1e4);
    fps_ = options.fps.value_or(fps_);
    const double most_s = options.duration_s.value_or(1e300);
    if (!frames.empty() && !options.fps && options.speed == 1 && !options.route) {
        const auto is_played = [&](const ScriptFrame &frame) {
            return frame.clock_s - frames[0].clock_s <= most_s + 1e-9;
        };
        recorded_ = {frames.begin(), std::ranges::find_if_not(frames, is_played)};
        frames_ = recorded_.size();
        return;
    }
    const double last = std::floor(std::min(play.placed.duration_s / speed_, most_s) * fps_ + 1e-6);
    if (last >= max_replay_frames)
        refuse("The replay would have {:.3g} frames, and the limit is 100 million. Shorten it with --speed or "
               "--duration, or check the path's --time-unit.",
               last);
    frames_ = static_cast<uint64_t>(last) + 1;
}

ScriptFrame Schedule::at(uint64_t frame) const {
    if (is_recorded()) return recorded_[static_cast<size_t>(frame)];
    const double played_s = static_cast<double>(frame) / fps_;
    return {played_s * speed_, played_s, played_s};
}

Director::Director(const Play &play, const ReplayOptions &options, Stage &stage, Cast &cast, Feedback &feedback,
                   const ReplayResult &result)
    : script_(play.script), options_(options), stage_(stage), cast_(cast), device_(stage.device()), feedback_(feedback),
      result_(result), schedule_(play, options) {}

double Director::update_time_s(uint64_t frame) const {
    return schedule_.is_recorded() ? schedule_.at(frame).host_s + host_shift_s_ : device_.now_s();
}

void Director::play(const Step &step, uint64_t frame) {
    std::visit(
        [&]<class Action>(const Action &action) {
            if constexpr (std::is_same_v<Action, step::Wait>) {
                cast_.move_to(step.path_s);
                hold([&] { return cast_.readiness(action.observer) == OWS_READINESS_PENDING; });
            } else if constexpr (std::is_same_v<Action, step::Route>) {
                cast_.play(action, update_time_s(frame));
            } else if constexpr (requires { cast_.play(action); }) {
                if (std::is_same_v<Action, step::Describe> || std::is_same_v<Action, step::Curtain>)
                    cast_.move_to(step.path_s);
                cast_.play(action);
            } else {
                stage_.play(action);
            }
        },
        step.action);
}

void Director::play_due_steps(uint64_t frame) {
    const double path_s = schedule_.at(frame).path_s;
    if (!schedule_.is_recorded()) cast_.move_to(path_s);
    for (; next_step_ < script_.steps.size(); ++next_step_) {
        const Step &step = script_.steps[next_step_];
        if (schedule_.is_recorded() ? step.frame > frame : step.path_s > path_s) break;
        const std::string place = place_of(step, script_, options_);
        place.empty() ? play(step, frame) : at_place(place, [&] { play(step, frame); });
    }
    cast_.move_to(path_s);
}

void Director::update_loading() { stage_.update(update_time_s(last_frame_)); }

void Director::hold(const std::function<bool()> &goes_on) {
    const double step_s = options_.device ? 1 / schedule_.fps() : real_loading_step_s;
    const double start_s = device_.now_s();
    if (!goes_on()) return;
    for (update_loading(); goes_on(); update_loading()) {
        feedback_.progress("Loading the first window", stage_.events().size(), 0);
        if (device_.now_s() > start_s + max_loading_screen_s)
            throw Failure(exit_failed,
                          "The first window has not loaded after an hour. " +
                              (result_.first_failure.empty() ? "Try a smaller --radius or a faster --device."
                                                             : result_.first_failure));
        const double before_s = device_.now_s();
        device_.run_until(stage_.world().get(), before_s + step_s);
        host_shift_s_ += device_.now_s() - before_s;
    }
    clock_shift_s_ += device_.now_s() - start_s;
}

bool Director::lacks_coarse_cells() const {
    const auto is_coming = [](const ows_cell_entry &cell) {
        return cell.state != OWS_CHUNK_NO_ROOM && cell.state != OWS_CHUNK_CORRUPT;
    };
    return options_.last_judged_lod > 0 &&
           std::ranges::any_of(list_cells(stage_.world(), 0, OWS_CELLS_MISSING), is_coming);
}

// The screen stays up for what is being read ahead, which takes the place of a wider window. That is given at most as
// long again as the windows took.
void Director::load_first_windows() {
    for (const bool requires_all : {true, false}) {
        cast_.require_all(requires_all);
        hold([&] { return cast_.any_is_pending() || lacks_coarse_cells(); });
    }
    loading_s_ = device_.now_s();
    hold([&, end_s = 2 * device_.now_s()] {
        return stage_.world().stats().loading_chunks > 0 && device_.now_s() < end_s;
    });
}

void Director::begin() {
    const double first_s = schedule_.at(0).clock_s;
    const bool keeps_clock =
        options_.device && script_.world.has_own_clock && first_s >= 0 && first_s < latest_own_start_s;
    first_time_s_ = keeps_clock ? first_s : device_.now_s();
    if (keeps_clock && !script_.world.is_warm) return;
    if (script_.world.is_warm) {
        play_due_steps(0);
        load_first_windows();
    }
    clock_shift_s_ = device_.now_s() - first_s;
}

void Director::prepare(uint64_t frame) {
    const double clock_s = schedule_.at(frame).clock_s;
    // After a stall, frames go on at their pace: a rush to catch up would make them late.
    if (device_.now_s() > clock_shift_s_ + clock_s + 1 / schedule_.fps()) clock_shift_s_ = device_.now_s() - clock_s;
    device_.run_until(stage_.world().get(), clock_shift_s_ + clock_s);
    play_due_steps(frame);
    if (options_.route) cast_.give_routes(clock_shift_s_, device_.now_s(), schedule_.fps());
}

std::chrono::nanoseconds Director::update(uint64_t frame) {
    std::chrono::nanoseconds taken = stage_.update(update_time_s(last_frame_ = frame));
    for (uint32_t again = 1; again < schedule_.at(frame).updates; ++again) {
        device_.run_until(stage_.world().get(), device_.now_s());
        taken += stage_.update(update_time_s(frame));
    }
    return taken;
}

} // namespace ows::tools
