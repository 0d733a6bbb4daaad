#include "format/packet.hpp"

#include "format/checksum.hpp"

#include <algorithm>
#include <cmath>

namespace ows::packet {
namespace {

using format::expect;

constexpr std::size_t sequence_at = format::checksum_bytes, move_count_at = sequence_at + 4;

constexpr bool has_cell(Kind kind) noexcept { return kind >= Kind::absent && kind <= Kind::entity_cell; }
constexpr bool has_number(Kind kind) noexcept { return kind == Kind::space || kind >= Kind::entity; }
constexpr bool has_body(Kind kind) noexcept {
    return kind <= Kind::space || kind == Kind::chunk || kind == Kind::tiles || kind == Kind::entity;
}

constexpr std::array coordinates{&Key::x, &Key::y, &Key::z};

bool has_same_grid(const Key &a, const Key &b) noexcept {
    return a.space == b.space && a.layer == b.layer && a.lod == b.lod;
}

} // namespace

void Writer::begin() {
    make_room(header_bytes);
    move_count_ = 0;
    messages_.truncate(0);
    last_cell_ = {};
}

void Writer::make_room(std::size_t bytes) {
    if (packet_.size() < bytes) packet_.resize(std::max(bytes, 2 * packet_.size()));
}

bool Writer::add(const Message &message, std::size_t most_bytes) {
    const std::size_t before = messages_.view().size();
    const bool has_grid = has_cell(message.kind) && !has_same_grid(message.cell, last_cell_);
    messages_.number((2U * static_cast<unsigned>(message.kind)) + (has_grid ? 1 : 0));
    if (has_grid) {
        for (const unsigned part : std::array<unsigned, 3>{message.cell.space, message.cell.layer, message.cell.lod})
            messages_.number(part);
    }
    if (has_cell(message.kind)) {
        for (const auto axis : coordinates)
            messages_.signed_number(std::int64_t{message.cell.*axis} - last_cell_.*axis);
    }
    if (has_number(message.kind)) messages_.value(message.number);
    if (has_body(message.kind)) messages_.number(message.body.size());
    if (size() + message.body.size() > most_bytes) {
        messages_.truncate(before);
        return false;
    }
    messages_.raw(message.body);
    if (has_cell(message.kind)) last_cell_ = message.cell;
    return true;
}

void Writer::add(std::span<const ows_move> moves) {
    const std::size_t start = header_bytes + (move_count_ * sizeof(ows_move));
    make_room(start + moves.size_bytes());
    if (!moves.empty()) std::memcpy(&packet_[start], moves.data(), moves.size_bytes());
    move_count_ += moves.size();
}

std::span<const ows_move> Writer::moves() const noexcept {
    return {reinterpret_cast<const ows_move *>(packet_.data() + header_bytes), move_count_};
}

ByteView Writer::finish(std::uint32_t sequence) {
    make_room(size());
    const std::span<std::byte> whole = std::span(packet_).first(size());
    std::ranges::copy(messages_.view(), whole.last(messages_.view().size()).begin());
    format::put(&whole[sequence_at], sequence);
    format::put(&whole[move_count_at], static_cast<std::uint32_t>(move_count_));
    format::put(whole.data(), format::checksum(whole.subspan(sequence_at)));
    return whole;
}

Reader::Reader(ByteView packet) {
    expect(packet.size() >= header_bytes, "it is cut short");
    expect(format::load<std::uint64_t>(packet.data()) == format::checksum(packet.subspan(sequence_at)),
           "its checksum is wrong, so it is damaged, or is not just one whole packet");
    sequence_ = format::load<std::uint32_t>(&packet[sequence_at]);
    const std::uint64_t move_bytes =
        std::uint64_t{format::load<std::uint32_t>(&packet[move_count_at])} * sizeof(ows_move);
    expect(move_bytes <= packet.size() - header_bytes, "it is cut short");
    moves_ = packet.subspan(header_bytes, static_cast<std::size_t>(move_bytes));
    messages_ = format::FieldReader(packet.subspan(header_bytes + moves_.size()));
}

ows_move Reader::move(std::size_t index) const {
    const auto move = format::load<ows_move>(&moves_[index * sizeof(ows_move)]);
    expect(std::ranges::all_of(move.position, [](double at) { return std::isfinite(at); }), "a position is not finite");
    return move;
}

void Reader::read_cell(bool has_grid) {
    if (has_grid) {
        last_cell_.space = messages_.up_to<std::uint16_t>();
        last_cell_.layer = messages_.up_to<std::uint8_t>();
        last_cell_.lod = messages_.up_to<std::uint8_t>(OWS_MAX_LODS - 1);
    }
    for (const auto axis : coordinates) {
        const std::int64_t step = messages_.signed_number();
        const std::int64_t last = last_cell_.*axis;
        expect(step >= INT32_MIN - last && step <= INT32_MAX - last, "a cell is off the grid");
        last_cell_.*axis = static_cast<std::int32_t>(last + step);
    }
}

bool Reader::next(Message &message) {
    if (messages_.rest().empty()) return false;
    const auto tag = messages_.up_to<unsigned>((2U * static_cast<unsigned>(Kind::entity_destroyed)) + 1,
                                               "a message is of no known kind");
    message = {static_cast<Kind>(tag / 2)};
    if (has_cell(message.kind)) {
        read_cell(tag % 2 == 1);
        message.cell = last_cell_;
    }
    if (has_number(message.kind)) message.number = messages_.value<std::uint64_t>();
    if (has_body(message.kind)) message.body = messages_.bytes();
    return true;
}

} // namespace ows::packet
