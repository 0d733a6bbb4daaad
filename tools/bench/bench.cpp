#include "bench.hpp"

#include <owstream/entities.h>

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <stdexcept>
#include <thread>

namespace ows::bench {

void Results::add(const std::string &name, std::vector<double> samples) {
    const auto [least, most] = std::ranges::minmax(samples);
    figures_.push_back({name, percentile(std::move(samples), 0.5), least, most});
}

void rest() { std::this_thread::sleep_for(std::chrono::milliseconds(2)); }

double mean(const std::vector<double> &samples) {
    return std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size());
}

double percentile(std::vector<double> samples, double share) {
    std::ranges::sort(samples);
    return samples.at(static_cast<std::size_t>(share * static_cast<double>(samples.size() - 1)));
}

void expect(bool holds, const char *what) {
    if (!holds) throw std::runtime_error(std::string("expected that ") + what);
}

void drop_from_cache(const std::string &path) {
    const int file = ::open(path.c_str(), O_RDONLY);
    expect(file >= 0 && ::posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED) == 0,
           "a file can be dropped from the page cache");
    ::close(file);
}

void make_once(const std::string &path, const std::function<void(const std::string &)> &make) {
    if (std::filesystem::exists(path)) return;
    std::fprintf(stderr, "Generating %s\n", path.c_str());
    const std::string partial = path + ".partial";
    std::filesystem::remove_all(partial);
    make(partial);
    std::filesystem::rename(partial, path);
    // Pages that are still dirty cannot be dropped from the cache.
    ::sync();
}

ows_error *last_error() {
    static ows_error error;
    return &error;
}

void ok(ows_status status) {
    if (status != OWS_OK) throw std::runtime_error(std::string(ows_status_text(status)) + ": " + last_error()->message);
}

World::World(const std::string &path, ows_world_desc desc) {
    desc.path = path.empty() ? nullptr : path.c_str();
    desc.user = this;
    if (desc.workers == 0) desc.workers = threads - 1;
    desc.on_event = [](void *user, ows_world *, const ows_event *event) {
        auto &self = *static_cast<World *>(user);
        if (event->kind == OWS_EVENT_LOAD) {
            ++self.loads;
            self.prepared_loads += event->prepared != nullptr ? 1 : 0;
            if (event->key.layer == 0)
                self.digest += digest_of({static_cast<const std::byte *>(event->data), event->size});
        } else if (event->kind == OWS_EVENT_EVICT) {
            ++self.evictions;
        } else {
            self.count_other(*event);
        }
    };
    ok(ows_world_open(&desc, &world_, last_error()));
}

World::~World() { ows_world_close(world_, 30, nullptr); }

void World::count_other(const ows_event &event) noexcept {
    ++other_events;
    changes += event.kind == OWS_EVENT_CHANGE ? 1 : 0;
    asset_loads += event.kind == OWS_EVENT_ASSET_LOAD ? 1 : 0;
    entities_come += event.kind == OWS_EVENT_ENTITIES_APPEAR ? event.count : 0;
    entities_gone += event.kind == OWS_EVENT_ENTITIES_DISAPPEAR ? event.count : 0;
}

ows_observer World::add(double x, double y, double z, double radius, std::uint32_t shape, double required_radius) {
    auto desc = sized<ows_observer_desc>();
    desc.position[0] = x;
    desc.position[1] = y;
    desc.position[2] = z;
    desc.radius = radius;
    desc.required_radius = required_radius;
    desc.shape = shape;
    ows_observer observer = 0;
    ok(ows_observer_add(world_, &desc, &observer, last_error()));
    return observer;
}

void World::move(ows_observer observer, double x, double y, double z) {
    ok(ows_observer_move(world_, observer, x, y, z, last_error()));
}

void World::teleport(ows_observer observer, double x, double y, double z) {
    ok(ows_observer_teleport(world_, observer, 0, x, y, z, last_error()));
}

void World::update(double time_s) { ok(ows_world_update(world_, time_s, last_error())); }

void World::wait(ows_observer observer) { ok(ows_observer_wait(world_, observer, 30, last_error())); }

bool World::is_ready(ows_observer observer) const {
    auto info = sized<ows_observer_info>();
    ok(ows_observer_get_info(world_, observer, &info, last_error()));
    return info.readiness == OWS_READINESS_READY;
}

ows_stats World::stats() const {
    auto stats = sized<ows_stats>();
    ok(ows_world_get_stats(world_, &stats, last_error()));
    return stats;
}

} // namespace ows::bench
