#include "sandbox_server.hpp"

#include <owstream/clients.h>
#include <owstream/generators.h>

#include <cmath>

namespace ows::bench {
namespace {

constexpr int chunk_side = 16, chunk_blocks = chunk_side * chunk_side * chunk_side;
constexpr double walking_speed = 4.3;

int hill_height(double x, double y) { return static_cast<int>(16 + (7 * std::sin(x / 17)) + (7 * std::cos(y / 23))); }

// Stone below the hills, and no chunk above them.
ows_status generate_hills(void *, ows_scope *scope, const ows_key *key, std::uint64_t) {
    if (key->z > 1) return OWS_OK;
    const ows_tile_box box{0,
                           key->layer,
                           {key->x * chunk_side, key->y * chunk_side, key->z * chunk_side},
                           {chunk_side, chunk_side, chunk_side},
                           {}};
    std::vector<std::int32_t> ids(chunk_blocks, 1);
    for (int column = 0; key->z >= 0 && column < chunk_side * chunk_side; ++column) {
        const int row = column / chunk_side;
        const int top = hill_height(box.min[0] + (column % chunk_side), box.min[1] + row) - box.min[2];
        for (int z = std::max(top, 0); z < chunk_side; ++z)
            ids[column + (z * chunk_side * chunk_side)] = z == top ? 2 : OWS_TILE_EMPTY;
    }
    return ows_scope_fill_tiles(scope, &box, ids.data(), nullptr, nullptr);
}

ows_world_desc describe_sandbox(const ScratchSave &save) {
    ows_world_desc desc = save.desc();
    desc.budget_bytes = std::uint64_t{2} << 30U;
    desc.frame_budget_s = 0.01;
    return desc;
}

} // namespace

SandboxServer::SandboxServer(const ScratchSave &save) : world_("", describe_sandbox(save)), players_(player_count) {
    add_layers();
    const auto subscription = sized<ows_subscription_desc>();
    for (Player &player : players_) {
        const double x = between(0, 4000), y = between(0, 4000), z = hill_height(x, y) + 1;
        player = {{x, y, z}, between(0, 6.2832), world_.add(x, y, z, sight, OWS_SHAPE_SPHERE, 32)};
        ok(ows_observer_subscribe(world_.get(), player.observer, &subscription, last_error()));
    }
    spawn();
    do {
        world_.update(0);
        rest();
    } while (world_.stats().loading_chunks + world_.stats().pending_jobs > 0 || world_.entities_come < mob_count);
    flush(world_);
}

double SandboxServer::between(double low, double high) {
    return low + ((high - low) * static_cast<double>(random_()) / 4294967296.0);
}

void SandboxServer::add_layers() {
    const ows_tile_layer_desc blocks{
        sizeof blocks, {chunk_side, chunk_side, chunk_side}, "blocks", {1, 1, 1}, nullptr, 0, 0, 0};
    ok(ows_tile_layer_add(world_.get(), &blocks, nullptr, last_error()));
    const ows_entity_layer_desc mobs{sizeof mobs, 0, "mobs", {chunk_side, chunk_side, 0}, 10, 0, 0};
    ok(ows_entity_layer_add(world_.get(), &mobs, nullptr, last_error()));
    auto generator = sized<ows_generator_desc>();
    generator.generate = generate_hills;
    ok(ows_generator_add(world_.get(), &generator, last_error()));
}

void SandboxServer::spawn() {
    for (std::size_t mob = 0; mob < mob_count; ++mob) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            positions_.push_back(axis < 2 ? players_[mob % player_count].position[axis] + between(-70, 70) : 20);
            steps_.push_back(axis < 2 ? between(-0.1, 0.1) : 0);
        }
    }
    ids_ = spawn_at(world_, mobs_layer, positions_);
}

void SandboxServer::play(Player &player, std::size_t number) {
    auto &[x, y, z] = player.position;
    x += walking_speed * tick_s * std::cos(player.heading);
    y += walking_speed * tick_s * std::sin(player.heading);
    z = hill_height(x, y) + 1;
    world_.move(player.observer, x, y, z);
    if (between(0, 1) < 0.1) {
        const auto near = [this](double middle) { return static_cast<std::int32_t>(middle + between(-4, 4)); };
        const ows_tile_edit dig{near(x), near(y), near(z), OWS_TILE_CLEAR, {}, 0};
        ok(ows_tile_set(world_.get(), 0, blocks_layer, &dig, 1, last_error()));
    }
    if ((ticks_ + number) % 20 == 0) {
        const std::string name = "player/" + std::to_string(number);
        const ows_write record{OWS_WRITE_RECORD, 0, {}, name.c_str(), &x, sizeof player.position, nullptr, {}};
        ok(ows_world_write(world_.get(), &record, 1, last_error()));
    }
}

// The mobs turn round now and then, so that they stay in some player's window.
void SandboxServer::tick() {
    for (std::size_t number = 0; number < players_.size(); ++number) play(players_[number], number);
    const double direction = ticks_ / 60 % 2 == 0 ? 1 : -1;
    for (std::size_t at = 0; at < positions_.size(); ++at) positions_[at] += direction * steps_[at];
    ok(ows_entity_move(world_.get(), ids_.data(), positions_.data(), mob_count, last_error()));
    world_.update(static_cast<double>(++ticks_) * tick_s);
}

} // namespace ows::bench
