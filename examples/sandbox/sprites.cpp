#include "sprites.hpp"

#include "check.hpp"

#include <algorithm>

namespace sandbox {

void Sprites::load(ows_world *world, const ows_event &event) {
    const auto *sheet = static_cast<const Sheet *>(event.data);
    const int width = sheet->width * sheet->frames, height = sheet->height * sheet->rows;
    Texture &texture = named(event.text);
    texture = {SDL_CreateTexture(renderer_, SDL_PIXELFORMAT_RGBA32, SDL_TEXTUREACCESS_STATIC, width, height), *sheet};
    if (texture.pixels == nullptr) throw std::runtime_error(SDL_GetError());
    SDL_UpdateTexture(texture.pixels, nullptr, sheet + 1, 4 * width);
    SDL_SetTextureBlendMode(texture.pixels, SDL_BLENDMODE_BLEND);
    ++count_;

    // The texture takes the place of the library's copy, in memory and in the budget.
    check(ows_chunk_set_cost, world, &event.key, event.size - sizeof(Sheet), uint32_t{OWS_COST_DROP_BYTES});
}

void Sprites::evict(const ows_event &event) {
    Texture &texture = named(event.text);
    SDL_DestroyTexture(texture.pixels);
    texture = {};
    --count_;
}

Sprites::Texture &Sprites::named(std::string_view name) {
    return textures_.at(std::ranges::find(sprite_names, name) - sprite_names.begin());
}

} // namespace sandbox
