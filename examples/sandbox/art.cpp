// Every picture in the game, drawn by code. Nothing here concerns streaming.
#include "canvas.hpp"
#include "content.hpp"

#include <cstring>
#include <numbers>

namespace sandbox {
namespace {

constexpr int tile = pixels_per_metre;

// -1, 0 or 1, over a loop of four frames.
int sway(int frame) { return std::array{0, 1, 0, -1}[frame % 4]; }

// Over 0.5 where a ground that has these corners of the tile covers the pixel. The ripple repeats with each tile.
double cover(int corners, int x, int y) {
    const double u = (x + 0.5) / tile, v = (y + 0.5) / tile, turn = 2 * std::numbers::pi;
    const double top = std::lerp(corners & 1, corners >> 1 & 1, u);
    const double bottom = std::lerp(corners >> 2 & 1, corners >> 3 & 1, u);
    return std::lerp(top, bottom, v) + 0.04 * (std::sin(2 * turn * u) + std::cos(2 * turn * v));
}

void ground(Canvas &canvas, int corners, uint32_t colour, uint32_t fleck, uint32_t rim) {
    canvas.each([&](int x, int y) {
        const double depth = cover(corners, x, y);
        const bool flecked = scatter(x, y / 2, colour) % 29 == 0;
        if (depth > 0.5) canvas.dot(x, y, depth < 0.58 ? rim : flecked ? fleck : colour);
    });
}

void water(Canvas &canvas, int frame, int /*corners*/) {
    canvas.box(0, 0, tile, tile, 0x3f8fd0);
    canvas.box(2 + sway(frame), 3, 4, 1, 0x62ace0);
    canvas.box(10 - sway(frame), 11, 3, 1, 0x62ace0);
}

void sand(Canvas &canvas, int frame, int corners) {
    const double surf = 0.36 + 0.04 * sway(frame);
    canvas.each([&](int x, int y) {
        if (cover(corners, x, y) > 0.14) canvas.dot(x, y, 0x8fe0e8, 110);
        if (cover(corners, x, y) > surf) canvas.dot(x, y, 0xeefaff);
    });
    ground(canvas, corners, 0xecd49c, 0xdcc084, 0xd4b478);
}

void grass(Canvas &canvas, int /*frame*/, int corners) { ground(canvas, corners, 0x86c05a, 0x9cd068, 0x62a04c); }

void meadow(Canvas &canvas, int /*frame*/, int corners) { ground(canvas, corners, 0x66a850, 0x549648, 0x74b454); }

void planks(Canvas &canvas, int /*frame*/, int corners) {
    canvas.each([&](int x, int y) {
        const bool gap = y % 4 == 3 || x == y / 4 * 5;
        if (corners == 15) canvas.dot(x, y, gap ? 0x80583c : y / 4 % 2 == 0 ? 0xa87850 : 0xa07048);
    });
}

void flowers(Canvas &canvas, int frame, int row) {
    for (const auto [x, y] : {std::array{3, 8}, {11, 5}, {8, 11}}) {
        canvas.box(x, y, 1, 4, 0x3c7c40);
        canvas.oval(x + 0.5 + sway(frame + x) * 0.6, y - 0.5, 1.6, 1.6,
                    std::array{0xffffffU, 0xf07890U, 0xb090f0U}[row]);
        canvas.dot(x, y - 1, 0xffd84c);
    }
}

void reeds(Canvas &canvas, int frame, int /*row*/) {
    for (const auto [x, y] : {std::array{4, 5}, {8, 2}, {11, 6}}) {
        canvas.box(x, y + 3, 1, 11 - y, 0x4c8848);
        canvas.box(x + std::min(sway(frame + y), 0), y, 2, 4, 0x845434);
    }
}

void oak(Canvas &canvas, int frame, int row) {
    constexpr uint32_t leaves[][3] = {
        {0x2f7444, 0x44944c, 0x6cb858}, {0x38803c, 0x58a444, 0x8cc854}, {0xb85c30, 0xe08838, 0xf4b850}};
    canvas.box(17, 28, 6, 13, 0x845434);
    canvas.box(21, 28, 2, 13, 0x64402c);
    for (int light = 0; light < 3; ++light) {
        const double radius = 8.5 - 2.3 * light, lean = sway(frame) * 0.4 * (light + 1) - light;
        for (const auto [x, y] : {std::array{11, 22}, {29, 22}, {20, 24}, {14, 13}, {26, 13}, {20, 10}})
            canvas.oval(x + lean, y - 1.4 * light, radius, radius * 0.9, leaves[row][light]);
    }
    canvas.finish(13);
}

void pine(Canvas &canvas, int frame, int /*row*/) {
    canvas.box(14, 34, 4, 7, 0x64402c);
    for (int tier = 2; tier >= 0; --tier) {
        for (int y = 0; y < 15; ++y) {
            const int half = 1 + y * (7 + 3 * tier) / 15, middle = 16 + (tier == 0 ? sway(frame) : 0);
            canvas.box(middle - half, 2 + 9 * tier + y, 2 * half, 1, 0x24604c);
            if (y < 13) canvas.box(middle - half, 2 + 9 * tier + y, half + half / 3, 1, 0x348458);
        }
    }
    canvas.finish(11);
}

void rock(Canvas &canvas, int /*frame*/, int /*row*/) {
    canvas.oval(8, 9, 6, 4.6, 0x78808c);
    canvas.oval(7, 7.6, 4.4, 3, 0xa4acb4);
    canvas.box(5, 6, 3, 1, 0xccd4d8);
    canvas.finish(8);
}

void sheep(Canvas &canvas, int frame, int /*row*/) {
    for (const int x : {6, 13}) canvas.box(x, 13, 2, 4, 0x50484c);
    canvas.oval(10, 10, 7, 5, 0xd8d4d4);
    canvas.oval(9.5, 8.6, 6, 3.8, 0xfffcf4);
    canvas.oval(17, 10 + 2 * sway(frame), 3, 2.6, 0x50484c);
    canvas.dot(17, 9 + 2 * sway(frame), 0xffffff);
    canvas.finish(9);
}

void fire(Canvas &canvas, int frame, int /*row*/) {
    canvas.oval(8, 16, 6.5, 2.6, 0x8c949c);
    canvas.box(4, 15, 8, 2, 0x64402c);
    canvas.finish(8);
    canvas.oval(8, 12, 4, 4, 0xe8502c);
    canvas.oval(8 + sway(frame), 9, 2.2, 5 + frame % 2, 0xf08030);
    canvas.oval(8 - 0.6 * sway(frame), 12.5, 2, 3, 0xffe070);
    canvas.dot(5 + 2 * frame, 3 - frame % 3, 0xffc050);
}

void wall(Canvas &canvas, int /*frame*/, int /*row*/) {
    canvas.each([&](int x, int y) {
        const bool mortar = y % 4 == 3 || (x + y / 4 * 4) % 8 == 0;
        canvas.dot(x, y, y < 16 ? 0x9098a4 : mortar ? 0x484c5c : 0x687080);
    });
}

void doorway(Canvas &canvas, int frame, int /*row*/) {
    canvas.oval(12, 8, 11, 7, 0x78d8f0);
    canvas.oval(12, 8, 8 + sway(frame), 5 + sway(frame), 0xb8f0ff);
    canvas.oval(12, 8, 4 - sway(frame), 2.5, 0xffffff);
}

void cottage(Canvas &canvas, int frame, int /*row*/) {
    canvas.box(8, 44, 56, 29, 0xf4e4c4);
    for (const int x : {8, 26, 44, 62}) canvas.box(x, 44, 2, 29, 0x845434);
    canvas.box(8, 70, 56, 3, 0x8c949c);
    for (const int x : {13, 49}) {
        canvas.box(x, 54, 10, 10, 0x64402c);
        for (int pane = 0; pane < 4; ++pane) canvas.box(x + 1 + pane % 2 * 5, 55 + pane / 2 * 5, 3, 3, 0xffe070);
    }
    canvas.box(29, 53, 14, 20, 0x64402c);
    canvas.box(31, 55, 10, 18, frame % 2 == 0 ? 0x78d8f0 : 0x98e4f8);
    for (int y = 20; y < 49; ++y) {
        const int inset = 2 + (48 - y) / 3;
        for (int x = inset; x < 72 - inset; ++x)
            canvas.dot(x, y, y % 4 == 0 ? 0x983c38 : (x + y / 4 * 3) % 6 == 0 ? 0xb4483c : 0xd05c44);
    }
    canvas.box(48, 14, 7, 12, 0x8c949c);
    canvas.finish(36);
    for (const int rise : {frame, frame + 5}) canvas.oval(51 + rise, 11 - rise, 2 + rise / 5.0, 2, 0xf0f4f8);
}

void crate(Canvas &canvas, int /*frame*/, int /*row*/) {
    canvas.box(2, 1, 14, 6, 0xe8b870);
    canvas.box(2, 7, 14, 12, 0xc88c48);
    canvas.box(4, 9, 10, 8, 0x9c6434);
    for (int step = 0; step < 8; ++step) canvas.box(4 + step, 9 + step, 3, 1, 0xc88c48);
    for (const int x : {6, 11}) canvas.box(x, 1, 1, 6, 0xc88c48);
    canvas.finish(9);
}

// Row 0 looks right, and row 1 left.
void hero(Canvas &canvas, int frame, int row) {
    const int bob = frame % 2, look = row == 0 ? 1 : -1;
    canvas.box(5, 18, 2, 4 - std::max(sway(frame), 0), 0x443c58);
    canvas.box(9, 18, 2, 4 + std::min(sway(frame), 0), 0x443c58);
    canvas.box(4, 12 - bob, 8, 7, 0x4864c8);
    canvas.box(4, 12 - bob, 8, 2, 0xf0c848);
    canvas.oval(8, 8.5 - bob, 4.6, 4, 0xffd4ac);
    canvas.oval(8 - look, 4.6 - bob, 4.8, 2.6, 0xd8403c);
    canvas.box(3 + look, 5 - bob, 10, 2, 0xb03038);
    for (const int x : {6, 9}) canvas.box(x + look, 8 - bob, 1, 2, 0x26303a);
    canvas.finish(6);
}

struct Drawing {
    Sheet sheet;
    void (*paint)(Canvas &, int frame, int row);
};

// In the order of Sprite, after `none`.
constexpr Drawing drawings[] = {
    {{tile, tile, 4, 16}, water},  {{tile, tile, 4, 16}, sand},   {{tile, tile, 1, 16}, grass},
    {{tile, tile, 1, 16}, meadow}, {{tile, tile, 1, 16}, planks}, {{16, 16, 4, 3}, flowers},
    {{16, 16, 4, 1}, reeds},       {{40, 44, 4, 3}, oak},         {{32, 44, 4, 1}, pine},
    {{16, 16, 1, 1}, rock},        {{22, 20, 4, 1}, sheep},       {{16, 21, 4, 1}, fire},
    {{16, 28, 1, 1}, wall},        {{24, 16, 4, 1}, doorway},     {{72, 76, 4, 1}, cottage},
    {{18, 22, 1, 1}, crate},       {{16, 25, 4, 2}, hero},
};
static_assert(std::size(drawings) == sprite_names.size() - 1);

} // namespace

std::vector<uint8_t> draw_sheet(Sprite sprite) {
    const Drawing &drawing = drawings[static_cast<size_t>(sprite) - 1];
    const Sheet &sheet = drawing.sheet;
    const int across = sheet.width * sheet.frames;
    std::vector<uint8_t> bytes(sizeof sheet + static_cast<size_t>(4 * across * sheet.height * sheet.rows));
    std::memcpy(bytes.data(), &sheet, sizeof sheet);
    for (int row = 0; row < sheet.rows; ++row) {
        for (int frame = 0; frame < sheet.frames; ++frame) {
            Canvas canvas(sheet.width, sheet.height);
            drawing.paint(canvas, frame, row);
            canvas.each([&](int x, int y) {
                const size_t pixel = (row * sheet.height + y) * across + frame * sheet.width + x;
                uint8_t *out = &bytes[sizeof sheet + 4 * pixel];
                for (const int shift : {16, 8, 0, 24}) *out++ = static_cast<uint8_t>(canvas.at(x, y) >> shift);
            });
        }
    }
    return bytes;
}

} // namespace sandbox
