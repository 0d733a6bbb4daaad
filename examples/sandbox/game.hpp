#pragma once

#include "content.hpp"
#include "physics.hpp"
#include "sprites.hpp"

#include <owstream/entities.h>

#include <map>
#include <memory>
#include <span>
#include <tuple>

namespace sandbox {

constexpr double step_s = 1.0 / 60;
// What the hero can see must be there. The rest of the window loads as there is time.
constexpr double required_radius = 14, window_radius = 28;

inline Position corner_of(const ows_key &cell) { return {1.0 * cell.x * cell_metres, 1.0 * cell.y * cell_metres, 0}; }

struct Settings {
    std::string world = "sandbox.ows";
    std::string save = "sandbox.save";
    bool read_ahead = true;
};

// The streamed world and the physics in it.
class Game {
public:
    // Saved as the record "hero".
    struct Hero {
        Position position = start;
        uint32_t space = 0;
        uint32_t looks_left = 0;
    };

    // A body is null while its owner is in another space than the hero.
    struct Cell {
        ows_key key;
        const Land *land; // The library's bytes, which last until the evict.
        b2Body *body = nullptr;
    };
    struct Crate {
        uint32_t space;
        b2Body *body = nullptr;
        bool was_awake = false;
    };

    // Returns when the hero's surroundings have loaded.
    Game(const Settings &settings, Sprites &sprites);

    // Plays one frame, with the hero going at `velocity`, in metres a second.
    void step(b2Vec2 velocity);
    // Saves and closes the world. The destructor does so too, but cannot tell of a failure.
    void close();

    [[nodiscard]] b2Vec2 to_local(const Position &position) const;
    [[nodiscard]] Position to_world(b2Vec2 local) const;

    [[nodiscard]] const ows_world *world() const { return world_.get(); }
    [[nodiscard]] uint32_t land_layer() const { return land_layer_; }
    [[nodiscard]] const Hero &hero() const { return hero_; }
    [[nodiscard]] const b2Body &hero_body() const { return *hero_body_; }
    [[nodiscard]] const auto &cells() const { return cells_; }
    [[nodiscard]] const auto &crates() const { return crates_; }
    [[nodiscard]] double time_s() const { return frames_ * step_s; }
    [[nodiscard]] int late_frames() const { return late_frames_; }
    [[nodiscard]] int origin_shifts() const { return origin_shifts_; }

private:
    struct Close {
        void operator()(ows_world *world) const;
    };

    void open(const Settings &settings);
    void handle(ows_world *world, const ows_event &event);
    void save_crates();
    void save_hero();
    void move_observer();
    void add_bodies();
    void remove_body(b2Body *&body);

    Sprites &sprites_;
    b2World physics_{{0, 0}};
    Hero hero_;
    b2Body *hero_body_ = nullptr;
    std::map<std::tuple<uint16_t, int32_t, int32_t>, Cell> cells_;
    std::map<uint64_t, Crate> crates_;
    std::span<const ows_portal> portals_;
    uint32_t land_layer_ = 0;
    ows_observer observer_ = 0;
    int frames_ = 0, late_frames_ = 0, origin_shifts_ = 0;
    // Last, so that it closes first: closing delivers the last evicts to the members above.
    std::unique_ptr<ows_world, Close> world_;
};

} // namespace sandbox
