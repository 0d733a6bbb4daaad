#include "save/story.hpp"

namespace ows::test::story {
namespace {

constexpr int walkers = 4;
constexpr int life_frames = 4;

// In the 3 by 3 cells that the observer holds.
Point walk_position(int who, int frame) {
    return {0.5 + ((who * 7 + frame * 11) % 29), 0.25 + ((who + frame * 3) % 29)};
}

// One spawned thing in five ends its life in a cell that is never loaded. The others are destroyed.
bool is_exiled(int born) { return born % 5 == 0; }
Point exile_position(int born) { return {55.0 + (born % 20), 75}; }

std::vector<Write> writes_of(int frame) {
    const Id near{frame % 3, frame % 2};
    const Id far{6 + (frame % 5), 6};
    const std::uint32_t far_kind =
        std::array{OWS_WRITE_CHUNK, OWS_WRITE_DELETE_CHUNK, OWS_WRITE_CHUNK, OWS_WRITE_REVERT_CHUNK}[frame % 4];
    std::minstd_rand random(static_cast<unsigned>(frame));
    std::string noise(random() % 9000, ' ');
    for (char &byte : noise) byte = static_cast<char>(random() >> 8U);
    return {{OWS_WRITE_CHUNK, near, noise},
            {far_kind, far, far_kind == OWS_WRITE_CHUNK ? bytes_for(far, 700, frame) : ""}};
}

int last_frame(Game &game) { return std::stoi(game.record("frame").value_or("0")); }

Chunks chunks_after(int last, const Stage &stage) {
    Chunks chunks = stage.ground;
    // Every key is written again within 20 frames.
    for (int frame = std::max(1, last - 20); frame <= last; ++frame) {
        for (const Write &write : writes_of(frame)) {
            chunks.erase(write.id);
            if (write.kind == OWS_WRITE_CHUNK) chunks[write.id] = write.bytes;
            if (write.kind == OWS_WRITE_REVERT_CHUNK && stage.ground.contains(write.id)) {
                chunks[write.id] = stage.ground.at(write.id);
            }
        }
    }
    return chunks;
}

// By each thing's bytes.
std::multimap<std::string, Point> things_after(int last) {
    std::multimap<std::string, Point> things;
    for (int who = 1; who <= walkers; ++who) things.emplace("walker " + std::to_string(who), walk_position(who, last));
    for (int born = 1; born <= last; ++born) {
        if (born + life_frames > last) {
            things.emplace(std::to_string(born), walk_position(0, born));
        } else if (is_exiled(born)) {
            things.emplace(std::to_string(born), exile_position(born));
        }
    }
    return things;
}

// Runs frames that change nothing until the walkers and the thing with these bytes are active.
std::uint64_t await_things(Game &game, const std::string &bytes) {
    for (int frames = 0;; ++frames) {
        REQUIRE(frames < 10000000);
        const Things active = game.active_things();
        const auto found = std::ranges::find(active, bytes, [](const auto &entry) { return entry.second.bytes; });
        if (found != active.end() && std::distance(active.begin(), active.upper_bound(walkers)) == walkers) {
            return found->first;
        }
        game.frame(0);
    }
}

} // namespace

std::vector<Thing> authored_things() {
    std::vector<Thing> things;
    for (int who = 1; who <= walkers; ++who) {
        things.push_back({static_cast<std::uint64_t>(who), walk_position(who, 0), "walker " + std::to_string(who)});
    }
    return things;
}

int resume(Game &game) {
    game.ok(ows_observer_wait(game.world, game.add({15, 15, 0}, 14), 30, &game.error));
    return last_frame(game);
}

std::uint64_t play(Game &game, int frame) {
    const int oldest = frame - life_frames;
    const std::uint64_t oldest_id = await_things(game, oldest > 0 ? std::to_string(oldest) : "walker 1");
    game.set_record("frame", std::to_string(frame));
    for (int who = 1; who <= walkers; ++who) game.place(static_cast<std::uint64_t>(who), walk_position(who, frame));
    game.ok(game.try_write(writes_of(frame)));
    if (oldest > 0 && is_exiled(oldest)) game.place(oldest_id, exile_position(oldest));
    if (oldest > 0 && !is_exiled(oldest)) game.ok(game.try_destroy({oldest_id}));
    game.ok(game.try_write({{OWS_WRITE_RECORD, {}, bytes_for({}, 300, frame), "bag " + std::to_string(frame % 2)},
                            {OWS_WRITE_DELETE_RECORD, {}, "", "bag " + std::to_string((frame + 1) % 2)}}));
    return game.spawn({0, walk_position(0, frame), std::to_string(frame)});
}

int check(Game &game, const Stage &stage) {
    const int last = last_frame(game);
    CAPTURE(last);
    game.ok(ows_world_verify(game.world, nullptr, nullptr, nullptr, &game.error));
    CHECK((game.read_all() == chunks_after(last, stage)));
    if (last > 0) CHECK(game.record("bag " + std::to_string(last % 2)) == bytes_for({}, 300, last));
    CHECK_FALSE(game.record("bag " + std::to_string((last + 1) % 2)));
    std::multimap<std::string, Point> things;
    for (const auto &[id, thing] : game.all_things()) things.emplace(thing.bytes, thing.position);
    CHECK(things == things_after(last));
    return last;
}

} // namespace ows::test::story
