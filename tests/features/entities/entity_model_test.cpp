// Random spawns, edits, moves, destructions, crashes and reopenings, against a map.

#include "save/faulty_disk.hpp"
#include "save/game.hpp"

using namespace ows::test;

namespace {

class EntityModel {
public:
    explicit EntityModel(unsigned seed) : random_(seed), seed_(seed) {
        std::vector<Thing> authored;
        for (std::uint64_t id = 1; id <= 30; ++id) authored.push_back(now_[id] = random_thing(id));
        stage_.emplace(cells, authored,
                       [](Packer &packer) { packer.asset("a", "1").asset("b", "2", {"a"}).asset("c", "3"); });
        frames_ = {now_};
        open();
    }
    EntityModel(const EntityModel &) = delete;
    EntityModel &operator=(const EntityModel &) = delete;
    ~EntityModel() { disk_.full.reset(); }

    void step() {
        const unsigned choice = roll(100);
        if (choice < 8) {
            spawn();
        } else if (choice < 40) {
            const Things active = game_->active_things();
            if (!active.empty()) change(std::next(active.begin(), roll(static_cast<unsigned>(active.size())))->first);
        } else if (choice < 50) {
            position_ = random_position();
            game_->move(player_, position_);
        } else if (choice < 72) {
            update();
        } else if (choice < 88) {
            game_->run_jobs(1 + roll(4));
        } else if (choice < 90) {
            if (game_->try_flush() == OWS_OK) frames_ = {now_};
        } else if (choice < 92) {
            disk_.full = disk_.full ? std::nullopt : std::optional<std::string>("game.save");
        } else if (choice < 93) {
            game_->invalidate({0, 0}, {static_cast<int>(roll(cells)), cells, 0, things_layer});
        } else if (choice < 95) {
            REQUIRE(game_->all_things() == now_);
        } else if (choice < 98) {
            check_settled();
        } else {
            reopen();
        }
    }

private:
    static constexpr int cells = 5;

    [[nodiscard]] bool is_tight() const { return seed_ % 4 < 2; }
    [[nodiscard]] bool accepted(ows_status status) const {
        if (!is_tight() || status != OWS_ERROR_BUDGET) game_->ok(status);
        return status == OWS_OK;
    }
    unsigned roll(unsigned below) { return static_cast<unsigned>(random_() % below); }
    Point random_position() { return {roll(cells * 40) / 4.0, roll(cells * 40) / 4.0, roll(9) * 1.0}; }

    Thing random_thing(std::uint64_t id) {
        Thing thing{id, random_position(), bytes_for({}, roll(40), static_cast<int>(roll(999))),
                    roll(2) == 0 ? "" : "t"};
        if (roll(2) == 0) thing.assets.emplace_back(1, static_cast<char>('a' + roll(3)));
        thing.cell = cell_at(thing.position);
        return thing;
    }

    void open() {
        game_ = std::make_unique<Game>();
        game_->polls = seed_ % 3 == 0;
        game_->desc.commit_interval_s = 0.05;
        game_->desc.frame_budget_s = 0.002;
        if (seed_ % 5 < 2) game_->desc.hysteresis_s = 0.1;
        if (is_tight()) game_->desc.budget_bytes = 600 + (seed_ % 7 * 400);
        game_->start(stage_->pack, stage_->save);
        game_->on_game_event = [this](const ows_event &event) { on_event(event); };
        player_ = game_->add(position_, 9);
    }

    void on_event(const ows_event &event) {
        // Events that take time are left over for later frames.
        if (seed_ % 2 == 0) game_->time_s = game_->time_s + 0.0015;
        if (event.kind != OWS_EVENT_ENTITIES_APPEAR && event.kind != OWS_EVENT_ENTITIES_DISAPPEAR) return;
        const auto *entities = static_cast<const ows_entity *>(event.data);
        // A polled event may be older than what the host did about the one before it.
        for (std::uint64_t at = 0; at < event.count && !game_->polls; ++at) {
            const bool destroyed = (entities[at].flags & OWS_ENTITY_DESTROYED) != 0;
            CHECK(destroyed != now_.contains(entities[at].id));
            if (!destroyed) CHECK(Thing::of(entities[at]) == now_[entities[at].id]);
        }
        if (roll(4) == 0 && now_.contains(entities->id)) change(entities->id);
    }

