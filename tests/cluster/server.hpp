#pragma once

#include "cluster/ledger.hpp"

#include <owstream/leases.h>

#include <random>

namespace ows::test {

constexpr int land_cells = 6, zone_cells = 2, purse_count = 3;

inline std::string purse_name(int number) { return "purse/" + std::to_string(number); }
inline std::string chest_name(const Id &cell) { return "chest " + cell.text(); }
inline std::string entity_name(std::uint64_t id) { return "entity " + std::to_string(id); }
inline Id zone_of(const Id &cell) { return {cell.x / zone_cells, cell.y / zone_cells}; }
// Some chests grow and shrink, as chunks do.
inline std::string chest_bytes(const Holding &holding) {
    return holding.bytes() + std::string(holding.coins % 3 * 8, '.');
}
inline Holding in_chest(std::string_view bytes) { return Holding::of(bytes.substr(0, sizeof(Holding))); }

// One run of a server, from its opening to its end. It moves coins between what it holds, knowing only what its events
// have told it, and tells the ledger what it reads and writes.
class Server {
public:
    Server(const std::string &pack, const std::string &save, int number, std::uint64_t seed, Ledger &ledger,
           const double &clock_s);
    Server(const Server &) = delete;
    Server &operator=(const Server &) = delete;
    ~Server();

    void play();
    void wander();
    void change_wish();
    void update();
    void run_jobs(std::uint32_t most) { ok(ows_world_run_jobs(world_, most, nullptr, &error_)); }
    bool flush();
    // False if it could not save.
    bool close();
    // Its leases have gone, though it cannot know yet. Nothing that it does from now on counts.
    void note_fenced();

    [[nodiscard]] int number() const noexcept { return number_; }
    [[nodiscard]] std::string last_message() const { return error_.message; }
    [[nodiscard]] bool is_fenced() const noexcept { return is_fenced_; }
    [[nodiscard]] bool knows_it_is_lost() const noexcept { return knows_it_is_lost_; }
    [[nodiscard]] const std::set<std::string> &leases() const noexcept { return leases_; }
    [[nodiscard]] const Things &things() const noexcept { return things_; }
    [[nodiscard]] std::vector<std::uint64_t> own_things() const;
    [[nodiscard]] const Chunks &chests() const noexcept { return chests_; }
    [[nodiscard]] Ids window(int layer) const { return brute_window(position_, radius, {10, 10, 0}, false, layer); }
    [[nodiscard]] std::optional<Holding> followed_purse(int number) const;

private:
    static constexpr double radius = 22, required_radius = 6;
    // Something that holds coins, and how to write it.
    struct Pocket {
        std::string name;
        Holding holding;
        std::function<void(const Holding &)> write;
    };

    unsigned roll(std::size_t below) { return static_cast<unsigned>(random_() % below); }
    void ok(ows_status status) const { REQUIRE_MESSAGE(status == OWS_OK, std::string(error_.message)); }
    void on_event(const ows_event &event);
    void on_entity(std::uint32_t kind, const Thing &thing);
    [[nodiscard]] Point near(const Point &position, double reach);
    [[nodiscard]] Thing *any_thing(bool is_foreign);
    [[nodiscard]] std::optional<Pocket> any_pocket();
    [[nodiscard]] Pocket pocket_of(Thing &thing);
    void store(const Pocket &pocket, std::uint64_t coins);
    void move_thing();
    void split_or_merge();
    void trespass();

    const int number_;
    Ledger &ledger_;
    const double &clock_s_;
    std::mt19937_64 random_;
    const bool polls_;
    ows_world *world_ = nullptr;
    ows_error error_{};
    ows_observer observer_ = 0;
    Point position_{};
    Things things_;
    std::set<std::uint64_t> given_away_; // Perhaps: it has not heard yet.
    Chunks chests_;
    std::set<std::string> leases_; // The names of purses, and the texts of zones.
    std::set<int> followed_purses_;
    bool is_fenced_ = false, knows_it_is_lost_ = false;
};

} // namespace ows::test
