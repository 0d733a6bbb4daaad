#pragma once

#include "support/host.hpp"
#include "support/saves.hpp"

#include <owstream/entities.h>

namespace ows::test {

constexpr int things_layer = 1;

// An entity that owns its parts.
struct Thing {
    std::uint64_t id = 0;
    Point position{};
    std::string bytes{};
    std::string type{};
    std::vector<std::string> assets{};
    std::array<float, 6> bounds{};
    Id cell{0, 0, 0, things_layer};
    std::uint32_t flags = 0;

    static Thing of(const ows_entity &entity);
    friend bool operator==(const Thing &, const Thing &) = default;
    friend std::ostream &operator<<(std::ostream &out, const Thing &thing);
};
using Things = std::map<std::uint64_t, Thing>;

// It points into `thing` and `names`.
ows_entity entity_for(const Thing &thing, std::vector<const char *> &names);

// The cell of 10 by 10 units that holds a position.
Id cell_at(const Point &position, int space = 0);

struct Write {
    std::uint32_t kind = OWS_WRITE_CHUNK;
    Id id{};
    std::string bytes{};
    std::string name{};
    std::vector<const char *> assets{};
};
using Chunks = std::map<Id, std::string>;

// A folder with the pack "w.ows": `cells` by `cells` chunks of 100 bytes in "ground", and the entity layer "things".
struct Stage {
    explicit Stage(int cells = 4, const std::vector<Thing> &things = {},
                   const std::function<void(Packer &)> &add_more = nullptr);

    [[nodiscard]] std::set<std::string> names() const;

    TempDir dir;
    std::string pack = dir.path("w.ows");
    std::string save = new_save(dir);
    Chunks ground;
};

void pack_things(Packer &packer, const std::vector<Thing> &things);
std::string file_bytes(const std::string &path);
void put_file(const std::string &path, const std::string &bytes);

// A host that edits and saves, with no hysteresis. It checks that each entity appears once, after its assets, and
// disappears once.
class Game : public Host {
public:
    Game();
    explicit Game(const Stage &stage) : Game() { start(stage.pack, stage.save); }
    Game(const Game &) = delete;
    Game &operator=(const Game &) = delete;
    ~Game();

    // An empty name is left out.
    ows_status try_start(const std::string &pack, const std::string &save, const std::string &snapshot = "",
                         const std::vector<std::string> &patches = {});
    void start(const std::string &pack, const std::string &save, const std::string &snapshot = "",
               const std::vector<std::string> &patches = {});
    // Gives up on the world, as a crash would.
    void abandon();
    // A frame that runs no job, so that reads and commits wait.
    void update(double step_s = 1.0 / 60);
    void run_jobs(std::uint32_t most = 0);
    void ok(ows_status status) const;
    [[nodiscard]] bool says(const std::string &part) const { return mentions(error.message, part); }

    ows_status try_write(const std::vector<Write> &writes);
    void write(const Id &id, const std::string &bytes) { ok(try_write({{OWS_WRITE_CHUNK, id, bytes}})); }
    void erase(const Id &id) { ok(try_write({{OWS_WRITE_DELETE_CHUNK, id}})); }
    void revert(const Id &id) { ok(try_write({{OWS_WRITE_REVERT_CHUNK, id}})); }
    void set_record(const std::string &name, const std::string &bytes);
    ows_status try_mark(const Id &id);
    ows_status try_flush() { return ows_world_flush(world, 30, nullptr, &error); }
    void flush() { ok(try_flush()); }
    ows_status try_snapshot(const std::string &path);
    void snapshot(const std::string &path) { ok(try_snapshot(path)); }

    std::optional<std::string> record(const std::string &name);
    std::optional<std::string> read(const Id &id);
    std::vector<ows_chunk_entry> list();
    Chunks read_all(int layer = 0);
    [[nodiscard]] Chunks delivered() const;

    ows_status try_spawn(const std::vector<Thing> &things, std::vector<std::uint64_t> &ids);
    std::uint64_t spawn(const Thing &thing);
    ows_status try_edit(const std::vector<Thing> &things);
    ows_status try_place(const std::vector<std::uint64_t> &ids, const std::vector<Point> &positions);
    void place(std::uint64_t id, const Point &position) { ok(try_place({id}, {position})); }
    ows_status try_destroy(const std::vector<std::uint64_t> &ids);
    [[nodiscard]] std::optional<Thing> find(std::uint64_t id) const;
    [[nodiscard]] Things active_things() const;
    // From every cell of the world. Each must be in exactly one.
    Things all_things();

    std::function<void(const ows_event &)> on_game_event;
    std::function<void(const Ids &)> on_marked;
    std::vector<std::pair<std::uint64_t, ows_status>> saved; // The ticket and the result of each OWS_EVENT_SAVED.
    Things appeared;                                         // As each was when it appeared or was last edited.
    std::vector<Thing> gone;
    std::set<std::string> assets;

private:
    void track(const ows_event &event);

    // By a polling host, whose events may be older than its edits.
    std::set<std::uint64_t> edited_;
};

} // namespace ows::test
