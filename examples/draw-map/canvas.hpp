// Stands in for an engine's renderer: textures, and a picture to draw sprites on.

#pragma once

#include <owstream/tiles.h>

#include <png.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <string>
#include <vector>

struct Rect {
    double x, y, width, height;

    [[nodiscard]] bool holds(double at_x, double at_y) const {
        return at_x >= x && at_y >= y && at_x < x + width && at_y < y + height;
    }
};

struct Picture {
    int width = 0, height = 0;
    std::vector<std::array<uint8_t, 4>> pixels; // RGBA.

    // It is empty if the bytes are not a PNG.
    static Picture decode(const void *bytes, size_t size) {
        png_image png{};
        png.version = PNG_IMAGE_VERSION;
        if (png_image_begin_read_from_memory(&png, bytes, size) == 0) return {};
        png.format = PNG_FORMAT_RGBA;
        Picture picture{static_cast<int>(png.width), static_cast<int>(png.height), {}};
        picture.pixels.resize(size_t{png.width} * png.height);
        return png_image_finish_read(&png, nullptr, picture.pixels.data(), 0, nullptr) != 0 ? picture : Picture{};
    }

    [[nodiscard]] size_t index(int x, int y) const { return static_cast<size_t>((int64_t{y} * width) + x); }
};

struct Sprite {
    const Picture *texture = nullptr;
    Rect source{};
    double offset_x = 0, offset_y = 0;
};

class Canvas {
public:
    // `view` is the part of the world that it shows.
    explicit Canvas(const Rect &view)
        : view_(view), picture_{static_cast<int>(view.width), static_cast<int>(view.height), {}} {
        picture_.pixels.assign(picture_.index(0, picture_.height), {0, 0, 0, 255});
    }

    void draw(const Sprite &sprite, const Rect &to, unsigned flips, double opacity) {
        if (sprite.texture == nullptr) return;
        const Picture &texture = *sprite.texture;
        const Rect whole{0, 0, static_cast<double>(texture.width), static_cast<double>(texture.height)};
        const auto column = [&](double x) { return static_cast<int>(std::clamp(x - view_.x, 0.0, view_.width)); };
        const auto row = [&](double y) { return static_cast<int>(std::clamp(y - view_.y, 0.0, view_.height)); };
        for (int y = row(to.y + 0.5); y < row(to.y + to.height + 0.5); ++y)
            for (int x = column(to.x + 0.5); x < column(to.x + to.width + 0.5); ++x) {
                // From the screen back to the texture, so the diagonal flip is undone last.
                double u = (view_.x + x + 0.5 - to.x) / to.width;
                double v = (view_.y + y + 0.5 - to.y) / to.height;
                if ((flips & OWS_FLIP_X) != 0) u = 1 - u;
                if ((flips & OWS_FLIP_Y) != 0) v = 1 - v;
                if ((flips & OWS_FLIP_DIAGONAL) != 0) std::swap(u, v);
                u = sprite.source.x + (u * sprite.source.width);
                v = sprite.source.y + (v * sprite.source.height);
                if (!whole.holds(u, v)) continue;
                const auto &over = texture.pixels[texture.index(static_cast<int>(u), static_cast<int>(v))];
                auto &under = picture_.pixels[picture_.index(x, y)];
                for (size_t c = 0; c < 3; ++c)
                    under[c] = static_cast<uint8_t>(std::lround(std::lerp(under[c], over[c], over[3] * opacity / 255)));
            }
    }

    void save(const char *path) const {
        png_image png{};
        png.version = PNG_IMAGE_VERSION;
        png.width = static_cast<uint32_t>(picture_.width);
        png.height = static_cast<uint32_t>(picture_.height);
        png.format = PNG_FORMAT_RGBA;
        if (png_image_write_to_file(&png, path, 0, picture_.pixels.data(), 0, nullptr) == 0)
            throw std::runtime_error(std::string(path) + ": " + png.message);
    }

private:
    Rect view_;
    Picture picture_;
};
