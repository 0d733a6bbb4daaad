#pragma once

#include "save/faulty_disk.hpp"
#include "sim/client.hpp"
#include "sim/devices.hpp"
#include "sim/slow_machine.hpp"
#include "sim/swaps.hpp"
#include "sim/uploads.hpp"
#include "sim/watchers.hpp"

#include <owstream/inspect.h>
#include <owstream/regions.h>
#include <owstream/saves.h>

#include <list>

namespace ows::test::sim {

// Time-outs are on the real clock, so each is either 0 or this, which is never reached.
constexpr double patience_s = 20;

// A host that plays at random through the C API, on one thread and a simulated clock, and checks all that it sees.
class Game {
public:
    // The save and the snapshots go in `folder`, which it empties.
    Game(const Plan &plan, Random &random, std::string folder);
    Game(const Game &) = delete;
    Game &operator=(const Game &) = delete;
    ~Game() = default;

    // ---- game.cpp
    // Opens the world if it is closed, and otherwise does one random thing.
    void step();
    void frame(double step_s);
    // Stops the faults, waits for rest, and checks the world. The faults then go on.
    void settle();
    // Ends the run: the world must become ready, close, and open again as it was left.
    void finish();

    [[nodiscard]] ows_stats stats() const;

    // Observers, retained bytes, acquired and requested assets, portals and locks.
    [[nodiscard]] std::size_t open_handles() const;

private:
    struct Move {
        void (Game::*make)();
        double weight;
        bool in_callbacks;
        bool in_soak;
    };
    struct Retained {
        std::uint64_t handle;
        Id id;
        Ledger::Resident chunk;
    };
    // Edits that are accepted or refused whole.
    struct Batch {
        std::map<Id, MaybeContent> chunks;
        Things put;
        std::vector<Name> destroyed;
        bool only_moves = false;
    };
    enum class EditKind : std::uint8_t { moves, edits, destroys };
    struct ThingWrite {
        std::uint32_t kind;
        Thing thing;
    };
    struct Lock {
        ows_scope *scope = nullptr;
        Id region;
        std::uint64_t reads = 0, writes = 0;
        std::optional<Batch> batch{};
    };
    struct Ticket {
        History *history;
        std::uint64_t number;
    };
    struct Match {
        std::shared_ptr<const State> state;
        std::ptrdiff_t frames_back;
    };
    // A mount or a restore that is under way.
    struct LiveChange {
        std::uint32_t kind;
        std::uint64_t ticket;
        std::size_t slot = 0;
        bool has_begun = false;                 // The model has it.
        bool has_had_room = true;               // Nothing has been short, or has failed.
        std::map<Id, MaybeContent> differing{}; // The resident chunks that it changes.
    };
    using SavedCells = std::map<Id, ows_saved_cell>;
    using CellStates = std::map<Id, std::uint32_t>;
    // What a loss of power has left.
    struct Wreck {
        FaultyDisk::Files files;
        States possible;
    };

    static const std::vector<Move> &all_moves();
    void make_move(bool in_callback);
    void any_frame();
    void update(double step_s);
    void run_jobs();
    void poll();
    void poll_all();
    void follow_changes();
    void hear(const ows_event &event);
    void react(const ows_event &event);
    void set_calm(bool calm);
    void come_to_rest();
    void ok(ows_status status) const;

    // ---- sessions.cpp
    ows_world_desc describe_world();
    void plug_in_watchers(ows_world_desc &desc);
    void open();
    void use_faulty_disk();
    void recover(const States &possible);
    void forget_lost_ids();
    void close();
    ows_status try_close(double timeout_s);
    void abandon();
    void end_session(bool closed);
    void lose_power();
    void note_wreck();
    void crash();
    [[nodiscard]] std::string save_path() const;
    [[nodiscard]] std::string path_of(std::size_t slot) const;

    // ---- saving.cpp
    void break_disk();
    void mend_disk();
    void end_frame();
    void flush();
    void snapshot();
    void snapshot(double timeout_s);
    void snapshot_beside_commits();
    void confirm(std::uint64_t ticket, const Ticket &promise);
    void await(ows_status status, std::uint64_t ticket, History &history);
    void hear_saved(const ows_event &event);
    void check_save_failure(ows_status status, const char *text) const;

