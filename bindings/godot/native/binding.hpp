// Gives scripts a C++ class, with one line for each method.
#pragma once

#include "variant.hpp"

#include <exception>
#include <new>
#include <type_traits>

namespace owsgd {

// How a parameter or a result looks to scripts, and how it is read from a variant.
template <class Value>
struct Conversion;

template <GDExtensionVariantType Type, auto Read>
struct ConversionBy {
    static constexpr GDExtensionVariantType type = Type;
    static auto read(const Variant &value) { return (value.*Read)(); }
};

template <>
struct Conversion<bool> : ConversionBy<GDEXTENSION_VARIANT_TYPE_BOOL, &Variant::flag> {};
template <std::integral Integer>
struct Conversion<Integer> : ConversionBy<GDEXTENSION_VARIANT_TYPE_INT, &Variant::integer<Integer>> {};
template <>
struct Conversion<double> : ConversionBy<GDEXTENSION_VARIANT_TYPE_FLOAT, &Variant::real> {};
template <>
struct Conversion<std::string> : ConversionBy<GDEXTENSION_VARIANT_TYPE_STRING, &Variant::text> {};
template <>
struct Conversion<Vector4i> : ConversionBy<GDEXTENSION_VARIANT_TYPE_VECTOR4I, &Variant::vector4i> {};
template <GDExtensionVariantType Type>
struct Conversion<Typed<Type>> {
    static constexpr GDExtensionVariantType type = Type;
    static Typed<Type> read(const Variant &value) { return Typed<Type>(value); }
};

// A method with its C++ types erased. It has static storage, since Godot keeps a pointer to it.
struct Method {
    GDExtensionVariantType result;
    std::span<const GDExtensionVariantType> parameters;
    Variant (*invoke)(void *self, std::span<const Variant> arguments);
};

void register_class(const char *name, GDExtensionClassCreateInstance2 create, GDExtensionClassFreeInstance free);
void register_method(const char *class_name, const char *name, const Method &method);
// Makes the RefCounted that owns `instance`.
[[nodiscard]] GDExtensionObjectPtr make_object(const char *class_name, void *instance) noexcept;

template <auto Function>
struct Bound;

template <class Result, class Self, class... Parameters, Result (*Function)(Self &, Parameters...)>
struct Bound<Function> {
    static Variant invoke(void *self, std::span<const Variant> arguments) {
        return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
            return Function(*static_cast<Self *>(self),
                            Conversion<std::decay_t<Parameters>>::read(arguments[Index])...);
        }(std::index_sequence_for<Parameters...>{});
    }

    static constexpr std::array<GDExtensionVariantType, sizeof...(Parameters)> parameters{
        Conversion<std::decay_t<Parameters>>::type...};
    static constexpr Method method{Conversion<Result>::type, parameters, invoke};
};

// Registers `Self`, under Self::class_name, as a kind of RefCounted.
template <class Self>
class Class {
public:
    Class() { register_class(Self::class_name, create, destroy); }

    // `Function` takes a `Self &` first, and returns a value.
    template <auto Function>
    void method(const char *name) const {
        register_method(Self::class_name, name, Bound<Function>::method);
    }

private:
    static GDExtensionObjectPtr create(void *, GDExtensionBool) {
        Self *self = new (std::nothrow) Self();
        return self != nullptr ? make_object(Self::class_name, self) : nullptr;
    }
    static void destroy(void *, GDExtensionClassInstancePtr self) { delete static_cast<Self *>(self); }
};

} // namespace owsgd
