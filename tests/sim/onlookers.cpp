// Second worlds, which look at the live save or at a snapshot with OWS_SAVE_READ_ONLY.

#include "sim/game.hpp"

namespace ows::test::sim {

// Null if the disk has failed it.
ows_world *Game::open_to_look(const std::string &path) {
    const char *patch = plan_.land->patch_path.c_str();
    auto desc = sized<ows_world_desc>();
    desc.path = plan_.land->base_path.c_str();
    desc.patches = &patch;
    desc.patch_count = model_.patched ? 1 : 0;
    desc.save = path.c_str();
    desc.save_flags = OWS_SAVE_READ_ONLY;
    desc.workers = OWS_NONE;
    ows_world *world = nullptr;
    const ows_status status = ows_world_open(&desc, &world, &error_);
    if (is_failed_read(status, devices_.failures)) return nullptr;
    ok(status);
    Devices::add_bare_layers(world);
    return world;
}

// Empty if the disk has failed it.
std::optional<Reading> Game::look_through(ows_world *world) {
    Reading reading;
    reading.layer_states = Switches::read(world);
    read_records(world, reading);
    for (const Id &id : model_.touched()) {
        const ows_status status = read_into(world, reading, id);
        if (is_failed_read(status, devices_.failures)) return std::nullopt;
        ok(status);
    }
    return reading;
}

// Its notices, such as those of saved chunks that a patch has changed, are of no interest.
void Game::close_to_look(ows_world *world) {
    ows_status status = OWS_OK;
    while ((status = ows_world_close(world, patience_s, &error_)) == OWS_POLL_FIRST) {
        ows_event event{};
        std::uint32_t count = 0;
        ok(ows_world_poll(world, &event, 1, &count, &error_));
        expect(count == 0 || event.kind == OWS_EVENT_SAVED_OVER_CHANGED ||
                   event.kind == OWS_EVENT_ENTITY_SAVED_OVER_CHANGED,
               "an onlooker heard", event.kind);
    }
    ok(status);
}

void Game::look_at_save() {
    if (!plan_.has_save) return;
    if (onlooker_ != nullptr) return random_.chance(0.2) ? dismiss_onlooker() : check_onlooker();
    onlooker_ = open_to_look(save_path());
    if (onlooker_ == nullptr) return;
    const std::optional<Reading> reading = look_through(onlooker_);
    if (!reading) return close_to_look(std::exchange(onlooker_, nullptr));
    trace.note("look at the live save");
    onlooker_state_ = identify(save_.possible(), *reading, "what an onlooker sees").state;
    onlooker_commits_ = stats().commits;

    GivenWrites given;
    given.add(OWS_WRITE_CHUNK, near(ground), any_content());
    expect(ows_world_write(onlooker_, given.data(), 1, nullptr) == OWS_ERROR_STATE, "an onlooker could write");
}

void Game::check_onlooker() {
    const std::optional<Reading> reading = look_through(onlooker_);
    // A failed read may have cost it its frame, and then it must be opened again.
    if (!reading) return close_to_look(std::exchange(onlooker_, nullptr));
    trace.note(world_ != nullptr && stats().commits > onlooker_commits_ ? "look again after a commit" : "look again");
    const std::string difference = model_.difference(*onlooker_state_, *reading);
    expect(difference.empty(), "an onlooker no longer sees its frame:", difference);
}

void Game::dismiss_onlooker() {
    if (onlooker_ == nullptr) return;
    check_onlooker();
    if (onlooker_ != nullptr) close_to_look(std::exchange(onlooker_, nullptr));
}

void Game::look_at_snapshot() {
    const std::size_t slot = random_.below(slots_.size());
    ows_world *world = slots_[slot].any_confirmed() ? open_to_look(path_of(slot)) : nullptr;
    if (world == nullptr) return;
    if (const std::optional<Reading> reading = look_through(world))
        trace.note("look at a snapshot", identify(slots_[slot].possible(), *reading, "the snapshot").frames_back);
    close_to_look(world);
}

} // namespace ows::test::sim
