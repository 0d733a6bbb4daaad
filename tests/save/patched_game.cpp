#include "save/patched_game.hpp"

namespace ows::test {

Id Build::cell_of(const Thing &thing) const {
    const Point size = thing.cell.layer == things_layer ? cell_size : Point{10, 10, 0};
    const auto along = [&](std::size_t axis) {
        return size[axis] > 0 ? static_cast<std::int32_t>(std::floor(thing.position[axis] / size[axis])) : 0;
    };
    return {along(0), along(1), along(2), thing.cell.layer};
}

std::string Build::write(const std::string &path) const {
    Packer packer(path);
    packer.layer("ground", {10, 10, 0});
    auto layer = sized<ows_pack_layer_desc>();
    layer.name = "things";
    layer.format = "owstream.entities";
    layer.flags = flags;
    std::ranges::copy(cell_size, layer.cell_size);
    REQUIRE(ows_pack_add_layer(packer.get(), &layer, nullptr, nullptr) == OWS_OK);
    packer.layer("props", {10, 10, 0}, "owstream.entities");
    if (!is_patch) packer.chunks(square(0, 7), 16);
    for (const char *asset : assets) packer.asset(asset, "mesh");
    for (const Id &cell : emptied) packer.chunk(cell, "", {}, OWS_PACK_CHUNK_DELETED);

    std::deque<std::vector<const char *>> names;
    std::map<Id, std::vector<ows_entity>> cells;
    for (const Thing &thing : things) cells[cell_of(thing)].push_back(entity_for(thing, names.emplace_back()));
    for (const auto &[cell, inside] : cells) {
        const ows_key key = cell.key();
        ows_error error{};
        const ows_status status =
            ows_pack_add_entities(packer.get(), &key, inside.data(), static_cast<std::uint32_t>(inside.size()), &error);
        REQUIRE_MESSAGE(status == OWS_OK, std::string(error.message));
    }
    packer.finish();
    return path;
}

PatchedGame::PatchedGame(const std::string &pack, const std::string &save, const std::vector<std::string> &patches) {
    listen();
    start(pack, save, "", patches);
}

void PatchedGame::listen() {
    on_game_event = [this](const ows_event &event) {
        if (event.kind == OWS_EVENT_MOUNTED || event.kind == OWS_EVENT_RESTORED) outcome = event.status;
        if (event.kind != OWS_EVENT_ENTITY_SAVED_OVER_CHANGED) return;
        CHECK(told_.emplace(event.handle, Id::of(event.key)).second);
        CHECK_FALSE(outcome.has_value());
    };
}

ows_observer PatchedGame::look() {
    const ows_observer observer = add({40, 40, 0}, 40);
    settle();
    return observer;
}

void PatchedGame::begin_mount(const std::string &path) {
    outcome.reset();
    REQUIRE(ows_world_mount(world, path.c_str(), nullptr, &error) == OWS_STARTED);
}

void PatchedGame::await_change() {
    for (int frames = 0; frames < 1000 && !outcome; ++frames) frame(0);
    REQUIRE_MESSAGE(outcome == OWS_OK, seen.back().text);
    settle();
}

void PatchedGame::mount(const std::string &path) {
    begin_mount(path);
    await_change();
}

void PatchedGame::restore(const std::string &path) {
    outcome.reset();
    REQUIRE(ows_world_restore(world, path.c_str(), nullptr, &error) == OWS_STARTED);
    await_change();
}

ows_status PatchedGame::try_apply(const std::vector<std::pair<std::uint32_t, Thing>> &writes) {
    std::deque<std::vector<const char *>> names;
    std::vector<ows_entity_write> views;
    views.reserve(writes.size());
    for (const auto &[kind, thing] : writes) views.push_back({kind, 0, entity_for(thing, names.emplace_back())});
    return ows_entity_apply(world, views.data(), static_cast<std::uint32_t>(views.size()), &error);
}

std::optional<Thing> PatchedGame::locate(std::uint64_t id) {
    ows_entity entity{};
    const ows_status status = ows_entity_locate(world, id, &entity, &error);
    if (status == OWS_ERROR_ABSENT) return std::nullopt;
    ok(status);
    return Thing::of(entity);
}

Told PatchedGame::take_told() {
    settle();
    return std::exchange(told_, {});
}

ows_save_report run_save_task(std::uint32_t kind, const std::string &save, const std::string &other) {
    auto task = sized<ows_save_task>();
    task.kind = kind;
    task.save = save.c_str();
    if (kind == OWS_SAVE_TASK_REPAIR) task.output = other.c_str();
    if (kind == OWS_SAVE_TASK_RESTORE) task.backup = other.c_str();
    auto report = sized<ows_save_report>();
    ows_error error{};
    const ows_status status = ows_save_run(&task, &report, &error);
    REQUIRE_MESSAGE(status == OWS_OK, std::string(error.message));
    return report;
}

} // namespace ows::test
