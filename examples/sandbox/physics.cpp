#include "physics.hpp"

namespace sandbox {
namespace {

b2Body *add_body(b2World &physics, b2BodyType type, b2Vec2 at) {
    b2BodyDef definition;
    definition.type = type;
    definition.position = at;
    definition.fixedRotation = true;
    return physics.CreateBody(&definition);
}

void add_circle(b2Body *body, b2Vec2 centre, float radius) {
    b2CircleShape circle;
    circle.m_p = centre;
    circle.m_radius = radius;
    body->CreateFixture(&circle, 4)->SetFriction(0);
}

void add_box(b2Body *body, b2Vec2 centre, float half_width, float half_height) {
    b2PolygonShape box;
    box.SetAsBox(half_width, half_height, centre, 0);
    body->CreateFixture(&box, 1)->SetFriction(0);
}

} // namespace

b2Body *add_hero_body(b2World &physics, b2Vec2 at) {
    b2Body *body = add_body(physics, b2_dynamicBody, at);
    add_circle(body, {0, 0}, 0.3F);
    return body;
}

b2Body *add_crate_body(b2World &physics, b2Vec2 at) {
    b2Body *body = add_body(physics, b2_dynamicBody, at);
    add_box(body, {0, 0}, 0.45F, 0.35F);
    body->SetLinearDamping(8); // Seen from above, this is the friction of the ground.
    body->SetAwake(false);
    return body;
}

b2Body *add_land_body(b2World &physics, b2Vec2 corner, const Land &land) {
    b2Body *body = add_body(physics, b2_staticBody, corner);
    for (int y = 0; y < cell_metres; ++y) {
        for (int x = 0; x < cell_metres; ++x) {
            const b2Vec2 at(static_cast<float>(x), static_cast<float>(y));
            if (land.ground[y][x] == Sprite::water) add_circle(body, at, 0.5F);
            switch (land.props[y][x]) {
            case Sprite::none:
            case Sprite::flowers:
            case Sprite::reeds:
            case Sprite::doorway: break;
            case Sprite::wall: add_box(body, at - b2Vec2(0, 0.25F), 0.5F, 0.5F); break;
            case Sprite::cottage: add_box(body, at - b2Vec2(0, 1.1F), 1.8F, 1.1F); break;
            default: add_circle(body, at, 0.35F);
            }
        }
    }
    return body;
}

} // namespace sandbox
