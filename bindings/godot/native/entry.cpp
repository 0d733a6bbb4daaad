// The one function that the extension exports.
#include "pack_writer.hpp"
#include "world.hpp"

namespace owsgd {
namespace {

void initialize(void *, GDExtensionInitializationLevel level) {
    if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
    const Class<World> world;
    bind_lifetime(world);
    bind_layers(world);
    bind_observers(world);
    bind_entities(world);
    bind_saves(world);
    bind_inspection(world);
    bind_pack_writer();
}

void deinitialize(void *, GDExtensionInitializationLevel level) {
    if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
    for (const char *name : {PackWriter::class_name, World::class_name}) {
        engine.classdb_unregister_extension_class(engine.library, Name(name).get());
    }
}

} // namespace
} // namespace owsgd

#ifdef _WIN32
#define OWSGD_EXPORT __declspec(dllexport)
#else
#define OWSGD_EXPORT __attribute__((visibility("default")))
#endif

extern "C" OWSGD_EXPORT GDExtensionBool owstream_godot_init(GDExtensionInterfaceGetProcAddress find,
                                                            GDExtensionClassLibraryPtr library,
                                                            GDExtensionInitialization *initialization) {
    if (!owsgd::load_engine(find, library)) return 0;
    *initialization = {GDEXTENSION_INITIALIZATION_SCENE, nullptr, owsgd::initialize, owsgd::deinitialize};
    return 1;
}
