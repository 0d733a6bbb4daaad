// Records, flushes and snapshots.
#include "world.hpp"

namespace owsgd {
namespace {

// No bytes delete the record.
bool write_record(World &world, const std::string &name, const Bytes &data) {
    const std::span<const std::uint8_t> bytes = data.bytes();
    ows_write write{};
    write.kind = bytes.empty() ? OWS_WRITE_DELETE_RECORD : OWS_WRITE_RECORD;
    write.name = name.c_str();
    write.data = bytes.data();
    write.size = bytes.size();
    return world.write(ows_world_write, &write, 1U);
}

Bytes read_record(World &world, const std::string &name) {
    const void *data = nullptr;
    std::uint64_t size = 0;
    return world.call(ows_record_read, name.c_str(), &data, &size) ? make_bytes(data, size) : Bytes();
}

bool flush(World &world, double timeout_s) { return world.call(ows_world_flush, timeout_s, nullptr); }

// These two go on in the background, and an event tells how they end.
bool snapshot(World &world, const std::string &path) {
    return world.call(ows_world_snapshot, path.c_str(), 0.0, nullptr);
}

bool restore(World &world, const std::string &path) { return world.call(ows_world_restore, path.c_str(), nullptr); }

} // namespace

void bind_saves(const Class<World> &world) {
    world.method<write_record>("write_record");
    world.method<read_record>("read_record");
    world.method<flush>("flush");
    world.method<snapshot>("snapshot");
    world.method<restore>("restore");
}

} // namespace owsgd
