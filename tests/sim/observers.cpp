// What observers do.

#include "sim/game.hpp"

namespace ows::test::sim {
namespace {

// In a soak: the traveller, and the one who stays at home.
constexpr std::size_t steady_observers = 2;

} // namespace

Point Game::any_place() {
    const double edge = (plan_.land->style.half_cells * cell_units) + 5;
    const double range = random_.pick({15.0, 15.0, edge, edge, edge, 600.0});
    return {random_.real(-range, range), random_.real(-range, range), random_.real(-15, 15)};
}

Observer *Game::any_observer() {
    const std::size_t first = plan_.is_soak ? steady_observers : 0;
    return observers_.size() > first ? &observers_[first + random_.below(observers_.size() - first)] : nullptr;
}

void Game::describe(Observer &observer) {
    ok(observer.describe(random_, world_, error_));
    for (int layer = 0; layer < layer_count; ++layer) ledger_.has_shows[layer] |= observer.asks_for_levels[layer];
}

void Game::add_observer() {
    if (closing_ || observers_.size() >= plan_.most_observers) return;
    Observer observer(plan_);
    if (plan_.is_soak && observers_.size() < steady_observers) {
        observer.position = {1.5, 2.5, 3.5};
        if (observers_.empty()) observer.velocity = {9, 4, 0};
    } else {
        observer.position = any_place();
        observer.space = random_.pick({0, 0, 0, 1});
    }
    describe(observer);
    observers_.push_back(observer);
}

void Game::change_observer() {
    if (Observer *observer = any_observer()) describe(*observer);
}

void Game::remove_observer() {
    const Observer *observer = any_observer();
    if (observer == nullptr) return;
    trace.note("remove observer", observer - observers_.data());
    clients_.remove_if([&](const Client &client) { return client.player() == observer->handle; });
    ok(ows_observer_remove(world_, observer->handle, nullptr));
    expect(ows_observer_remove(world_, observer->handle, nullptr) == OWS_ERROR_STALE_HANDLE,
           "an observer was removed twice");
    observers_.erase(observers_.begin() + (observer - observers_.data()));
}

void Game::teleport() {
    Observer *observer = any_observer();
    if (observer == nullptr) return;
    const auto [x, y, z] = observer->position = any_place();
    observer->space = random_.pick({0, 0, 1});
    trace.note("teleport", observer - observers_.data(), x, y, observer->space);
    ok(ows_observer_teleport(world_, observer->handle, static_cast<std::uint32_t>(observer->space), x, y, z, &error_));
}

void Game::steer() {
    Observer *observer = any_observer();
    if (observer == nullptr) return;
    const double speed = random_.pick({0.0, 10.0, 40.0, plan_.is_soak ? 20.0 : 150.0});
    observer->velocity = {random_.real(-speed, speed), random_.real(-speed, speed), random_.real(-speed, speed) / 4};
}

void Game::walk(double step_s) {
    const double edge = (plan_.land->style.half_cells * cell_units) + 5;
    for (Observer &observer : observers_) {
        if (observer.velocity == Point{}) continue;
        const bool travels = plan_.is_soak && &observer == observers_.data();
        for (std::size_t axis = 0; axis < 3; ++axis) {
            double &at = observer.position[axis];
            double &speed = observer.velocity[axis];
            if (!travels && std::abs(at) > edge && at * speed > 0) speed = -speed;
            at += speed * step_s;
        }
        const auto [x, y, z] = observer.position;
        trace.note("move", &observer - observers_.data(), x, y, z);
        ok(ows_observer_move(world_, observer.handle, x, y, z, &error_));
    }
    switches_.keep_to(observers_);
}

// None of this may change what is delivered in the end, whether it is true or not.
void Game::advise() {
    const Observer *observer = any_observer();
    if (observer == nullptr) return;
    const bool clears = random_.chance(0.3);
    switch (random_.below(4)) {
    case 0:
        trace.note("velocity", clears);
        return ok(
            ows_observer_set_velocity(world_, observer->handle, clears ? nullptr : observer->velocity.data(), &error_));
    case 1: {
        std::array<double, 24> planes{};
        for (std::size_t at = 0; at < planes.size(); at += 4) {
            planes[at] = 1;
            planes[at + 3] = random_.real(0, 20) - observer->position[0];
        }
        trace.note("view", clears);
        return ok(ows_observer_set_view(world_, observer->handle, clears ? nullptr : planes.data(), &error_));
    }
    case 2:
        trace.note("follow", clears);
        return ok(ows_origin_follow(world_, clears ? 0 : observer->handle, ground, 0, &error_));
    default: break;
    }
    const bool timed = random_.chance(0.5);
    std::array<ows_waypoint, 4> route{};
    for (std::size_t at = 0; at < route.size(); ++at) {
        const auto ahead_s = static_cast<double>(at) / 2;
        for (std::size_t axis = 0; axis < 3; ++axis)
            route[at].position[axis] = observer->position[axis] + (observer->velocity[axis] * ahead_s);
        route[at].time_s = timed ? time_s_ + ahead_s : 0;
        route[at].space = static_cast<std::uint32_t>(at < 3 ? observer->space : random_.between(0, 1));
    }
    trace.note("route", clears, timed);
    ok(ows_observer_set_route(world_, observer->handle, route.data(), clears ? 0 : route.size(), &error_));
}

void Game::add_portal() {
    if (observers_.empty() || portals_.size() >= 5) return;
    const Observer &observer = *random_.among(observers_);
    ows_portal portal{};
    std::ranges::copy(observer.position, portal.from);
    std::ranges::copy(any_place(), portal.to);
    portal.from_space = static_cast<std::uint32_t>(observer.space);
    portal.to_space = random_.below(2);
    trace.note("portal", portal.to[0], portal.to[1], portal.to_space);
    ok(ows_portal_add(world_, &portal, &portals_.emplace_back(), &error_));
}

// It blocks only in a calm, when nothing has to wait for the simulated clock.
void Game::wait() {
    if (observers_.empty()) return;
    const ows_observer handle = random_.among(observers_)->handle;
    ows_status status = OWS_OK;
    for (int calls = 0; calls == 0 || (calm_ && (status == OWS_POLL_FIRST || status == OWS_UPLOAD_FIRST)); ++calls) {
        expect(calls < 5000, "a wait never ends");
        end_frame();
        status = ows_observer_wait(world_, handle, calm_ && !plan_.keeps ? patience_s : 0, &error_);
        trace.note(status == OWS_UPLOAD_FIRST ? "refusal: upload first" : "wait", status);
        follow_changes();
        if (status == OWS_POLL_FIRST) poll();
        if (status == OWS_UPLOAD_FIRST) uploads_.finish_some(1);
    }
    const auto observer = std::ranges::find(observers_, handle, &Observer::handle);
    if (status == OWS_OK) return expect(check_readiness(*observer) == OWS_READINESS_READY, "a wait ended too soon");
    const bool explained = status == OWS_POLL_FIRST || status == OWS_UPLOAD_FIRST || status == OWS_ERROR_BUDGET ||
                           (status == OWS_ERROR_CORRUPT && devices_.corruptions > 0) ||
                           (status == OWS_ERROR_TIMEOUT && (!calm_ || plan_.keeps)) || observer == observers_.end();
    expect(explained, "a wait failed:", error_.message);
}

} // namespace ows::test::sim
