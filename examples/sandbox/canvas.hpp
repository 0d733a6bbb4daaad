#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace sandbox {

// One small picture to paint on. Colours are 0xRRGGBB.
class Canvas {
public:
    Canvas(int width, int height) : width_(width), height_(height), pixels_(static_cast<size_t>(width * height)) {}

    // As 0xAARRGGBB; clear outside the picture.
    [[nodiscard]] uint32_t at(int x, int y) const { return contains(x, y) ? pixels_[y * width_ + x] : 0; }

    void dot(int x, int y, uint32_t colour, uint32_t alpha = 255) {
        if (contains(x, y)) pixels_[y * width_ + x] = alpha << 24 | colour;
    }

    void box(int left, int top, int width, int height, uint32_t colour) {
        for (int y = top; y < top + height; ++y)
            for (int x = left; x < left + width; ++x) dot(x, y, colour);
    }

    void oval(double x, double y, double radius_x, double radius_y, uint32_t colour) {
        each([&](int px, int py) {
            if (std::hypot((px + 0.5 - x) / radius_x, (py + 0.5 - y) / radius_y) <= 1) dot(px, py, colour);
        });
    }

    // Draws a dark line round all that is painted, and a shadow on the ground under it.
    void finish(double shadow_radius) {
        const Canvas painted = *this;
        each([&](int x, int y) {
            if (painted.at(x, y) != 0) return;
            if ((painted.at(x - 1, y) | painted.at(x + 1, y) | painted.at(x, y - 1) | painted.at(x, y + 1)) != 0)
                dot(x, y, 0x26303a);
            else if (std::hypot((x + 0.5 - width_ / 2.0) / shadow_radius, (y + 3.5 - height_) / 3) <= 1)
                dot(x, y, 0x102030, 70);
        });
    }

    template <typename Visit>
    void each(Visit visit) const {
        for (int y = 0; y < height_; ++y)
            for (int x = 0; x < width_; ++x) visit(x, y);
    }

private:
    [[nodiscard]] bool contains(int x, int y) const { return x >= 0 && y >= 0 && x < width_ && y < height_; }

    int width_, height_;
    std::vector<uint32_t> pixels_;
};

} // namespace sandbox
