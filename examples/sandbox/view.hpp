#pragma once

#include "game.hpp"

#include <vector>

namespace sandbox {

// Draws the game round the hero. Like the physics, it works in floats relative to the floating origin.
class View {
public:
    View(SDL_Renderer *renderer, const Game &game, const Sprites &sprites)
        : renderer_(renderer), game_(game), sprites_(sprites) {}

    // Zooms in for 1 and out for -1, by one frame's worth.
    void zoom(int direction);
    void draw();

    // How many pictures the last frame showed.
    [[nodiscard]] int drawn() const { return drawn_; }

private:
    // Something that stands on the ground, and hides what is behind it.
    struct Figure {
        Sprite sprite;
        b2Vec2 foot;
        uint32_t frame, row;
    };

    void draw_ground(const Game::Cell &cell, Sprite ground);
    void draw_figures();
    void draw_window();
    void draw_status();
    void draw_sprite(Sprite sprite, b2Vec2 corner, uint32_t frame, uint32_t row);
    void set_colour(uint32_t rgba);
    [[nodiscard]] SDL_Rect on_screen(b2Vec2 corner, b2Vec2 size) const;

    SDL_Renderer *renderer_;
    const Game &game_;
    const Sprites &sprites_;
    std::vector<Figure> figures_;
    SDL_Rect screen_{};
    float scale_ = 3 * pixels_per_metre;
    uint32_t beat_ = 0; // Counts the frames of animations.
    int drawn_ = 0;
};

} // namespace sandbox
