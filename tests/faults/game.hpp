#pragma once

#include "faults/host.hpp"

#include <vector>

namespace ows::faults {

// A short game that uses every feature. It goes on through failures, and notes in a model each edit that is accepted.
class Game {
public:
    struct Style {
        bool polls = false;
        bool reads_files = false;
        bool threads = false;
    };

    Game(Style style, State saved) : style_(style), state_(std::move(saved)), frames_{state_} {}

    // In play.cpp.
    void play();
    // With nothing failing any more.
    void check_files(const State &old_snapshot) const;

private:
    bool open();
    bool add_layers();
    bool look_around();
    void travel();
    void update();
    void settle();
    void flush();
    void snapshot();
    void close();
    void end_frame();
    [[nodiscard]] bool is_stopped() const;

    // In edits.cpp. Each turn edits other things, so that no later edit hides one that was half made.
    void edit(int turn);
    void write_chunks(int turn);
    void edit_entities(int turn);
    void edit_under_lock(int turn);
    void run_kernel(int turn);
    void write_marked();
    // Bytes that no other edit has.
    const std::string &new_bytes(const char *what, int turn);

    Style style_;
    Host host_;
    ows_world *world_ = nullptr;
    ows_observer observer_ = 0;
    double time_s_ = 0;
    State state_;
    std::vector<State> frames_; // What the save may hold: the ends of frames since the last flush.
    std::vector<State> snapshots_;
    bool has_snapshot_ = false;
    std::map<std::int32_t, std::string> marked_; // By y.
    bool owes_no_events_ = false;                // It was abandoned without a close that could succeed.
};

} // namespace ows::faults
