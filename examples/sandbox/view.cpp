#include "view.hpp"

#include "font.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace sandbox {
namespace {

constexpr float nearest_scale = 3 * pixels_per_metre, farthest_scale = 6, overview_scale = 24;
constexpr uint32_t required_colour = 0xffe070ff, window_colour = 0xffffffff, cached_colour = 0x3c5c94ff,
                   loading_colour = 0xf08030ff, lingering_colour = 0x141a26a0;

b2Vec2 point(int x, int y) { return {static_cast<float>(x), static_cast<float>(y)}; }

// What to lay over a cell to show its state.
uint32_t tint(uint32_t state) {
    switch (state) {
    case OWS_CHUNK_LINGERING: return lingering_colour;
    case OWS_CHUNK_CACHED: return cached_colour;
    case OWS_CHUNK_QUEUED:
    case OWS_CHUNK_LOADING:
    case OWS_CHUNK_NEEDS_ASSETS: return loading_colour;
    default: return 0;
    }
}

} // namespace

void View::zoom(int direction) {
    scale_ = std::clamp(scale_ * std::pow(1.04F, static_cast<float>(direction)), farthest_scale, nearest_scale);
}

void View::draw() {
    SDL_GetRendererOutputSize(renderer_, &screen_.w, &screen_.h);
    beat_ = static_cast<uint32_t>(game_.time_s() * 4);
    drawn_ = 0;
    set_colour(0x141a26ff);
    SDL_RenderClear(renderer_);
    for (const Sprite ground : {Sprite::water, Sprite::sand, Sprite::grass, Sprite::meadow, Sprite::planks})
        for (const auto &[key, cell] : game_.cells())
            if (cell.body != nullptr) draw_ground(cell, ground);
    draw_figures();
    if (scale_ < overview_scale) draw_window();
    draw_status();
}

// A tile has the lowest ground of its corners all over, and each higher one over the corners that reach it.
void View::draw_ground(const Game::Cell &cell, Sprite ground) {
    const auto &points = cell.land->ground;
    for (int y = 0; y < cell_metres; ++y) {
        for (int x = 0; x < cell_metres; ++x) {
            uint32_t corners = 0;
            bool present = false;
            for (int corner = 0; corner < 4; ++corner) {
                const Sprite there = points[y + corner / 2][x + corner % 2];
                if (there >= ground) corners |= 1U << corner;
                present = present || there == ground;
            }
            if (present) draw_sprite(ground, cell.body->GetPosition() + point(x, y), beat_, corners);
        }
    }
}

void View::draw_figures() {
    const b2Body &hero = game_.hero_body();
    const auto stride = static_cast<uint32_t>(hero.GetLinearVelocity().Length() > 0.5F ? game_.time_s() * 10 : 0);
    figures_ = {{Sprite::hero, hero.GetPosition(), stride, game_.hero().looks_left}};
    for (const auto &[id, crate] : game_.crates())
        if (crate.body != nullptr) figures_.push_back({Sprite::crate, crate.body->GetPosition(), 0, 0});
    for (const auto &[key, cell] : game_.cells()) {
        for (int spot = 0; spot < cell_metres * cell_metres && cell.body != nullptr; ++spot) {
            const int x = spot % cell_metres, y = spot / cell_metres;
            const uint32_t variety = scatter(cell.key.x, cell.key.y, spot);
            if (const Sprite prop = cell.land->props[y][x]; prop != Sprite::none)
                figures_.push_back({prop, cell.body->GetPosition() + point(x, y), beat_ + variety % 4, variety / 4});
        }
    }

    std::ranges::sort(figures_, {}, [](const Figure &figure) { return std::pair(figure.foot.y, figure.foot.x); });
    for (const Figure &figure : figures_) {
        const Sheet &sheet = sprites_[figure.sprite].sheet;
        const b2Vec2 to_foot = 1.0F / pixels_per_metre * point(sheet.width / 2, sheet.height - 4);
        draw_sprite(figure.sprite, figure.foot - to_foot, figure.frame, figure.row);
    }
}

