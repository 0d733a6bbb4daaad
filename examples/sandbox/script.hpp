#pragma once

#include "view.hpp"

#include <bitset>
#include <fstream>

namespace sandbox {

// The keys that are down, by SDL's scancodes.
using Keys = std::bitset<SDL_NUM_SCANCODES>;

// Plays the game from a file, in place of the keyboard. Each line is one of:
//
//     hold FRAMES [KEY...]    Holds keys, by SDL's names with _ for a space: hold 60 Right Left_Shift
//     report                  Prints the state of the game as a line of JSON.
//     screenshot FILE         Writes a BMP.
class Script {
public:
    Script(const std::string &path, SDL_Renderer *renderer, const Game &game, const Sprites &sprites, View &view);

    // Sets the keys for the next frame, or returns false at the end.
    bool next(Keys &keys);

private:
    void run(const std::string &line);
    void report() const;
    void screenshot(const std::string &path) const;

    std::ifstream file_;
    SDL_Renderer *renderer_;
    const Game &game_;
    const Sprites &sprites_;
    View &view_;
    Keys held_;
    int frames_left_ = 0;
};

} // namespace sandbox
