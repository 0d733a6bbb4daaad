#pragma once

#include "content.hpp"

#include <SDL.h>
#include <owstream/owstream.h>

namespace sandbox {

// A texture for each sprite whose asset is resident. The library counts who needs it, so this does not.
class Sprites {
public:
    struct Texture {
        SDL_Texture *pixels = nullptr;
        Sheet sheet{};
    };

    explicit Sprites(SDL_Renderer *renderer) : renderer_(renderer) {}

    void load(ows_world *world, const ows_event &event);
    void evict(const ows_event &event);

    [[nodiscard]] const Texture &operator[](Sprite sprite) const { return textures_[static_cast<size_t>(sprite)]; }
    // The textures made and not yet destroyed.
    [[nodiscard]] int count() const { return count_; }

private:
    Texture &named(std::string_view name);

    SDL_Renderer *renderer_;
    std::array<Texture, sprite_names.size()> textures_{};
    int count_ = 0;
};

} // namespace sandbox
