#include "file_reader.hpp"

#include "values.hpp"

#include <bit>
#include <memory>
#include <mutex>

namespace owsgd {
namespace {

constexpr int read_mode = 1; // FileAccess.READ

struct File {
    Variant access;
    // A FileAccess has one cursor.
    std::mutex cursor;
};

File *file_of(std::uint64_t handle) noexcept { return std::bit_cast<File *>(handle); }

ows_status open_file(void *, const char *path, std::uint64_t *out_file, std::uint64_t *out_size) try {
    GDExtensionObjectPtr singleton = engine.global_get_singleton(Name("ClassDB").get());
    const Variant classes = Variant::from_typed(GDEXTENSION_VARIANT_TYPE_OBJECT, static_cast<void *>(&singleton));
    if (!classes.call("class_call_static", {"FileAccess", "file_exists", path}).flag()) return OWS_ERROR_ABSENT;
    auto file = std::make_unique<File>();
    file->access = classes.call("class_call_static", {"FileAccess", "open", path, read_mode});
    if (!file->access.flag()) return OWS_ERROR_UNAVAILABLE;
    *out_size = file->access.call("get_length").integer<std::uint64_t>();
    *out_file = std::bit_cast<std::uint64_t>(file.release());
    return OWS_OK;
} catch (const std::exception &) {
    return OWS_ERROR_UNAVAILABLE;
}

Variant read_at(File &file, std::uint64_t offset, std::uint64_t size) {
    const std::scoped_lock lock(file.cursor);
    file.access.call("seek", {offset});
    return file.access.call("get_buffer", {size});
}

void read_file(void *, const ows_request *request) try {
    const Variant buffer = read_at(*file_of(request->file), request->offset, request->size);
    const std::span<const std::uint8_t> bytes = buffer.bytes();
    ows_request_complete(request->world, request->id, OWS_OK, bytes.data(), bytes.size(), nullptr);
} catch (const std::exception &failure) {
    const std::string_view reason = failure.what();
    ows_request_complete(request->world, request->id, OWS_ERROR_UNAVAILABLE, reason.data(), reason.size(), nullptr);
}

void close_file(void *, std::uint64_t file) { delete file_of(file); }

} // namespace

ows_file_reader godot_file_reader() noexcept {
    auto reader = sized<ows_file_reader>();
    reader.open = open_file;
    reader.read = read_file;
    reader.close = close_file;
    return reader;
}

} // namespace owsgd
