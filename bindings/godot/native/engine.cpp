#include "engine.hpp"

namespace owsgd {

Engine engine{};

bool load_engine(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr library) noexcept {
    bool complete = true;
    const auto load = [&]<class Function>(Function &function, const char *name) {
        function = reinterpret_cast<Function>(find(name));
        complete = complete && function != nullptr;
    };
    engine.library = library;
#define OWSGD_LOAD(name) load(engine.name, #name)
    OWSGD_LOAD(variant_new_copy);
    OWSGD_LOAD(variant_destroy);
    OWSGD_LOAD(variant_construct);
    OWSGD_LOAD(variant_call);
    OWSGD_LOAD(variant_get_type);
    OWSGD_LOAD(variant_booleanize);
    OWSGD_LOAD(variant_can_convert_strict);
    OWSGD_LOAD(variant_get_keyed);
    OWSGD_LOAD(variant_set_keyed);
    OWSGD_LOAD(variant_get_ptr_destructor);
    OWSGD_LOAD(variant_get_ptr_internal_getter);
    OWSGD_LOAD(get_variant_from_type_constructor);
    OWSGD_LOAD(get_variant_to_type_constructor);
    OWSGD_LOAD(string_new_with_utf8_chars_and_len2);
    OWSGD_LOAD(string_to_utf8_chars);
    OWSGD_LOAD(string_name_new_with_latin1_chars);
    OWSGD_LOAD(packed_byte_array_operator_index);
    OWSGD_LOAD(packed_byte_array_operator_index_const);
    OWSGD_LOAD(packed_int32_array_operator_index);
    OWSGD_LOAD(packed_int64_array_operator_index);
    OWSGD_LOAD(packed_float64_array_operator_index);
    OWSGD_LOAD(global_get_singleton);
    OWSGD_LOAD(object_set_instance);
    OWSGD_LOAD(classdb_construct_object);
    OWSGD_LOAD(classdb_register_extension_class5);
    OWSGD_LOAD(classdb_register_extension_class_method);
    OWSGD_LOAD(classdb_unregister_extension_class);
    OWSGD_LOAD(print_error);
#undef OWSGD_LOAD
    return complete;
}

} // namespace owsgd
