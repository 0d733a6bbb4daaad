#include "features/tiles/editor.hpp"

namespace ows::tiles {
namespace {

using NumberView = std::span<const std::uint32_t>;

template <class Number>
void append_numbers(format::Bytes &bytes, NumberView numbers) {
    bytes.resize(bytes.size() + (numbers.size() * sizeof(Number)));
    std::byte *to = std::span(bytes).last(numbers.size() * sizeof(Number)).data();
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        format::put(to + (i * sizeof(Number)), static_cast<Number>(numbers[i]));
    }
}

// `bits` is at least the largest number, and no wider.
std::byte append_dense(format::Bytes &bytes, NumberView numbers, std::uint32_t bits) {
    if (bits <= UINT8_MAX) {
        append_numbers<std::uint8_t>(bytes, numbers);
        return std::byte{Plane::narrow};
    }
    if (bits <= UINT16_MAX) {
        append_numbers<std::uint16_t>(bytes, numbers);
        return std::byte{Plane::medium};
    }
    append_numbers<std::uint32_t>(bytes, numbers);
    return std::byte{Plane::wide};
}

// Appends a plane in its smallest form, and returns its kind. With `ids`, only the numbers that have a tile count.
std::byte append_plane(format::Bytes &bytes, std::span<std::uint32_t> numbers, NumberView ids = {}) {
    std::uint32_t in_any = 0;
    std::uint32_t in_all = UINT32_MAX;
    if (ids.empty()) {
        for (const std::uint32_t number : numbers) {
            in_any |= number;
            in_all &= number;
        }
    }
    for (std::size_t i = 0; i < ids.size(); ++i) {
        const std::uint32_t vacant = ids[i] == 0 ? UINT32_MAX : 0;
        in_any |= numbers[i] &= ~vacant;
        in_all &= numbers[i] | vacant;
    }
    if (in_any == 0) return std::byte{Plane::zeros};
    if (in_any != in_all) return append_dense(bytes, numbers, in_any);
    format::append(bytes, in_any, 4);
    return std::byte{Plane::uniform};
}

// Returns where they start.
std::size_t leave_room_for_kinds(format::Bytes &bytes) {
    bytes.resize(bytes.size() + field_count);
    return bytes.size() - field_count;
}

} // namespace

Editor::Numbers &Editor::unpack(std::size_t field) {
    Numbers &numbers = bottom_[field];
    if (numbers.empty()) {
        numbers.resize(grid_.positions());
        if (old_.bottom[field].kind != Plane::zeros) old_.bottom[field].read(0, numbers);
    }
    return numbers;
}

void Editor::add_extra(std::uint32_t position, const Stored &tile) {
    extra_leads_.push_back(position - static_cast<std::uint32_t>(extra_leads_.size()));
    for (std::size_t field = 0; field < field_count; ++field) extras_[field].push_back(tile[field]);
}

void Editor::keep_extras_before(std::size_t position) {
    for (std::uint32_t &at = old_extras_seen_; at < old_.extra_count && old_.extra_position(at) < position; ++at) {
        add_extra(old_.extra_position(at), stored_at(old_.extras, at));
    }
}

void Editor::fill(std::size_t first, std::span<const std::int32_t> ids, const std::int32_t *flags) {
    const auto replace = [&](std::size_t field, auto number_at) {
        std::uint32_t *row = &unpack(field)[first];
        for (std::size_t i = 0; i < ids.size(); ++i) {
            const auto number = static_cast<std::uint32_t>(number_at(i));
            row[i] = ids[i] == OWS_TILE_NOT_LOADED ? row[i] : number;
        }
    };
    replace(id_field, [&](std::size_t i) { return static_cast<std::uint32_t>(ids[i]) + 1; });
    if (flags != nullptr) replace(flags_field, [&](std::size_t i) { return flags[i]; });
    for (std::size_t field = flags != nullptr ? flips_field : flags_field; field < field_count; ++field) {
        if (old_.bottom[field].kind != Plane::zeros) replace(field, [](std::size_t) { return 0; });
    }
    keep_extras_before(first);
    old_.for_each_extra(first, ids.size(), [&](std::size_t offset, std::uint32_t, std::uint32_t extra) {
        if (ids[offset] == OWS_TILE_NOT_LOADED) add_extra(old_.extra_position(extra), stored_at(old_.extras, extra));
        ++old_extras_seen_;
    });
}

std::vector<Stored> &Editor::take_stack(std::uint32_t position) {
    keep_extras_before(position);
    stack_.clear();
    if (old_.bottom[id_field][position] != 0) stack_.push_back(stored_at(old_.bottom, position));
    for (std::uint32_t &at = old_extras_seen_; at < old_.extra_count && old_.extra_position(at) == position; ++at) {
        stack_.push_back(stored_at(old_.extras, at));
    }
    return stack_;
}

void Editor::put_stack(std::uint32_t position) {
    for (std::size_t field = 0; field < field_count; ++field) {
        const Plane &old = old_.bottom[field];
        if (!stack_.empty()) {
            if (stack_[0][field] != old[position]) unpack(field)[position] = stack_[0][field];
        } else if (old_.bottom[id_field][position] != 0 && (field == id_field || old.dense())) {
            // Without this tile, the plane may have a smaller form.
            unpack(field)[position] = 0;
        }
    }
    for (std::size_t depth = 1; depth < stack_.size(); ++depth) add_extra(position, stack_[depth]);
}

format::Bytes Editor::encode() {
    format::Bytes bytes(sizeof(Sides));
    format::put(bytes.data(), sides_of(grid_));
    std::size_t kinds = leave_room_for_kinds(bytes);
    for (std::size_t field = 0; field < field_count; ++field) {
        const Plane &old = old_.bottom[field];
        std::byte kind{old.kind};
        if (bottom_[field].empty()) {
            bytes.insert(bytes.end(), old.data, old.data + old.bytes(grid_.positions()));
        } else {
            kind = append_plane(bytes, bottom_[field], field == id_field ? NumberView() : unpack(id_field));
        }
        if (field == id_field && kind == std::byte{Plane::zeros}) return {};
        bytes[kinds + field] = kind;
    }

    keep_extras_before(grid_.positions());
    if (extra_leads_.empty()) return bytes;
    format::append(bytes, extra_leads_.size(), 4);
    if (leads_kind_of(grid_) == Plane::medium) {
        append_numbers<std::uint16_t>(bytes, extra_leads_);
    } else {
        append_numbers<std::uint32_t>(bytes, extra_leads_);
    }
    kinds = leave_room_for_kinds(bytes);
    for (std::size_t field = 0; field < field_count; ++field) {
        const std::byte kind = append_plane(bytes, extras_[field]);
        bytes[kinds + field] = kind;
    }
    return bytes;
}

} // namespace ows::tiles
