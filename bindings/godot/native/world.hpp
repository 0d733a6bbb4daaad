// OwsNative: one world of the C API. Only the add-on's own scripts use it.
#pragma once

#include "binding.hpp"
#include "values.hpp"

namespace owsgd {

struct World : Fallible {
    static constexpr const char *class_name = "OwsNative";

    World() = default;
    World(const World &) = delete;
    World &operator=(const World &) = delete;
    ~World();

    // Calls a function of the C API that takes the world first and the error last, and tells whether it succeeded.
    template <class Function, class... Arguments>
    bool call(Function function, Arguments... arguments) {
        return function(handle, arguments..., &error) >= OWS_OK;
    }

    // As `call`, for a write. A node that is leaving cannot try again later, so a full budget must not refuse it: the
    // next updates evict to make up for it.
    template <class Function, class... Arguments>
    bool write(Function function, Arguments... arguments) {
        if (call(function, arguments...)) return true;
        if (error.status != OWS_ERROR_BUDGET) return false;
        auto stats = sized<ows_stats>();
        ows_world_get_stats(handle, &stats, nullptr);
        ows_world_set_budget(handle, stats.used_bytes + stats.budget_bytes, nullptr);
        const bool written = call(function, arguments...);
        ows_world_set_budget(handle, stats.budget_bytes, nullptr);
        return written;
    }

    // The space and the layer, as an entity gives them.
    [[nodiscard]] ows_key key_of(std::uint32_t layer) const noexcept {
        return {0, 0, 0, static_cast<std::uint16_t>(space), static_cast<std::uint8_t>(layer), 0};
    }

    ows_world *handle = nullptr;
    // All observers and new entities are in this space.
    std::uint32_t space = 0;
    // Takes an event's kind, its key and a value that depends on the kind.
    Variant on_event;
};

void bind_lifetime(const Class<World> &world);
void bind_layers(const Class<World> &world);
void bind_observers(const Class<World> &world);
void bind_entities(const Class<World> &world);
void bind_saves(const Class<World> &world);
void bind_inspection(const Class<World> &world);

} // namespace owsgd
