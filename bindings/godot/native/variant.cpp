#include "variant.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace owsgd {
namespace {

template <class Item, class Index>
Variant packed(GDExtensionVariantType type, std::span<const Item> items, Index index) {
    Variant array = Variant::empty(type);
    if (items.empty()) return array;
    if (array.call("resize", {items.size()}).flag()) throw std::bad_alloc();
    std::memcpy(index(array.inside(), 0), items.data(), items.size_bytes());
    return array;
}

} // namespace

Variant::Variant(bool value) noexcept : Variant(from_typed(GDEXTENSION_VARIANT_TYPE_BOOL, &value)) {}
Variant::Variant(double value) noexcept : Variant(from_typed(GDEXTENSION_VARIANT_TYPE_FLOAT, &value)) {}
Variant::Variant(Aabb value) noexcept : Variant(from_typed(GDEXTENSION_VARIANT_TYPE_AABB, &value)) {}
Variant::Variant(Vector4i value) noexcept : Variant(from_typed(GDEXTENSION_VARIANT_TYPE_VECTOR4I, &value)) {}

Variant::Variant(std::string_view text) noexcept : Variant(empty(GDEXTENSION_VARIANT_TYPE_STRING)) {
    // An empty string owns nothing, so it may be constructed over.
    if (!text.empty())
        engine.string_new_with_utf8_chars_and_len2(inside(), text.data(), static_cast<GDExtensionInt>(text.size()));
}

Variant::Variant(std::span<const std::uint8_t> items)
    : Variant(packed(GDEXTENSION_VARIANT_TYPE_PACKED_BYTE_ARRAY, items, engine.packed_byte_array_operator_index)) {}
Variant::Variant(std::span<const std::int32_t> items)
    : Variant(packed(GDEXTENSION_VARIANT_TYPE_PACKED_INT32_ARRAY, items, engine.packed_int32_array_operator_index)) {}
Variant::Variant(std::span<const std::uint64_t> items)
    : Variant(packed(GDEXTENSION_VARIANT_TYPE_PACKED_INT64_ARRAY, items, engine.packed_int64_array_operator_index)) {}
Variant::Variant(std::span<const double> items)
    : Variant(
          packed(GDEXTENSION_VARIANT_TYPE_PACKED_FLOAT64_ARRAY, items, engine.packed_float64_array_operator_index)) {}

Variant Variant::empty(GDExtensionVariantType type) noexcept {
    Variant made;
    GDExtensionCallError error{};
    engine.variant_construct(type, made.get(), nullptr, 0, &error);
    return made;
}

Variant Variant::copy_of(GDExtensionConstVariantPtr other) noexcept {
    Variant made;
    engine.variant_new_copy(made.get(), other);
    return made;
}

Variant Variant::from_typed(GDExtensionVariantType type, GDExtensionConstTypePtr value) noexcept {
    if (type == GDEXTENSION_VARIANT_TYPE_NIL) return copy_of(value);
    Variant made;
    engine.get_variant_from_type_constructor(type)(made.get(), const_cast<void *>(value));
    return made;
}

void Variant::to_typed(GDExtensionVariantType type, GDExtensionTypePtr value) const noexcept {
    if (type == GDEXTENSION_VARIANT_TYPE_NIL) {
        engine.variant_destroy(value);
        engine.variant_new_copy(value, get());
        return;
    }
    if (const GDExtensionPtrDestructor destroy = engine.variant_get_ptr_destructor(type)) destroy(value);
    engine.get_variant_to_type_constructor(type)(value, get());
}

double Variant::real() const noexcept {
    if (type() == GDEXTENSION_VARIANT_TYPE_INT) return static_cast<double>(integer());
    return plain<double>(GDEXTENSION_VARIANT_TYPE_FLOAT);
}

std::string Variant::text() const {
    if (type() != GDEXTENSION_VARIANT_TYPE_STRING && type() != GDEXTENSION_VARIANT_TYPE_STRING_NAME) return {};
    const Variant string = empty(GDEXTENSION_VARIANT_TYPE_STRING);
    to_typed(GDEXTENSION_VARIANT_TYPE_STRING, string.inside());
    std::string utf8(static_cast<std::size_t>(engine.string_to_utf8_chars(string.inside(), nullptr, 0)), '\0');
    engine.string_to_utf8_chars(string.inside(), utf8.data(), std::ssize(utf8));
    return utf8;
}

std::span<const std::uint8_t> Variant::bytes() const {
    if (type() != GDEXTENSION_VARIANT_TYPE_PACKED_BYTE_ARRAY) return {};
    const auto size = call("size").integer<std::size_t>();
    if (size == 0) return {};
    return {engine.packed_byte_array_operator_index_const(inside(), 0), size};
}

std::vector<Variant> Variant::items() const {
    // The array types are the last.
    if (type() < GDEXTENSION_VARIANT_TYPE_ARRAY) return {};
    std::vector<Variant> found(call("size").integer<std::size_t>());
    for (std::size_t index = 0; index < found.size(); ++index) found[index] = call("get", {index});
    return found;
}

void Variant::read_reals(std::span<double> out) const {
    const std::vector<Variant> numbers = items();
    for (std::size_t index = 0; index < std::min(numbers.size(), out.size()); ++index)
        out[index] = numbers[index].real();
}

Variant Variant::operator[](const char *key) const noexcept {
    Variant value;
    GDExtensionBool found = 0;
    engine.variant_get_keyed(get(), Variant(key).get(), value.get(), &found);
    return value;
}

Variant Variant::call(const char *method, std::initializer_list<Variant> arguments) const {
    std::array<GDExtensionConstVariantPtr, 8> pointers{};
    std::size_t count = 0;
    for (const Variant &argument : arguments) pointers.at(count++) = argument.get();
    Variant result;
    GDExtensionCallError error{};
    engine.variant_call(get(), Name(method).get(), pointers.data(), std::ssize(arguments), result.get(), &error);
    if (error.error != GDEXTENSION_CALL_OK) throw std::runtime_error(std::string("Godot refused a call of ") + method);
    return result;
}

Dictionary make_dictionary(std::initializer_list<std::pair<const char *, Variant>> entries) noexcept {
    Dictionary made;
    GDExtensionBool valid = 0;
    for (const auto &[key, value] : entries)
        engine.variant_set_keyed(made.get(), Variant(key).get(), value.get(), &valid);
    return made;
}

Bytes make_bytes(const void *data, std::uint64_t size) {
    return Bytes(std::span(static_cast<const std::uint8_t *>(data), static_cast<std::size_t>(size)));
}

} // namespace owsgd
