#include "features/replica/inbox.hpp"

namespace ows::replica {
namespace {

std::size_t held_bytes(const Inbox::Body &body) noexcept {
    // With its two blocks' headers, and the count of its references.
    return body != nullptr ? body->capacity() + 80 : 0;
}

} // namespace

void Inbox::set_body(const Key &cell, Body body) {
    const std::scoped_lock lock(bodies_mutex_);
    if (const Body *former = bodies_.find(cell)) body_bytes_ -= held_bytes(*former);
    body_bytes_ += held_bytes(body);
    if (body != nullptr) {
        bodies_[cell] = std::move(body);
    } else {
        bodies_.erase(cell);
    }
}

void Inbox::put(const Key &cell, Body body) {
    const BrickShape shape(schema_.layers[cell.layer].cell_size);
    Known &known = bricks_[shape.brick_of(cell)];
    known.present.set(shape.slot_of(cell), body != nullptr);
    known.absent.set(shape.slot_of(cell), body == nullptr);
    set_body(cell, std::move(body));
}

void Inbox::remove(const Key &cell) {
    const BrickShape shape(schema_.layers[cell.layer].cell_size);
    Known *known = bricks_.find(shape.brick_of(cell));
    if (known == nullptr) return;
    known->present.remove(shape.slot_of(cell));
    known->absent.remove(shape.slot_of(cell));
    if ((known->present | known->absent).none()) bricks_.erase(shape.brick_of(cell));
    set_body(cell, nullptr);
}

void Inbox::clear() {
    const std::scoped_lock lock(bodies_mutex_);
    bricks_ = {};
    bodies_ = {};
    body_bytes_ = 0;
}

Inbox::Known Inbox::known(const Key &brick_key) const noexcept {
    const Known *found = bricks_.find(brick_key);
    return found != nullptr ? *found : Known{};
}

Inbox::Body Inbox::find(const Key &cell) const {
    const std::scoped_lock lock(bodies_mutex_);
    const Body *found = bodies_.find(cell);
    return found != nullptr ? *found : nullptr;
}

content::LooseChunk Inbox::decode(const Key &cell, format::ByteView body, format::Decoder &decoder) const {
    const packet::Chunk packed(body);
    content::LooseChunk chunk{false, format::Bytes(packed.size)};
    const char *fault = packed.decode(decoder, chunk.bytes);
    if (fault == nullptr) fault = schema_.find_fault(cell, chunk.bytes);
    format::expect(fault == nullptr, fault);
    for (const std::string_view name : packed.assets) {
        if (const std::optional<std::uint32_t> asset = schema_.find_asset(name)) {
            format::append(chunk.bytes, *asset, 4);
            ++chunk.asset_count;
        }
    }
    return chunk;
}

// A cell that has been taken back meanwhile has had its load cancelled.
std::shared_ptr<const content::LooseChunk> Inbox::make(const Key &key, const content::Commission &) {
    const Body body = find(key);
    if (body == nullptr) return std::make_shared<const content::LooseChunk>();
    try {
        format::Decoder decoder;
        return std::make_shared<const content::LooseChunk>(decode(key, *body, decoder));
    } catch (const format::Malformed &fault) {
        throw Error(OWS_ERROR_CORRUPT, std::string("The server has sent a damaged chunk: ") + fault.what() + ".");
    }
}

} // namespace ows::replica
