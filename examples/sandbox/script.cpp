#include "script.hpp"

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <utility>

namespace sandbox {

Script::Script(const std::string &path, SDL_Renderer *renderer, const Game &game, const Sprites &sprites, View &view)
    : file_(path), renderer_(renderer), game_(game), sprites_(sprites), view_(view) {
    if (!file_) throw std::runtime_error("The script " + path + " cannot be read.");
}

bool Script::next(Keys &keys) {
    for (std::string line; frames_left_ <= 0;) {
        if (!std::getline(file_, line)) return false;
        run(line);
    }
    --frames_left_;
    keys = held_;
    return true;
}

void Script::run(const std::string &line) {
    std::string text = line.substr(line.starts_with("\xef\xbb\xbf") ? 3 : 0); // As Windows may save it.
    text.erase(text.find_last_not_of(" \t\r") + 1);
    std::istringstream words(text);
    std::string command, word;
    if (!(words >> command)) return;
    if (command == "report") {
        report();
    } else if (command == "screenshot" && std::getline(words >> std::ws, word)) {
        screenshot(word);
    } else if (command == "hold" && words >> frames_left_) {
        for (held_.reset(); words >> word;) {
            std::ranges::replace(word, '_', ' ');
            const SDL_Scancode key = SDL_GetScancodeFromName(word.c_str());
            if (key == SDL_SCANCODE_UNKNOWN) throw std::runtime_error("The script has an unknown key: " + line);
            held_.set(key);
        }
    } else {
        throw std::runtime_error("The script has a line that is not hold, report or screenshot: " + line);
    }
}

void Script::report() const {
    const auto pair = [](double x, double y) { return '[' + std::to_string(x) + ',' + std::to_string(y) + ']'; };
    const auto place = [&](b2Vec2 local) { return pair(game_.to_world(local)[0], game_.to_world(local)[1]); };
    const auto field = [](const std::string &name) -> std::ostream & { return std::cout << std::quoted(name) << ':'; };
    ows_stats stats = {.struct_size = sizeof stats};
    ows_world_get_stats(game_.world(), &stats, nullptr);

    std::cout << '{';
    field("hero") << place(game_.hero_body().GetPosition()) << ',';
    field("space") << game_.hero().space << ',';
    field("origin") << place({0, 0}) << ',';
    field("origin_shifts") << game_.origin_shifts() << ',';
    field("late_frames") << game_.late_frames() << ',';
    field("cells") << game_.cells().size() << ',';
    field("evictions") << stats.evictions << ',';
    field("drawn") << view_.drawn() << ',';
    field("textures") << sprites_.count() << ',';
    field("texture_bytes") << stats.host_bytes << ',';

    const char *comma = "";
    field("sprites") << '{';
    for (size_t index = 1; index < sprite_names.size(); ++index) {
        const auto &[pixels, sheet] = sprites_[static_cast<Sprite>(index)];
        if (pixels == nullptr) continue;
        std::cout << std::exchange(comma, ",");
        field(sprite_names[index]) << 4 * sheet.width * sheet.frames * sheet.height * sheet.rows;
    }
    std::cout << "},";

    comma = "";
    field("crates") << '{';
    for (const auto &[id, crate] : game_.crates()) {
        ows_entity entity;
        if (crate.body == nullptr || ows_entity_find(game_.world(), id, &entity, nullptr) != OWS_OK) continue;
        std::cout << std::exchange(comma, ",");
        field(std::to_string(id)) << '{';
        field("body") << place(crate.body->GetPosition()) << ',';
        field("cell") << pair(entity.cell.x, entity.cell.y) << '}';
    }
    std::cout << "}}\n";
}

void Script::screenshot(const std::string &path) const {
    view_.draw();
    int width = 0, height = 0;
    SDL_GetRendererOutputSize(renderer_, &width, &height);
    const std::unique_ptr<SDL_Surface, decltype(&SDL_FreeSurface)> picture(
        SDL_CreateRGBSurfaceWithFormat(0, width, height, 24, SDL_PIXELFORMAT_BGR24), SDL_FreeSurface);
    if (!picture ||
        SDL_RenderReadPixels(renderer_, nullptr, SDL_PIXELFORMAT_BGR24, picture->pixels, picture->pitch) != 0 ||
        SDL_SaveBMP(picture.get(), path.c_str()) != 0)
        throw std::runtime_error(SDL_GetError());
}

} // namespace sandbox
