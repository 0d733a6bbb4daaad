// A small game on SDL2 and Box2D. game.cpp is the integration with owstream, and make_world.cpp writes the world.
#include "script.hpp"

#include <chrono>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <thread>

namespace sandbox {
namespace {

constexpr const char *usage =
    "usage: sandbox [--world FILE|URL] [--save FILE] [--side CELLS] [--script FILE] [--no-read-ahead]\n"
    "If the world is not there, it is generated first, with 16 to 4000 cells on a side (by default 1000).\n";

struct Options {
    Settings settings;
    int side = 1000;
    std::string script;
};

std::optional<Options> read_options(int argc, char **argv) {
    Options options;
    for (int index = 1; index < argc; ++index) {
        const std::string_view name = argv[index];
        const bool has_value = index + 1 < argc;
        if (name == "--no-read-ahead")
            options.settings.read_ahead = false;
        else if (name == "--world" && has_value)
            options.settings.world = argv[++index];
        else if (name == "--save" && has_value)
            options.settings.save = argv[++index];
        else if (name == "--script" && has_value)
            options.script = argv[++index];
        else if (name == "--side" && has_value)
            options.side = SDL_atoi(argv[++index]);
        else
            return std::nullopt;
    }
    if (options.side < 16 || options.side > 4000) return std::nullopt;
    return options;
}

// Returns false when the player quits.
bool read_keyboard(Keys &keys) {
    for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
        if (event.type == SDL_QUIT) return false;
        if (event.type == SDL_KEYDOWN || event.type == SDL_KEYUP)
            keys[event.key.keysym.scancode] = event.type == SDL_KEYDOWN;
    }
    return !keys[SDL_SCANCODE_ESCAPE];
}

int axis(const Keys &keys, SDL_Scancode less, SDL_Scancode more) { return int{keys[more]} - int{keys[less]}; }

b2Vec2 velocity_of(const Keys &keys) {
    b2Vec2 direction(static_cast<float>(axis(keys, SDL_SCANCODE_LEFT, SDL_SCANCODE_RIGHT)),
                     static_cast<float>(axis(keys, SDL_SCANCODE_UP, SDL_SCANCODE_DOWN)));
    direction.Normalize();
    return (keys[SDL_SCANCODE_LSHIFT] || keys[SDL_SCANCODE_RSHIFT] ? 24.0F : 6.0F) * direction;
}

void play(const Options &options, SDL_Renderer *renderer) {
    Sprites sprites(renderer);
    Game game(options.settings, sprites);
    View view(renderer, game, sprites);
    std::optional<Script> script;
    if (!options.script.empty()) script.emplace(options.script, renderer, game, sprites, view);

    using Clock = std::chrono::steady_clock;
    const auto step = std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(step_s));
    auto due = Clock::now();
    for (Keys keys; read_keyboard(keys) && (!script || script->next(keys));) {
        game.step(velocity_of(keys));
        view.zoom(axis(keys, SDL_SCANCODE_MINUS, SDL_SCANCODE_EQUALS));
        view.draw();
        SDL_RenderPresent(renderer);
        due = std::max(due + step, Clock::now());
        std::this_thread::sleep_until(due);
    }
    game.close();
}

void run(const Options &options) {
    SDL_Window *window = nullptr;
    SDL_Renderer *renderer = nullptr;
    const bool is_url = options.settings.world.find("://") != std::string::npos;
    if (!is_url && !std::filesystem::exists(options.settings.world)) {
        std::fprintf(stderr, "Generating %d cells in %s\n", options.side * options.side,
                     options.settings.world.c_str());
        make_world(options.settings.world, options.side);
    }
    if (SDL_Init(SDL_INIT_VIDEO) != 0 ||
        SDL_CreateWindowAndRenderer(864, 576, SDL_WINDOW_RESIZABLE, &window, &renderer) != 0)
        throw std::runtime_error(SDL_GetError());
    SDL_SetWindowTitle(window, "owstream sandbox");
    play(options, renderer);
    SDL_DestroyRenderer(renderer);
    SDL_DestroyWindow(window);
    SDL_Quit();
}

} // namespace
} // namespace sandbox

int main(int argc, char **argv) {
    const auto options = sandbox::read_options(argc, argv);
    if (!options) {
        std::fputs(sandbox::usage, stderr);
        return 2;
    }
    try {
        sandbox::run(*options);
        return 0;
    } catch (const std::exception &error) {
        std::fprintf(stderr, "sandbox: %s\n", error.what());
        return 1;
    }
}
