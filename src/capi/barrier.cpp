#include "capi/barrier.hpp"

#include "world/out_of_memory_latch.hpp"

#include <flatbuffers/util.h>

#include <new>
#include <string_view>
#include <system_error>

namespace ows::capi {

ows_status report(ows_error *error, ows_status status, std::string_view message) noexcept {
    if (error == nullptr) return status;
    std::size_t size = std::min(message.size(), sizeof(error->message) - 1);
    // Cut between characters, so that the message stays UTF-8.
    while (size > 0 && size < message.size() && (static_cast<unsigned char>(message[size]) & 0xC0U) == 0x80U) --size;
    error->status = status;
    message.copy(error->message, size);
    error->message[size] = '\0';
    return status;
}

ows_status report_current_exception(ows_error *error) noexcept {
    try {
        throw;
    } catch (const Error &failure) {
        return report(error, failure.status(), failure.what());
    } catch (const world::Stopped &stop) {
        return report(error, OWS_ERROR_NO_MEMORY, stop.what());
    } catch (const std::bad_alloc &) {
        return report(error, OWS_ERROR_NO_MEMORY, "There is not enough memory.");
    } catch (const std::system_error &failure) {
        if (failure.code() != std::errc::resource_unavailable_try_again)
            return report(error, OWS_ERROR_INTERNAL, failure.what());
        return report(error, OWS_ERROR_NO_MEMORY, "Cannot start a thread. End some, or raise the system's limit.");
    } catch (const std::exception &failure) {
        return report(error, OWS_ERROR_INTERNAL, failure.what());
    } catch (...) {
        return report(error, OWS_ERROR_INTERNAL, "A callback threw an exception.");
    }
}

void refuse_null(const char *name) { throw Error(OWS_ERROR_ARGUMENT, std::string(name) + " must not be null."); }

void refuse_reserved(const char *name) {
    throw Error(OWS_ERROR_ARGUMENT, std::string(name) + ".reserved is not 0. Zero the struct before you fill it in.");
}

std::size_t checked_struct_size(const void *sized, const char *name) {
    if (sized == nullptr) refuse_null(name);
    std::uint32_t size = 0;
    std::memcpy(&size, sized, sizeof(size));
    // Every growable struct is a whole number of 8-byte words, so no accepted size cuts a field.
    if (size == 0 || size % 8 != 0 || size > 4096) {
        throw Error(OWS_ERROR_ARGUMENT, std::string(name) + ".struct_size is " + std::to_string(size) +
                                            ". Zero the struct and set struct_size to its sizeof.");
    }
    return size;
}

void refuse_unknown_fields(const void *sized, std::size_t known_size, const char *name) {
    const std::size_t size = checked_struct_size(sized, name);
    const auto *bytes = static_cast<const unsigned char *>(sized);
    if (size > known_size && std::any_of(bytes + known_size, bytes + size, [](auto byte) { return byte != 0; })) {
        throw Error(OWS_ERROR_UNSUPPORTED, std::string(name) + " sets a field that owstream " OWS_VERSION_TEXT
                                                               " does not have. Use a newer library.");
    }
}

std::span<const std::byte> read_content(const void *data, std::uint64_t size, std::uint64_t limit, const char *name) {
    if (size > limit) {
        throw Error(OWS_ERROR_ARGUMENT, std::string(name) + " has " + std::to_string(size) +
                                            " bytes, and the limit is " + std::to_string(limit >> 20U) + " MiB.");
    }
    if (size != 0 && data == nullptr) refuse_null(name);
    return {static_cast<const std::byte *>(data), static_cast<std::size_t>(size)};
}

bool is_name(std::string_view text) noexcept {
    bool valid = !text.empty() && text.size() <= OWS_MAX_NAME_BYTES;
    for (const char *at = text.data(); valid && at < text.data() + text.size();) valid = flatbuffers::FromUTF8(&at) > 0;
    return valid;
}

std::string_view view_name(const char *text, const char *what) {
    if (text == nullptr) refuse_null(what);
    std::size_t size = 0;
    while (size <= OWS_MAX_NAME_BYTES && text[size] != '\0') ++size;
    if (!is_name({text, size}))
        throw Error(OWS_ERROR_ARGUMENT, std::string(what) + " must be from 1 to 1024 bytes of UTF-8.");
    return {text, size};
}

} // namespace ows::capi