// Shows what the library is doing with each cell on the screen, and the observer's two radii.
void View::draw_window() {
    const Game::Hero &hero = game_.hero();
    const int reach =
        static_cast<int>(static_cast<float>(std::max(screen_.w, screen_.h)) / scale_) / cell_metres / 2 + 1;
    const auto cell_of = [](double metres) { return static_cast<int32_t>(std::floor(metres / cell_metres)); };
    ows_key key = {.space = static_cast<uint16_t>(hero.space), .layer = static_cast<uint8_t>(game_.land_layer())};
    for (key.y = cell_of(hero.position[1]) - reach; key.y <= cell_of(hero.position[1]) + reach; ++key.y) {
        for (key.x = cell_of(hero.position[0]) - reach; key.x <= cell_of(hero.position[0]) + reach; ++key.x) {
            ows_chunk_info info = {.struct_size = sizeof info};
            ows_chunk_get_info(game_.world(), &key, &info, nullptr);
            const SDL_Rect box = on_screen(game_.to_local(corner_of(key)), point(cell_metres, cell_metres));
            set_colour(tint(info.state));
            SDL_RenderFillRect(renderer_, &box);
            set_colour(0x8090b028);
            SDL_RenderDrawRect(renderer_, &box);
        }
    }
    for (const double radius : {required_radius, window_radius}) {
        set_colour(radius == required_radius ? required_colour : window_colour);
        for (double angle = 0; angle < 2 * std::numbers::pi; angle += 4 / (radius * scale_)) {
            const SDL_Rect dot = {screen_.w / 2 + static_cast<int>(radius * scale_ * std::cos(angle)),
                                  screen_.h / 2 + static_cast<int>(radius * scale_ * std::sin(angle)), 2, 2};
            SDL_RenderFillRect(renderer_, &dot);
        }
    }
}

void View::draw_status() {
    ows_stats stats = {.struct_size = sizeof stats};
    ows_world_get_stats(game_.world(), &stats, nullptr);
    const auto count = [](auto number, const char *what) { return std::to_string(number) + what; };
    set_colour(0x141a26d0);
    for (const SDL_Rect bar : {SDL_Rect{0, 0, screen_.w, 22}, SDL_Rect{0, screen_.h - 22, screen_.w, 22}})
        SDL_RenderFillRect(renderer_, &bar);
    set_colour(window_colour);
    draw_text(renderer_, 8, 6,
              count(game_.cells().size(), " cells   ") + count(game_.crates().size(), " crates   ") +
                  count(sprites_.count(), " sprites   ") + count(stats.used_bytes / 1024, " kib   ") +
                  count(stats.evictions, " evictions   ") + count(game_.late_frames(), " late frames"));
    if (scale_ >= overview_scale) {
        draw_text(renderer_, 8, screen_.h - 16, "arrows: walk   shift: run   - and +: zoom   esc: quit");
        return;
    }
    int x = 8;
    for (const auto &[colour, label] : {std::pair{required_colour, "required"},
                                        {window_colour, "window"},
                                        {loading_colour, "loading"},
                                        {0x486444ffU, "lingering"},
                                        {cached_colour, "cached"}}) {
        const SDL_Rect swatch = {x, screen_.h - 16, 10, 10};
        set_colour(colour);
        SDL_RenderFillRect(renderer_, &swatch);
        set_colour(window_colour);
        draw_text(renderer_, x + 16, swatch.y, label);
        x += 104;
    }
}

// A sprite's texture is always there: its asset comes before the first thing that needs it, and goes after the last.
void View::draw_sprite(Sprite sprite, b2Vec2 corner, uint32_t frame, uint32_t row) {
    const auto &[pixels, sheet] = sprites_[sprite];
    const SDL_Rect target = on_screen(corner, 1.0F / pixels_per_metre * point(sheet.width, sheet.height));
    if (SDL_HasIntersection(&target, &screen_) == SDL_FALSE) return;
    const SDL_Rect source = {static_cast<int>(frame % sheet.frames) * sheet.width,
                             static_cast<int>(row % sheet.rows) * sheet.height, sheet.width, sheet.height};
    SDL_RenderCopy(renderer_, pixels, &source, &target);
    ++drawn_;
}

void View::set_colour(uint32_t rgba) {
    const auto part = [&](int shift) { return static_cast<uint8_t>(rgba >> shift); };
    SDL_SetRenderDrawBlendMode(renderer_, SDL_BLENDMODE_BLEND);
    SDL_SetRenderDrawColor(renderer_, part(24), part(16), part(8), part(0));
}

// Rounds each edge by itself, so that neighbouring tiles meet at every zoom.
SDL_Rect View::on_screen(b2Vec2 corner, b2Vec2 size) const {
    const b2Vec2 camera = game_.hero_body().GetPosition();
    const auto pixel = [&](float at, float from) { return static_cast<int>(std::floor((at - from) * scale_)); };
    const int left = pixel(corner.x, camera.x), top = pixel(corner.y, camera.y);
    return {screen_.w / 2 + left, screen_.h / 2 + top, pixel(corner.x + size.x, camera.x) - left,
            pixel(corner.y + size.y, camera.y) - top};
}

} // namespace sandbox