    void spawn() {
        Thing thing = random_thing(0);
        std::vector<std::uint64_t> ids;
        if (!accepted(game_->try_spawn({thing}, ids))) return;
        thing.id = ids[0];
        CHECK(now_.emplace(thing.id, thing).second);
        if (roll(3) == 0) change(thing.id);
    }

    void change(std::uint64_t id) {
        const unsigned choice = roll(10);
        Thing &thing = now_.at(id);
        if (choice == 0) {
            game_->ok(game_->try_destroy({id}));
            now_.erase(id);
        } else if (choice < 4) {
            const Thing edited = random_thing(id);
            if (accepted(game_->try_edit({edited}))) thing = edited;
        } else {
            const bool off_map = choice == 4;
            game_->place(id, thing.position = off_map ? Point{-1.0 - roll(99), 3, 0} : random_position());
            thing.flags = off_map ? OWS_ENTITY_OFF_MAP : 0;
            if (!off_map) thing.cell = cell_at(thing.position);
        }
    }

    void update(double step_s = 1.0 / 60) {
        frames_.push_back(now_);
        game_->update(step_s);
    }

    void check_settled() {
        for (int quiet = 0, frames = 0; quiet < 6; ++frames) {
            REQUIRE(frames < 500);
            const std::size_t events = game_->seen.size();
            update(100);
            game_->run_jobs();
            quiet = game_->seen.size() == events ? quiet + 1 : 0;
        }
        CHECK(game_->stats().peak_bytes <= game_->stats().budget_bytes);
        const std::uint32_t readiness = game_->info(player_).readiness;
        if (is_tight() && (readiness == OWS_READINESS_CANNOT_FIT || (disk_.full && readiness == OWS_READINESS_PENDING)))
            return;
        const Ids window = brute_window(position_, 9, {10, 10, 0}, true, things_layer);
        Things expected;
        std::set<std::string> assets;
        for (const auto &[id, thing] : now_) {
            if (!window.contains(thing.cell)) continue;
            expected[id] = thing;
            assets.insert(thing.assets.begin(), thing.assets.end());
        }
        if (assets.contains("b")) assets.insert("a");
        const Things active = game_->active_things();
        for (const auto &[id, thing] : expected) REQUIRE_MESSAGE(active.contains(id), thing);
        REQUIRE(active == expected);
        CHECK(game_->appeared.size() == expected.size());
        CHECK(game_->assets == assets);
    }

    void reopen() {
        disk_.full.reset();
        if (roll(2) == 0) {
            game_->abandon();
        } else {
            game_->close();
            frames_ = {now_};
        }
        open();
        now_ = game_->all_things();
        REQUIRE(std::ranges::count(frames_, now_) > 0);
        frames_ = {now_};
    }

    FaultyDisk disk_;
    std::optional<Stage> stage_;
    std::mt19937 random_;
    unsigned seed_;
    Things now_;
    std::vector<Things> frames_; // The ends of the frames that a crash may restore.
    Point position_{25, 25, 0};
    ows_observer player_ = 0;
    std::unique_ptr<Game> game_;
};

} // namespace

TEST_CASE("random spawns, edits, moves, crashes and reopenings agree with a map of entities") {
    for (unsigned seed = 1; seed <= rounds_of(40); ++seed) {
        EntityModel model(seed);
        for (int step = 0; step < 500; ++step) {
            CAPTURE(seed);
            CAPTURE(step);
            model.step();
        }
    }
}
