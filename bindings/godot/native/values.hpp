// The C API's keys, entities and errors, as scripts see them.
#pragma once

#include "variant.hpp"

#include <owstream/entities.h>

namespace owsgd {

// A key is a Vector4i: the cell, and then its space, layer and level in 16, 8 and 8 bits.
[[nodiscard]] Vector4i from_key(const ows_key &key) noexcept;
[[nodiscard]] ows_key to_key(Vector4i key) noexcept;

// A zeroed struct that has its size.
template <class Struct>
[[nodiscard]] Struct sized() noexcept {
    Struct made{};
    made.struct_size = sizeof made;
    return made;
}

[[nodiscard]] inline const char *or_null(const std::string &text) noexcept {
    return text.empty() ? nullptr : text.c_str();
}

// A script's array of strings, as the C API takes one.
class TextList {
public:
    explicit TextList(const Variant &array);
    TextList(TextList &&) noexcept = default;

    [[nodiscard]] const char *const *data() const noexcept { return pointers_.data(); }
    [[nodiscard]] std::uint32_t size() const noexcept { return static_cast<std::uint32_t>(pointers_.size()); }

private:
    std::vector<std::string> texts_;
    std::vector<const char *> pointers_;
};

// A dictionary of id, position, bounds, distance, type, assets and data, with all that its ows_entity points to.
class EntityArgument {
public:
    explicit EntityArgument(const Variant &entity);

    // `cell` gives the space and the layer.
    [[nodiscard]] ows_entity get(const ows_key &cell) const;

private:
    Variant entity_;
    Variant data_;
    std::string type_;
    TextList assets_;
};

// What both classes share: a method that fails returns false, zero or nothing, and leaves the reason here.
struct Fallible {
    ows_error error{};
};

template <class Self>
std::string get_error(Self &self) {
    return self.error.message;
}

} // namespace owsgd
