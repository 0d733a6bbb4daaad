#pragma once

#include "save/game.hpp"

#include <owstream/saves.h>

namespace ows::test {

// The cells that were named by OWS_EVENT_ENTITY_SAVED_OVER_CHANGED, by id.
using Told = std::map<std::uint64_t, Id>;

// The packs of one build of a game: 8 by 8 chunks in "ground", and the entity layers "things" and "props".
struct Build {
    std::vector<Thing> things{};
    Point cell_size{10, 10, 0}; // Of "things".
    std::uint32_t flags = 0;
    std::vector<const char *> assets{};
    std::vector<Id> emptied{}; // For a patch: the cells that it removes.
    bool is_patch = false;

    [[nodiscard]] Id cell_of(const Thing &thing) const;
    // Returns the path.
    std::string write(const std::string &path) const;
};

// A game whose packs change.
class PatchedGame : public Game {
public:
    PatchedGame() { listen(); }
    PatchedGame(const std::string &pack, const std::string &save, const std::vector<std::string> &patches = {});

    // Adds an observer that sees the whole map, and lets it load.
    ows_observer look();
    // Each runs frames until it has ended.
    void mount(const std::string &path);
    void restore(const std::string &path);
    // The same in two halves.
    void begin_mount(const std::string &path);
    void await_change();

    ows_status try_apply(const std::vector<std::pair<std::uint32_t, Thing>> &writes);
    void put_data(std::uint64_t id, const std::string &bytes) {
        ok(try_apply({{OWS_ENTITY_PUT_DATA, {id, {}, bytes}}}));
    }
    void revert_entity(std::uint64_t id) { ok(try_apply({{OWS_ENTITY_REVERT, {id}}})); }
    std::optional<Thing> locate(std::uint64_t id);
    // Lets the world settle, and gives what it has told since the last call.
    Told take_told();

    std::optional<ows_status> outcome; // Of the last mount or restore.

private:
    void listen();

    Told told_;
};

// Runs a task that must succeed.
ows_save_report run_save_task(std::uint32_t kind, const std::string &save, const std::string &other = "");

} // namespace ows::test
