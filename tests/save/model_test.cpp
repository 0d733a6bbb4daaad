// Random writes, moves, flushes, snapshots, crashes and reopenings, against a map.

#include "save/faulty_disk.hpp"
#include "save/game.hpp"

using namespace ows::test;

namespace {

class ChunkModel {
public:
    explicit ChunkModel(unsigned seed) : random_(seed), seed_(seed) { open(""); }
    ChunkModel(const ChunkModel &) = delete;
    ChunkModel &operator=(const ChunkModel &) = delete;
    ~ChunkModel() { disk_.full.reset(); }

    void step() {
        const unsigned choice = roll(100);
        if (choice < 35) {
            write_batch();
        } else if (choice < 50) {
            position_ = {roll(70) * 1.0, roll(70) * 1.0, 0};
            game_->move(player_, position_);
        } else if (choice < 70) {
            update();
        } else if (choice < 85) {
            game_->run_jobs(1 + roll(3));
        } else if (choice < 88) {
            if (game_->try_flush() == OWS_OK) frames_ = {now_};
        } else if (choice < 90) {
            game_->snapshot(slot_);
            in_slot_ = now_;
            frames_.push_back(now_);
        } else if (choice < 92) {
            disk_.full = disk_.full ? std::nullopt : std::optional<std::string>("game.save");
        } else if (choice < 93) {
            game_->invalidate({0, 0}, {static_cast<int>(roll(7)), 7});
        } else if (choice < 97) {
            check_settled();
        } else {
            reopen();
        }
    }

private:
    unsigned roll(unsigned below) { return static_cast<unsigned>(random_() % below); }

    void open(const std::string &snapshot) {
        game_ = std::make_unique<Game>();
        game_->polls = seed_ % 3 == 0;
        if (seed_ % 2 == 0) game_->use_prepare();
        game_->desc.budget_bytes = budget_bytes;
        game_->desc.commit_interval_s = 0.05;
        if (seed_ % 5 < 2) game_->desc.hysteresis_s = 0.1;
        game_->start(stage_.pack, stage_.save, snapshot);
        game_->on_game_event = [this](const ows_event &event) { on_event(event); };
        player_ = game_->add(position_, 12);
    }

    void on_event(const ows_event &event) {
        const Id id = Id::of(event.key);
        // A polled event may be older than what the host wrote for the one before it.
        if ((event.kind == OWS_EVENT_LOAD || event.kind == OWS_EVENT_CHANGE) &&
            (!game_->polls || now_ == frames_.back())) {
            CHECK_MESSAGE((now_.contains(id) && game_->shown.at(id).bytes == now_.at(id)), id);
        }
        if (event.kind == OWS_EVENT_EVICT && roll(8) == 0) write_batch();
    }

    void write_batch() {
        std::vector<Write> batch(1 + roll(3));
        Chunks after = now_;
        for (Write &write : batch) {
            write.id = {static_cast<int>(roll(7)), static_cast<int>(roll(7))};
            write.kind = roll(3) == 0 ? 1 + roll(2) : 0;
            after.erase(write.id);
            if (write.kind == OWS_WRITE_CHUNK)
                after[write.id] = write.bytes = bytes_for(write.id, roll(600), ++version_);
            if (write.kind == OWS_WRITE_REVERT_CHUNK && stage_.ground.contains(write.id)) {
                after[write.id] = stage_.ground.at(write.id);
            }
        }
        const ows_status status = game_->try_write(batch);
        CHECK((status == OWS_OK || status == OWS_ERROR_BUDGET));
        if (status == OWS_OK) now_ = after;
    }

    void update(double step_s = 1.0 / 60) {
        frames_.push_back(now_);
        game_->update(step_s);
    }

    void check_settled() {
        disk_.full.reset();
        for (int frames = 0; frames < 12; ++frames) {
            update(100);
            game_->run_jobs();
        }
        Chunks expected;
        for (const Id &id : brute_window(position_, 12, {10, 10, 0}, true)) {
            if (now_.contains(id)) expected[id] = now_[id];
        }
        REQUIRE(game_->delivered() == expected);
        REQUIRE(game_->read_all() == now_);
        CHECK(game_->stats().unsaved_bytes == 0);
        CHECK(game_->stats().peak_bytes <= budget_bytes);
    }

    void reopen() {
        disk_.full.reset();
        const bool crashes = roll(2) == 0;
        const bool loads_slot = in_slot_ && roll(3) == 0;
        if (crashes) game_->abandon();
        if (!crashes) game_->close();
        if (!crashes || loads_slot) frames_ = {loads_slot ? *in_slot_ : now_};
        open(loads_slot ? slot_ : "");
        now_ = game_->read_all();
        REQUIRE(std::ranges::count(frames_, now_) > 0);
        frames_ = {now_};
    }

    static constexpr std::uint64_t budget_bytes = 16000;

    const Stage stage_{5};
    const std::string slot_ = stage_.dir.path("slot");
    FaultyDisk disk_;
    std::mt19937 random_;
    unsigned seed_;
    int version_ = 0;
    Chunks now_ = stage_.ground;
    std::vector<Chunks> frames_{now_}; // The ends of the frames that a crash may restore.
    std::optional<Chunks> in_slot_;
    Point position_{25, 25, 0};
    ows_observer player_ = 0;
    std::unique_ptr<Game> game_;
};

} // namespace

TEST_CASE("random edits, moves, crashes and reopenings agree with a map of chunks") {
    for (unsigned seed = 1; seed <= rounds_of(40); ++seed) {
        ChunkModel model(seed);
        for (int step = 0; step < 400; ++step) {
            CAPTURE(seed);
            CAPTURE(step);
            model.step();
        }
    }
}
