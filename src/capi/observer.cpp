#include "capi/recording.hpp"
#include "capi/windows.hpp"
#include "features/shows/shows.hpp"

using namespace ows::capi;

namespace {

void show_levels(ows_world &world, const std::bitset<256> &layers) {
    for (std::size_t layer = 0; layers.any() && layer < layers.size(); ++layer) {
        if (layers[layer]) shows_of(world).enable(static_cast<uint8_t>(layer));
    }
}

uint32_t readiness_code(ows::residency::Readiness::State state) noexcept {
    switch (state) {
    case ows::residency::Readiness::State::ready: return OWS_READINESS_READY;
    case ows::residency::Readiness::State::failed: return OWS_READINESS_FAILED;
    case ows::residency::Readiness::State::cannot_fit: return OWS_READINESS_CANNOT_FIT;
    default: return OWS_READINESS_PENDING;
    }
}

ows_observer_entry entry_of(const ows_world &world, const ows::interest::Observer &observer) {
    const ows::residency::Readiness readiness = world.driver().readiness(observer.handle);
    const ows::residency::Holdings holdings = world.streamer().holdings(observer);
    ows_observer_entry entry{};
    entry.observer = observer.handle;
    entry.name = observer.spec.name.c_str();
    std::ranges::copy(observer.spec.position, entry.position);
    entry.space = observer.spec.space;
    entry.readiness = readiness_code(readiness.state);
    entry.required_cells = readiness.required_cells;
    entry.missing_cells = readiness.missing_cells;
    entry.wanted_cells = holdings.wanted_cells;
    entry.missing_wanted_cells = holdings.missing_cells;
    entry.usable_chunks = holdings.usable_chunks;
    entry.usable_bytes = holdings.usable_bytes;
    return entry;
}

} // namespace

ows_status ows_observer_add(ows_world *world, const ows_observer_desc *desc, ows_observer *out_observer,
                            ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        non_null(out_observer, "out_observer") = 0;
        std::bitset<256> with_levels;
        attach_states(self);
        *out_observer = self.add_observer(read_observer(self, desc, with_levels));
        show_levels(self, with_levels);
        record_observer(self, *out_observer);
    });
}

ows_status ows_observer_set(ows_world *world, ows_observer observer, const ows_observer_desc *desc, ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        std::bitset<256> with_levels;
        self.set_observer(observer, read_observer(self, desc, with_levels));
        show_levels(self, with_levels);
        record_observer(self, observer);
    });
}

ows_status ows_observer_move(ows_world *world, ows_observer observer, double x, double y, double z, ows_error *error) {
    return with_world(world, error, [&](ows_world &self) { self.streamer().observers().move(observer, {x, y, z}); });
}

ows_status ows_observer_teleport(ows_world *world, ows_observer observer, uint32_t space, double x, double y, double z,
                                 ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        self.streamer().observers().teleport(observer, read_space(self, space), {x, y, z});
    });
}

ows_status ows_observer_remove(ows_world *world, ows_observer observer, ows_error *error) {
    return with_world(world, error, [&](ows_world &self) { self.streamer().observers().remove(observer); });
}

ows_status ows_observer_get_info(const ows_world *world, ows_observer observer, ows_observer_info *out_info,
                                 ows_error *error) {
    return with_world(world, error, [&](const ows_world &self) {
        const ows::interest::Observer &whose = self.streamer().observers().get(observer);
        const ows::residency::Readiness readiness = self.driver().readiness(observer);
        ows_observer_info info{};
        info.readiness = readiness_code(readiness.state);
        info.required_cells = readiness.required_cells;
        info.missing_cells = readiness.missing_cells;
        info.progress =
            1 - (static_cast<double>(info.missing_cells) / std::max(1.0, static_cast<double>(info.required_cells)));
        std::ranges::copy(whose.spec.position, info.position);
        std::ranges::copy(self.streamer().forecaster().velocity_of(observer), info.velocity);
        info.space = whose.spec.space;
        info.name = whose.spec.name.c_str();
        write_struct(out_info, info, "ows_observer_info");
        if (info.readiness == OWS_READINESS_READY) record(self, [&](auto &recorder) { recorder.note_ready(observer); });
    });
}

ows_status ows_observer_list(const ows_world *world, ows_observer_entry *entries, uint32_t capacity,
                             uint32_t *out_count, ows_error *error) {
    return with_world(world, error, [&](const ows_world &self) {
        non_null(out_count, "out_count") = 0;
        const std::span room = read_array(entries, capacity, "entries");
        uint32_t count = 0;
        self.streamer().observers().for_each([&](const ows::interest::Observer &observer) {
            if (count < room.size()) room[count] = entry_of(self, observer);
            ++count;
        });
        *out_count = count;
    });
}

ows_status ows_observer_wait(ows_world *world, ows_observer observer, double timeout_s, ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        record(self, [&](auto &recorder) { recorder.expect_wait(observer); });
        self.driver().wait(observer, read_timeout(timeout_s));
        record(self, [&](auto &recorder) { recorder.note_wait(observer); });
    });
}
