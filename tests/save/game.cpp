#include "save/game.hpp"

#include <fstream>
#include <sstream>
#include <thread>

namespace ows::test {
namespace {

std::string string_of(const void *data, std::uint64_t size) {
    return size > 0 ? std::string(static_cast<const char *>(data), size) : std::string();
}

// Things as the C API takes them.
struct EntityViews {
    explicit EntityViews(const std::vector<Thing> &things) : names(things.size()) {
        for (const Thing &thing : things) entities.push_back(entity_for(thing, names[entities.size()]));
    }
    [[nodiscard]] std::uint32_t count() const { return static_cast<std::uint32_t>(entities.size()); }

    std::vector<std::vector<const char *>> names;
    std::vector<ows_entity> entities;
};

void add_once(Things &things, const ows_entity &entity) {
    if (!things.emplace(entity.id, Thing::of(entity)).second) FAIL("the entity ", entity.id, " is there twice");
}

} // namespace

ows_entity entity_for(const Thing &thing, std::vector<const char *> &names) {
    for (const std::string &name : thing.assets) names.push_back(name.c_str());
    ows_entity entity{};
    entity.id = thing.id;
    entity.cell = thing.cell.key();
    std::ranges::copy(thing.position, entity.position);
    std::copy_n(thing.bounds.data(), 3, entity.bounds_min);
    std::copy_n(&thing.bounds[3], 3, entity.bounds_max);
    entity.type = thing.type.c_str();
    entity.assets = names.data();
    entity.asset_count = static_cast<std::uint32_t>(names.size());
    entity.data = thing.bytes.data();
    entity.size = static_cast<std::uint32_t>(thing.bytes.size());
    return entity;
}

Thing Thing::of(const ows_entity &entity) {
    if (reinterpret_cast<std::uintptr_t>(entity.data) % 8 != 0) FAIL("an entity's bytes are not aligned");
    const float *low = entity.bounds_min;
    const float *high = entity.bounds_max;
    return {entity.id,
            {entity.position[0], entity.position[1], entity.position[2]},
            string_of(entity.data, entity.size),
            entity.type,
            {entity.assets, entity.assets + entity.asset_count},
            {low[0], low[1], low[2], high[0], high[1], high[2]},
            Id::of(entity.cell),
            entity.flags};
}

std::ostream &operator<<(std::ostream &out, const Thing &thing) {
    return out << thing.id << " at " << thing.position[0] << "," << thing.position[1] << "," << thing.position[2]
               << " in " << thing.cell << " flags " << thing.flags << " " << thing.type << " " << thing.bytes;
}

Id cell_at(const Point &position, int space) {
    const auto cell = [](double value) { return static_cast<std::int32_t>(std::floor(value / 10)); };
    return {cell(position[0]), cell(position[1]), 0, things_layer, space};
}

void pack_things(Packer &packer, const std::vector<Thing> &things) {
    std::map<Id, std::vector<Thing>> cells;
    for (const Thing &thing : things) cells[cell_at(thing.position, thing.cell.space)].push_back(thing);
    for (const auto &[cell, inside] : cells) {
        const EntityViews views(inside);
        const ows_key key = cell.key();
        ows_error error{};
        const ows_status status =
            ows_pack_add_entities(packer.get(), &key, views.entities.data(), views.count(), &error);
        REQUIRE_MESSAGE(status == OWS_OK, std::string(error.message));
    }
}

Stage::Stage(int cells, const std::vector<Thing> &things, const std::function<void(Packer &)> &add_more) {
    Packer packer(pack, OWS_NONE);
    packer.layer("ground", {10, 10, 0}).layer("things", {10, 10, 0}, "owstream.entities");
    for (const Id &id : square(0, cells - 1)) packer.chunk(id, ground[id] = bytes_for(id, 100));
    if (add_more) add_more(packer);
    pack_things(packer, things);
    packer.finish();
}

std::set<std::string> Stage::names() const {
    std::set<std::string> found;
    for (const auto &entry : std::filesystem::directory_iterator(dir.path())) {
        found.insert(entry.path().filename().string());
    }
    return found;
}

std::string file_bytes(const std::string &path) {
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    return bytes.str();
}

void put_file(const std::string &path, const std::string &bytes) { std::ofstream(path, std::ios::binary) << bytes; }

Game::Game() {
    no_hysteresis();
    on_event = [this](const ows_event &event) { track(event); };
    desc.on_marked = [](void *user, ows_world *, const ows_key *keys, std::uint32_t count) {
        Ids ids;
        for (std::uint32_t at = 0; at < count; ++at) ids.insert(Id::of(keys[at]));
        static_cast<Game *>(static_cast<Host *>(user))->on_marked(ids);
    };
}

Game::~Game() {
    on_game_event = nullptr;
    if (world != nullptr && std::uncaught_exceptions() > 0) abandon();
    if (world != nullptr) close();
    CHECK(appeared.empty());
    CHECK(assets.empty());
}

void Game::track(const ows_event &event) {
    const auto *entities = static_cast<const ows_entity *>(event.data);
    if (event.kind == OWS_EVENT_SAVED) saved.emplace_back(event.handle, event.status);
    if (event.kind == OWS_EVENT_ASSET_LOAD) CHECK(assets.insert(event.text).second);
    if (event.kind == OWS_EVENT_ASSET_EVICT) {
        CHECK(assets.erase(event.text) == 1);
        for (const auto &[id, thing] : appeared) {
            if (!edited_.contains(id)) CHECK(std::ranges::count(thing.assets, event.text) == 0);
        }
    }
    for (std::uint64_t at = 0; event.kind == OWS_EVENT_ENTITIES_APPEAR && at < event.count; ++at) {
        CHECK(appeared.emplace(entities[at].id, Thing::of(entities[at])).second);
        for (const std::string &name : appeared[entities[at].id].assets) CHECK(assets.contains(name));
    }
    for (std::uint64_t at = 0; event.kind == OWS_EVENT_ENTITIES_DISAPPEAR && at < event.count; ++at) {
        CHECK(appeared.erase(entities[at].id) == 1);
        gone.push_back(Thing::of(entities[at]));
    }
    if (on_game_event) on_game_event(event);
}

ows_status Game::try_start(const std::string &pack, const std::string &save, const std::string &snapshot,
                           const std::vector<std::string> &patches) {
    const auto or_null = [](const std::string &text) { return text.empty() ? nullptr : text.c_str(); };
    desc.save = or_null(save);
    desc.snapshot = or_null(snapshot);
    return try_open(or_null(pack), patches);
}

void Game::start(const std::string &pack, const std::string &save, const std::string &snapshot,
                 const std::vector<std::string> &patches) {
    ok(try_start(pack, save, snapshot, patches));
}

void Game::abandon() {
    std::atomic<bool> released = false;
    const auto on_released = [](void *user) { *static_cast<std::atomic<bool> *>(user) = true; };
    CHECK(ows_world_abandon(std::exchange(world, nullptr), on_released, &released, nullptr) == OWS_OK);
    while (!released) std::this_thread::yield();
    shown.clear();
    appeared.clear();
    assets.clear();
}

void Game::ok(ows_status status) const { REQUIRE_MESSAGE(status == OWS_OK, std::string(error.message)); }

void Game::update(double step_s) {
    time_s = time_s + step_s;
    ok(ows_world_update(world, time_s, &error));
    drain();
}

void Game::run_jobs(std::uint32_t most) { ok(ows_world_run_jobs(world, most, nullptr, nullptr)); }

ows_status Game::try_write(const std::vector<Write> &writes) {
    std::vector<ows_write> views;
    for (const Write &write : writes) {
        ows_write &view = views.emplace_back();
        view.kind = write.kind;
        view.key = write.id.key();
        view.name = write.name.c_str();
        view.data = write.bytes.data();
        view.size = write.bytes.size();
        view.assets = write.assets.data();
        view.asset_count = static_cast<std::uint32_t>(write.assets.size());
    }
    return ows_world_write(world, views.data(), static_cast<std::uint32_t>(views.size()), &error);
}

void Game::set_record(const std::string &name, const std::string &bytes) {
    ok(try_write({{OWS_WRITE_RECORD, {}, bytes, name}}));
}

ows_status Game::try_mark(const Id &id) {
    const ows_key key = id.key();
    return ows_chunk_mark(world, &key, &error);
}

ows_status Game::try_snapshot(const std::string &path) {
    return ows_world_snapshot(world, path.c_str(), 30, nullptr, &error);
}

std::optional<std::string> Game::record(const std::string &name) {
    const void *data = nullptr;
    std::uint64_t size = 0;
    const ows_status status = ows_record_read(world, name.c_str(), &data, &size, &error);
    if (status == OWS_ERROR_ABSENT) return std::nullopt;
    ok(status);
    return string_of(data, size);
}

std::optional<std::string> Game::read(const Id &id) {
    const ows_key key = id.key();
    const void *data = nullptr;
    std::uint64_t size = 0;
    const ows_status status = ows_chunk_read(world, &key, &data, &size, &error);
    if (status == OWS_ERROR_ABSENT) return std::nullopt;
    ok(status);
    return string_of(data, size);
}

std::vector<ows_chunk_entry> Game::list() {
    std::vector<ows_chunk_entry> all;
    std::array<ows_chunk_entry, 7> page{};
    for (std::uint32_t found = 1; found > 0;) {
        ok(ows_chunk_list(world, all.empty() ? nullptr : &all.back().key, page.data(), page.size(), &found, &error));
        all.insert(all.end(), page.begin(), page.begin() + found);
        REQUIRE(all.size() < 100000);
    }
    return all;
}

Chunks Game::read_all(int layer) {
    Chunks chunks;
    for (const ows_chunk_entry &entry : list()) {
        if (entry.key.layer != layer) continue;
        const std::optional<std::string> bytes = read(Id::of(entry.key));
        REQUIRE(bytes);
        CHECK(bytes->size() == entry.size);
        CHECK(chunks.emplace(Id::of(entry.key), *bytes).second);
    }
    return chunks;
}

Chunks Game::delivered() const {
    Chunks chunks;
    for (const auto &[id, chunk] : shown) chunks.emplace(id, chunk.bytes);
    return chunks;
}

ows_status Game::try_spawn(const std::vector<Thing> &things, std::vector<std::uint64_t> &ids) {
    const EntityViews views(things);
    ids.assign(things.size(), 0);
    return ows_entity_spawn(world, views.entities.data(), views.count(), ids.data(), &error);
}

std::uint64_t Game::spawn(const Thing &thing) {
    std::vector<std::uint64_t> ids;
    ok(try_spawn({thing}, ids));
    return ids[0];
}

ows_status Game::try_edit(const std::vector<Thing> &things) {
    const EntityViews views(things);
    const ows_status status = ows_entity_edit(world, views.entities.data(), views.count(), &error);
    for (const Thing &thing : things) {
        if (status == OWS_OK && appeared.contains(thing.id)) appeared[thing.id] = thing;
        if (status == OWS_OK && polls) edited_.insert(thing.id);
    }
    return status;
}

ows_status Game::try_place(const std::vector<std::uint64_t> &ids, const std::vector<Point> &positions) {
    std::vector<double> flat;
    for (const Point &position : positions) flat.insert(flat.end(), position.begin(), position.end());
    return ows_entity_move(world, ids.data(), flat.data(), static_cast<std::uint32_t>(ids.size()), &error);
}

ows_status Game::try_destroy(const std::vector<std::uint64_t> &ids) {
    return ows_entity_destroy(world, ids.data(), static_cast<std::uint32_t>(ids.size()), &error);
}

std::optional<Thing> Game::find(std::uint64_t id) const {
    ows_entity entity{};
    const ows_status status = ows_entity_find(world, id, &entity, nullptr);
    if (status == OWS_ERROR_ABSENT) return std::nullopt;
    ok(status);
    return Thing::of(entity);
}

Things Game::active_things() const {
    Things things;
    std::array<ows_entity, 7> page{};
    std::uint64_t cursor = 0;
    for (std::uint32_t found = 1; found > 0;) {
        ok(ows_entity_list(world, &cursor, page.data(), page.size(), &found, nullptr));
        for (std::uint32_t at = 0; at < found; ++at) add_once(things, page[at]);
    }
    return things;
}

Things Game::all_things() {
    Things things;
    for (const ows_chunk_entry &entry : list()) {
        if (entry.key.layer != things_layer) continue;
        const ows_entity *entities = nullptr;
        std::uint32_t found = 0;
        ok(ows_entity_read_cell(world, &entry.key, &entities, &found, &error));
        for (std::uint32_t at = 0; at < found; ++at) add_once(things, entities[at]);
    }
    return things;
}

} // namespace ows::test
