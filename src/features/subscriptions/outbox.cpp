#include "features/subscriptions/outbox.hpp"

namespace ows::subscriptions {

using packet::Kind;

void Outbox::begin(Subscriber &subscriber) {
    subscriber_ = &subscriber;
    writer_.begin();
    changes_.clear();
}

bool Outbox::write(const packet::Message &message, std::size_t spare_bytes) {
    return writer_.add(message, writer_.empty() ? SIZE_MAX : limit_ - std::min(limit_, spare_bytes));
}

void Outbox::add_layers() {
    std::vector<packet::Layer> layers;
    for (std::size_t number = 0; number < schema_.layers.size(); ++number) {
        const pack::LayerInfo &layer = schema_.layers[number];
        if (!subscriber_->layers[number]) continue;
        layers.push_back({static_cast<std::uint8_t>(number), layer.name, layer.format, layer.parameters, layer.metadata,
                          layer.cell_size, layer.lod_count});
    }
    write({.kind = Kind::layers, .body = packet::write_layers(layers)});
}

bool Outbox::name_space(std::uint16_t space) {
    std::vector<bool> &named = subscriber_->named_spaces;
    if (space == 0) return true;
    if (space >= named.size()) named.resize(std::size_t{space} + 1);
    if (!named[space])
        named[space] = write({Kind::space, {}, space, std::as_bytes(std::span(schema_.spaces[space].name))});
    return named[space];
}

bool Outbox::add(const packet::Message &message, std::uint32_t change_kind, std::uint32_t flags) {
    if (!name_space(message.cell.space) || !write(message)) return false;
    if (change_kind != 0) changes_.push_back({change_kind, flags, message.cell, message.number});
    return true;
}

bool Outbox::add(std::span<const ows_move> moves) {
    if (!moves.empty() && !writer_.empty() && writer_.size() + moves.size_bytes() > limit_) return false;
    writer_.add(moves);
    return true;
}

bool Outbox::add_crossing(const Key &cell, const ows_move &move) {
    if (!name_space(cell.space) || !write({Kind::entity_cell, cell, move.entity}, sizeof move)) return false;
    writer_.add({&move, 1});
    return true;
}

ows_packet Outbox::finish() {
    ows_packet result{};
    if (writer_.empty()) return result;
    const format::ByteView bytes = writer_.finish(subscriber_->sequence);
    subscriber_->sequence = packet::sequence_after(subscriber_->sequence);
    result.data = bytes.data();
    result.size = bytes.size();
    result.changes = changes_.data();
    result.change_count = static_cast<std::uint32_t>(changes_.size());
    result.moves = writer_.moves().data();
    result.move_count = static_cast<std::uint32_t>(writer_.moves().size());
    return result;
}

} // namespace ows::subscriptions
