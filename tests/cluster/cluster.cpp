#include "cluster/cluster.hpp"

namespace ows::test {
namespace {

// While one exists, the test's own use of the library meets no fault.
class WithoutFaults {
public:
    WithoutFaults() : faults_(std::exchange(network_faults(), {})) {}
    WithoutFaults(const WithoutFaults &) = delete;
    WithoutFaults &operator=(const WithoutFaults &) = delete;
    ~WithoutFaults() { network_faults() = faults_; }

private:
    NetworkFaults faults_;
};

} // namespace

Cluster::Cluster(std::uint64_t seed) : random_(seed) {
    Packer packer(pack_, OWS_NONE);
    packer.layer("ground", {10, 10, 0}).layer("things", {10, 10, 0}, "owstream.entities");
    std::vector<Thing> things;
    for (const Id &cell : square(0, land_cells - 1)) {
        packer.chunk(cell, chest_bytes({100}));
        const bool is_weed = roll(4) == 0;
        things.push_back({things.size() + 1,
                          {(10.0 * cell.x) + 5, (10.0 * cell.y) + 5, 0},
                          Holding{is_weed ? 0U : 50U}.bytes(),
                          is_weed ? "weed" : "pouch"});
        all_coins_ += 100 + Holding::of(things.back().bytes).coins;
    }
    pack_things(packer, things);
    packer.finish();
    for (std::unique_ptr<Server> &server : servers_) restart(server);
}

Cluster::~Cluster() {
    network_faults() = {};
    servers_ = {};
}

// As its peers would, once its lease had run out.
void Cluster::fence(Server &server) {
    sql_.run("DELETE FROM owstream_servers WHERE name = 'server " + std::to_string(server.number()) + "'");
    server.note_fenced();
}

void Cluster::restart(std::unique_ptr<Server> &server) {
    const WithoutFaults calm;
    if (server != nullptr) fence(*server);
    server.reset();
    server = std::make_unique<Server>(pack_, save_, started_++, random_(), ledger_, clock_s_);
}

void Cluster::cause_fault(std::unique_ptr<Server> &server) {
    NetworkFaults &faults = network_faults();
    const unsigned choice = roll(20);
    if (choice < 7) {
        faults.loses_next_answer = true;
    } else if (choice < 13) {
        faults.statements_until_cut = static_cast<int>(roll(30));
    } else if (choice < 16) {
        faults.is_down = true;
    } else if (choice < 18) {
        fence(*server);
    } else {
        if (choice == 18) server->close();
        restart(server);
    }
}

void Cluster::step() {
    std::unique_ptr<Server> &server = servers_[roll(servers_.size())];
    CAPTURE(server->number());
    clock_s_ += 0.005;
    if (roll(25) == 0) network_faults().is_down = false;
    const unsigned choice = roll(1000);
    if (server->knows_it_is_lost()) {
        restart(server);
    } else if (choice < 330) {
        server->play();
    } else if (choice < 650) {
        server->update();
        check_one_holder();
    } else if (choice < 940) {
        server->run_jobs(roll(3));
    } else if (choice < 955) {
        server->wander();
    } else if (choice < 975) {
        server->change_wish();
    } else if (choice < 985) {
        server->flush();
    } else if (choice < 998) {
        cause_fault(server);
    } else {
        check_save();
    }
}

// ---- Checks.

void Cluster::check_one_holder() const {
    std::set<std::string> held;
    for (const std::unique_ptr<Server> &server : servers_) {
        if (server->is_fenced()) continue;
        for (const std::string &lease : server->leases()) REQUIRE_MESSAGE(held.insert(lease).second, lease);
        for (const std::uint64_t id : server->own_things()) REQUIRE_MESSAGE(held.insert(entity_name(id)).second, id);
    }
}

Cluster::Saved Cluster::check_save() {
    const WithoutFaults calm;
    Game game;
    game.desc.save_flags = OWS_SAVE_READ_ONLY;
    game.start(pack_, save_);
    Saved saved{game.all_things(), game.read_all()};
    std::uint64_t coins = 0;
    const auto count = [&](const std::string &name, const Holding &holding) {
        ledger_.check_saved(name, holding.version);
        coins += holding.coins;
    };
    for (const auto &[id, thing] : saved.things) count(entity_name(id), Holding::of(thing.bytes));
    for (const auto &[cell, bytes] : saved.chests) count(chest_name(cell), in_chest(bytes));
    for (int purse = 0; purse < purse_count; ++purse) {
        const std::optional<std::string> bytes = game.record(purse_name(purse));
        count(purse_name(purse), saved.purses[purse] = bytes ? Holding::of(*bytes) : Holding{});
    }
    REQUIRE(coins == all_coins_);
    return saved;
}

void Cluster::check_view(const Server &server, const Saved &saved) {
    CAPTURE(server.number());
    const Ids cells = server.window(things_layer);
    for (const auto &[id, thing] : saved.things) {
        if (cells.contains(thing.cell)) REQUIRE_MESSAGE(server.things().contains(id), thing);
    }
    for (auto [id, thing] : server.things()) {
        REQUIRE_MESSAGE(saved.things.contains(id), thing);
        const bool is_foreign = (std::exchange(thing.flags, 0) & OWS_ENTITY_FOREIGN) != 0;
        REQUIRE(thing == saved.things.at(id));
        REQUIRE_MESSAGE(is_foreign != server.leases().contains(zone_of(thing.cell).text()), thing);
    }
    for (const Id &cell : server.window(0)) {
        if (saved.chests.contains(cell)) REQUIRE_MESSAGE(server.chests().contains(cell), cell);
    }
    for (const auto &[cell, bytes] : server.chests()) REQUIRE_MESSAGE((bytes == saved.chests.at(cell)), cell);
    for (int purse = 0; purse < purse_count; ++purse) {
        if (const std::optional<Holding> seen = server.followed_purse(purse))
            REQUIRE(seen->version == saved.purses[purse].version);
    }
}

void Cluster::settle() {
    NetworkFaults &faults = network_faults();
    faults = {.lost_answers = faults.lost_answers, .cuts = faults.cuts};
    for (std::unique_ptr<Server> &server : servers_) {
        if (server->is_fenced()) restart(server);
        // The first may end with a commit that had failed already.
        REQUIRE_MESSAGE((server->flush() || server->flush()), server->last_message());
    }
    // The first step outlasts every wait before a retry.
    for (int round = 0; round < 30; ++round) {
        clock_s_ += round == 0 ? 11 : 0.11;
        for (const std::unique_ptr<Server> &server : servers_) {
            server->update();
            server->run_jobs(0);
        }
    }
    check_one_holder();
    const Saved saved = check_save();
    for (const std::unique_ptr<Server> &server : servers_) check_view(*server, saved);
}

} // namespace ows::test