    // ---- live.cpp
    void mount();
    void restore();
    void start_live_change(std::uint32_t kind, ows_status status, std::uint64_t ticket);
    [[nodiscard]] bool suits_a_mount(void (Game::*make)()) const;
    void follow_live_change();
    void take_snapshot_state(const std::shared_ptr<const State> &state);
    void hear_live_change(const ows_event &event);

    // ---- upkeep.cpp
    std::optional<SavedCells> saved_cells(const Id &min, const Id &max);
    void check_saved_chunk(const Id &id, const ows_saved_cell &cell) const;
    void list_saved();
    void fill();
    void compact();

    // ---- onlookers.cpp
    ows_world *open_to_look(const std::string &path);
    std::optional<Reading> look_through(ows_world *world);
    void close_to_look(ows_world *world);
    void look_at_save();
    void check_onlooker();
    void dismiss_onlooker();
    void look_at_snapshot();

    // ---- observers.cpp
    Point any_place();
    Observer *any_observer();
    void describe(Observer &observer);
    void add_observer();
    void change_observer();
    void remove_observer();
    void teleport();
    void steer();
    void advise();
    void walk(double step_s);
    void wait();
    void add_portal();

    // ---- memory.cpp
    void retain();
    void acquire();
    void request();
    void release();
    void declare_cost(const Id &id);
    [[nodiscard]] std::uint64_t cost_of(const Id &id) const;
    void change_budget();
    void change_pool();
    void set_budget(std::uint64_t bytes);
    void invalidate();
    void check_budget();
    [[nodiscard]] std::uint64_t sure_room_bytes() const;
    [[nodiscard]] bool may_not_fit(std::uint64_t bytes) const;
    [[nodiscard]] std::uint64_t pinned_bytes() const;
    [[nodiscard]] std::uint64_t evictable_bytes() const;
    [[nodiscard]] std::uint64_t most_bytes_for(const Ids &required) const;

    // ---- edits.cpp
    Id near(int layer);
    int any_layer() { return plan_.any_layer(random_); }
    Content any_content(bool small = false);
    [[nodiscard]] bool may_edit(const Id &id) const;
    bool accepted(ows_status status, std::uint64_t bytes, bool locked) const;
    void apply(const Batch &batch);
    void stamp();
    void write();
    void write_record();
    void switch_layers();
    void mark();
    void write_marked(const ows_key *keys, std::uint32_t count);
    void edit_tiles();

    // ---- entities.cpp
    Thing altered(Thing thing);
    Thing new_thing();
    [[nodiscard]] bool may_edit(const Thing &thing) const;
    [[nodiscard]] bool may_spawn() const;
    void note_put(const Thing &thing, bool only_moves);
    void spawn();
    void change_things();
    void change_things(const std::vector<Name> &names, bool must_be_known);
    void change_things(const std::vector<Name> &names, bool must_be_known, EditKind kind);
    void wander();

    // ---- by_id.cpp
    [[nodiscard]] std::optional<std::uint64_t> known_id(Name name) const;
    Name any_name();
    [[nodiscard]] bool is_guarded(Name name, ows_status status) const;
    void note_revert(Name name);
    void hear_patched(std::uint64_t id) const;
    void write_by_id();
    void write_by_id(const std::vector<ThingWrite> &writes);
    void put_data();
    void put_ahead_of(std::uint64_t last_id);
    void revert_cell();
    void locate();

    // ---- scopes.cpp
    [[nodiscard]] Id region_of(const Id &id) const;
    [[nodiscard]] bool is_locked(const Id &id) const;
    std::uint64_t any_mask();
    void lock();
    void unlock();
    void discard_locks();
    void run_kernel();
    void work(ows_scope *scope, const Id &region, std::uint64_t reads, std::uint64_t writes, Batch &batch);
    void work_on_ground(ows_scope *scope, const Id &id, bool writes, Batch &batch);
    void work_on_things(ows_scope *scope, const Id &cell, bool writes, Batch &batch);
    void work_on_tiles(ows_scope *scope, const Id &cell, bool writes, Batch &batch);

    // ---- checks.cpp
    void check_step();
    void check_active();
    bool check_tiles(const Id &cell);
    void check_rest();
    [[nodiscard]] bool has_room_for_all() const;
    void check_room_is_made();

