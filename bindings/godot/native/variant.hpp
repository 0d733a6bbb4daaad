// Godot's values, as C++ values that own them.
#pragma once

#include "engine.hpp"

#include <array>
#include <compare>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace owsgd {

// A StringName.
class Name {
public:
    explicit Name(const char *text) noexcept { engine.string_name_new_with_latin1_chars(&handle_, text, 0); }
    ~Name() { engine.variant_get_ptr_destructor(GDEXTENSION_VARIANT_TYPE_STRING_NAME)(&handle_); }
    Name(const Name &) = delete;
    Name &operator=(const Name &) = delete;

    [[nodiscard]] void *get() const noexcept { return const_cast<std::uintptr_t *>(&handle_); }

private:
    std::uintptr_t handle_{};
};

// These three have the layout of Godot's types of the same names, in its usual single-precision build.
struct Vector3 {
    float x, y, z;
};
struct Aabb {
    Vector3 position, size;
};
struct Vector4i {
    std::int32_t x, y, z, w;
    friend auto operator<=>(const Vector4i &, const Vector4i &) = default;
};

class Variant {
public:
    Variant() noexcept = default;
    Variant(const Variant &other) noexcept { engine.variant_new_copy(get(), other.get()); }
    Variant(Variant &&other) noexcept : storage_(std::exchange(other.storage_, {})) {}
    Variant &operator=(Variant other) noexcept {
        std::swap(storage_, other.storage_);
        return *this;
    }
    ~Variant() { engine.variant_destroy(get()); }

    Variant(bool value) noexcept;
    // An unsigned number keeps its bits, so a large id is negative in GDScript.
    Variant(std::integral auto value) noexcept {
        auto wide = static_cast<std::int64_t>(value);
        *this = from_typed(GDEXTENSION_VARIANT_TYPE_INT, &wide);
    }
    Variant(double value) noexcept;
    Variant(std::string_view text) noexcept;
    Variant(const std::string &text) noexcept : Variant(std::string_view(text)) {}
    Variant(const char *text) noexcept : Variant(std::string_view(text != nullptr ? text : "")) {}
    Variant(Aabb value) noexcept;
    Variant(Vector4i value) noexcept;

    // These become packed arrays.
    Variant(std::span<const std::uint8_t> items);
    Variant(std::span<const std::int32_t> items);
    Variant(std::span<const std::uint64_t> items);
    Variant(std::span<const double> items);

    [[nodiscard]] static Variant empty(GDExtensionVariantType type) noexcept;
    [[nodiscard]] static Variant copy_of(GDExtensionConstVariantPtr other) noexcept;
    [[nodiscard]] static Variant from_typed(GDExtensionVariantType type, GDExtensionConstTypePtr value) noexcept;
    // Assigns this to a live value of `type`.
    void to_typed(GDExtensionVariantType type, GDExtensionTypePtr value) const noexcept;

    [[nodiscard]] void *get() const noexcept { return const_cast<std::uint64_t *>(storage_.data()); }
    [[nodiscard]] GDExtensionVariantType type() const noexcept { return engine.variant_get_type(get()); }

    // Null and values of other types read as zero or empty, so a key that a dictionary lacks takes the C API's default.
    [[nodiscard]] bool flag() const noexcept { return engine.variant_booleanize(get()) != 0; }
    template <std::integral Integer = std::int64_t>
    [[nodiscard]] Integer integer() const noexcept {
        return static_cast<Integer>(plain<std::int64_t>(GDEXTENSION_VARIANT_TYPE_INT));
    }
    [[nodiscard]] double real() const noexcept;
    [[nodiscard]] std::string text() const;
    [[nodiscard]] Aabb aabb() const noexcept { return plain<Aabb>(GDEXTENSION_VARIANT_TYPE_AABB); }
    [[nodiscard]] Vector4i vector4i() const noexcept { return plain<Vector4i>(GDEXTENSION_VARIANT_TYPE_VECTOR4I); }
    // Valid while this variant lives and its array is not changed.
    [[nodiscard]] std::span<const std::uint8_t> bytes() const;
    // The elements of an array of any kind.
    [[nodiscard]] std::vector<Variant> items() const;
    // Fills `out` from an array of numbers, as far as both reach.
    void read_reals(std::span<double> out) const;
    // A dictionary's value.
    [[nodiscard]] Variant operator[](const char *key) const noexcept;

    // Throws if there is no such method, or it refuses the arguments.
    Variant call(const char *method, std::initializer_list<Variant> arguments = {}) const;

    // The value inside, as Godot's typed functions take it.
    [[nodiscard]] void *inside() const noexcept { return engine.variant_get_ptr_internal_getter(type())(get()); }

private:
    template <class Plain>
    [[nodiscard]] Plain plain(GDExtensionVariantType wanted) const noexcept {
        return type() == wanted ? *static_cast<const Plain *>(inside()) : Plain{};
    }

    // All zeros is null.
    std::array<std::uint64_t, 3> storage_{};
};

// A variant that scripts see as having one type.
template <GDExtensionVariantType Type>
struct Typed : Variant {
    Typed() noexcept : Variant(empty(Type)) {}
    explicit Typed(Variant value) noexcept : Variant(std::move(value)) {}
};

using Array = Typed<GDEXTENSION_VARIANT_TYPE_ARRAY>;
using Dictionary = Typed<GDEXTENSION_VARIANT_TYPE_DICTIONARY>;
using Callable = Typed<GDEXTENSION_VARIANT_TYPE_CALLABLE>;
using Bytes = Typed<GDEXTENSION_VARIANT_TYPE_PACKED_BYTE_ARRAY>;
using Int32s = Typed<GDEXTENSION_VARIANT_TYPE_PACKED_INT32_ARRAY>;
using Reals = Typed<GDEXTENSION_VARIANT_TYPE_PACKED_FLOAT64_ARRAY>;
using Texts = Typed<GDEXTENSION_VARIANT_TYPE_PACKED_STRING_ARRAY>;

[[nodiscard]] Dictionary make_dictionary(std::initializer_list<std::pair<const char *, Variant>> entries) noexcept;
[[nodiscard]] Bytes make_bytes(const void *data, std::uint64_t size);

} // namespace owsgd
