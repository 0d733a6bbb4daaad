#include "binding.hpp"

namespace owsgd {
namespace {

constexpr std::size_t max_parameters = 6;
constexpr std::uint32_t default_usage = 6; // PROPERTY_USAGE_DEFAULT
using Arguments = std::array<Variant, max_parameters>;

// No exception may pass into Godot.
Variant invoke(const Method &method, void *self, const Arguments &arguments) noexcept {
    try {
        return method.invoke(self, arguments);
    } catch (const std::exception &failure) {
        engine.print_error(failure.what(), "owstream", __FILE__, __LINE__, 0);
        return Variant::empty(method.result);
    }
}

// For a call whose types Godot has checked.
void call_typed(void *user, GDExtensionClassInstancePtr self, const GDExtensionConstTypePtr *given,
                GDExtensionTypePtr result) {
    const Method &method = *static_cast<const Method *>(user);
    Arguments arguments;
    for (std::size_t index = 0; index < method.parameters.size(); ++index) {
        arguments[index] = Variant::from_typed(method.parameters[index], given[index]);
    }
    invoke(method, self, arguments).to_typed(method.result, result);
}

void call_untyped(void *user, GDExtensionClassInstancePtr self, const GDExtensionConstVariantPtr *given,
                  GDExtensionInt count, GDExtensionVariantPtr result, GDExtensionCallError *error) {
    const Method &method = *static_cast<const Method *>(user);
    const auto wanted = static_cast<std::int32_t>(method.parameters.size());
    if (count != wanted) {
        *error = {count < wanted ? GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS : GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS,
                  0, wanted};
        return;
    }
    Arguments arguments;
    for (std::int32_t index = 0; index < wanted; ++index) {
        arguments[index] = Variant::copy_of(given[index]);
        if (engine.variant_can_convert_strict(arguments[index].type(), method.parameters[index]) == 0) {
            *error = {GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT, index,
                      static_cast<std::int32_t>(method.parameters[index])};
            return;
        }
    }
    invoke(method, self, arguments).to_typed(GDEXTENSION_VARIANT_TYPE_NIL, result);
}

} // namespace

void register_class(const char *name, GDExtensionClassCreateInstance2 create, GDExtensionClassFreeInstance free) {
    GDExtensionClassCreationInfo5 info{};
    info.is_exposed = 1;
    info.create_instance_func = create;
    info.free_instance_func = free;
    engine.classdb_register_extension_class5(engine.library, Name(name).get(), Name("RefCounted").get(), &info);
}

void register_method(const char *class_name, const char *name, const Method &method) {
    const Name method_name(name);
    const Name unnamed("");
    const Variant no_hint("");
    const auto describe = [&](GDExtensionVariantType type) {
        return GDExtensionPropertyInfo{type, unnamed.get(), unnamed.get(), 0, no_hint.inside(), default_usage};
    };
    GDExtensionPropertyInfo result = describe(method.result);
    std::array<GDExtensionPropertyInfo, max_parameters> parameters{};
    std::array<GDExtensionClassMethodArgumentMetadata, max_parameters> metadata{};
    for (std::size_t index = 0; index < method.parameters.size(); ++index) {
        parameters.at(index) = describe(method.parameters[index]);
    }

    GDExtensionClassMethodInfo info{};
    info.name = method_name.get();
    info.method_userdata = const_cast<Method *>(&method);
    info.call_func = call_untyped;
    info.ptrcall_func = call_typed;
    info.method_flags = GDEXTENSION_METHOD_FLAGS_DEFAULT;
    info.has_return_value = 1;
    info.return_value_info = &result;
    info.argument_count = static_cast<std::uint32_t>(method.parameters.size());
    info.arguments_info = parameters.data();
    info.arguments_metadata = metadata.data();
    engine.classdb_register_extension_class_method(engine.library, Name(class_name).get(), &info);
}

GDExtensionObjectPtr make_object(const char *class_name, void *instance) noexcept {
    GDExtensionObjectPtr object = engine.classdb_construct_object(Name("RefCounted").get());
    engine.object_set_instance(object, Name(class_name).get(), instance);
    return object;
}

} // namespace owsgd