    // ---- windows.cpp
    void check_appeared(const Thing &thing, bool has_settled) const;
    void check_delivered(const Id &id, bool has_settled) const;
    void check_reaching_things(const Observer &observer, double radius, bool has_settled) const;
    std::uint32_t check_readiness(const Observer &observer);
    [[nodiscard]] std::string explain() const;
    [[nodiscard]] ows_chunk_info info_of(const Id &id) const;
    [[nodiscard]] ows_observer_info info_of(const Observer &observer) const;
    [[nodiscard]] Ids most_required() const;
    [[nodiscard]] bool is_pending() const;
    void check_observers();
    void check_priorities(const Observer &observer) const;
    [[nodiscard]] Ids check_window(const Observer &observer, int layer) const;
    [[nodiscard]] bool may_be_early(const Id &id) const;
    void check_windows();

    // ---- inspection.cpp
    void record();
    void check_recordings(bool closed);
    [[nodiscard]] std::uint64_t count_loads() const;
    void check_inspection();
    ows_layer_stats check_layer_stats(int layer);
    CellStates list_cells(std::uint32_t flags, ows_observer observer, int last_layer);
    void check_cell_list();
    void check_listed_windows(const Observer &observer, const CellStates &wanted);
    void check_observer_entry(const Observer &observer, const ows_observer_entry &entry);

    // ---- serving.cpp
    [[nodiscard]] const Observer &player_of(const Client &client) const;
    void subscribe();
    void serve();
    void check_clients();
    void check_sent_window(const Client &client);
    void check_sent_chunks(const Client &client);
    void check_sent_things(const Client &client);

    // ---- reads.cpp
    void check_queries();
    [[nodiscard]] bool is_failed_read(ows_status status, std::uint64_t failures_before) const;
    ows_status read_into(ows_world *world, Reading &reading, const Id &id);
    void read_records(ows_world *world, Reading &reading);
    void audit();
    void peek();
    void check_peek(const Id &id, bool must_be_loaded);
    Match identify(const States &possible, const Reading &reading, const char *what) const;

    const Plan &plan_;
    Random &random_;
    std::string folder_;
    std::vector<Move> moves_;
    Model model_{plan_};
    Devices devices_{plan_, model_, random_};
    Ledger ledger_{plan_, model_};
    Pools pools_{plan_, model_, ledger_, random_};
    Uploads uploads_{plan_, ledger_, pools_, random_};
    Switches switches_{plan_, model_, ledger_, random_};
    Swaps swaps_{plan_, model_, ledger_, switches_};
    double time_s_ = 0;
    std::optional<SlowMachine> slow_machine_;
    std::uint64_t spawned_count_ = 0;
    bool calm_ = false;

    // The disk.
    std::optional<FaultyDisk> disk_;
    History save_;
    std::array<History, 2> slots_;
    std::optional<std::uint64_t> power_fails_at_; // An operation of the disk.
    std::optional<Wreck> wreck_;

    // A second world that has the save open read-only. It may outlast the session.
    ows_world *onlooker_ = nullptr;
    std::shared_ptr<const State> onlooker_state_;
    std::uint64_t onlooker_commits_ = 0; // The session's, when it came.

    // The session.
    ows_world *world_ = nullptr;
    ows_error error_{};
    Watchers watchers_;
    struct Recording {
        std::string path;
        std::uint64_t loads = 0;    // Before it began; or once it has ended, in its time.
        std::uint64_t failures = 0; // Of the devices, before it began.
    };
    std::array<std::optional<Recording>, 2> recordings_; // The second is the trace.
    std::vector<Recording> ended_recordings_;
    bool polls_ = false;
    bool closing_ = false;
    bool has_begun_to_close_ = false;
    bool close_timed_out_ = false;
    bool disk_has_failed_ = false;
    bool marks_were_refused_ = false;
    ows_status commits_ = OWS_OK; // As the last event about them had it.
    double callback_s_ = 0;
    double hysteresis_cells_ = 0;
    double position_interval_s_ = 0;
    std::uint64_t events_ = 0;
    std::uint64_t budget_bytes_ = 0, headroom_bytes_ = 0;
    std::uint64_t most_used_bytes_ = 0, most_peak_bytes_ = 0; // That the next check may find.
    std::vector<Observer> observers_;
    std::list<Client> clients_;
    std::vector<Retained> retained_;
    std::vector<std::uint64_t> portals_;
    std::vector<Lock> locks_;
    std::map<std::uint64_t, Ticket> tickets_;
    std::vector<Name> just_spawned_;
    std::optional<LiveChange> live_;
};

} // namespace ows::test::sim
