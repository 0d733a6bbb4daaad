#include "capi/world.hpp"
ows_status ows_world_mount(ows_world *, const char *, uint64_t *, ows_error *) { return OWS_ERROR_UNSUPPORTED; }
ows_status ows_world_restore(ows_world *, const char *, uint64_t *, ows_error *) { return OWS_ERROR_UNSUPPORTED; }
