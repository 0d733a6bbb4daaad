// The game's Box2D bodies. Their positions are floats, relative to owstream's floating origin.
#pragma once

#include "content.hpp"

#include <box2d/box2d.h>

namespace sandbox {

b2Body *add_hero_body(b2World &physics, b2Vec2 at);
b2Body *add_crate_body(b2World &physics, b2Vec2 at);

// One static body for all that is solid in a cell.
b2Body *add_land_body(b2World &physics, b2Vec2 corner, const Land &land);

} // namespace sandbox
