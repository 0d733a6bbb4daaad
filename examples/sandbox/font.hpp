#pragma once

#include <SDL.h>

#include <string_view>

namespace sandbox {

// Draws small letters and digits in the renderer's colour, each 8 pixels wide and 10 high.
inline void draw_text(SDL_Renderer *renderer, int x, int y, std::string_view text) {
    constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz0123456789-+:";
    // One octal digit for each of a glyph's five rows.
    constexpr int glyphs[] = {025755, 065656, 034443, 065556, 074647, 074644, 034553, 055755, 072227, 011152,
                              055655, 044447, 057755, 065555, 025552, 065644, 025563, 065655, 034216, 072222,
                              055557, 055552, 055775, 055255, 055222, 071247, 025552, 026227, 061247, 061216,
                              055711, 074616, 034757, 071222, 075757, 075716, 000700, 002720, 002020};
    for (const char letter : text) {
        const size_t index = letters.find(letter);
        for (int bit = 0; bit < 15 && index != std::string_view::npos; ++bit) {
            const SDL_Rect dot = {x + bit % 3 * 2, y + bit / 3 * 2, 2, 2};
            if ((glyphs[index] >> (14 - bit) & 1) != 0) SDL_RenderFillRect(renderer, &dot);
        }
        x += 8;
    }
}

} // namespace sandbox
