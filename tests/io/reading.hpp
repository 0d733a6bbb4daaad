#pragma once

// The ways in which a world reads its packs besides streaming them.

#include <owstream/generators.h>

#include "support/host.hpp"

namespace ows::test {

// The chunk's bytes from a blocking read, or else the error's message.
inline std::string read_now(Host &host, const Id &id, ows_status expected = OWS_OK) {
    const ows_key key = id.key();
    const void *data = nullptr;
    std::uint64_t size = 0;
    const ows_status status = ows_chunk_read(host.world, &key, &data, &size, &host.error);
    CHECK(status == expected);
    return status == OWS_OK ? std::string(static_cast<const char *>(data), size) : std::string(host.error.message);
}

// Adds layer 1, with cells of 10 by 10, whose generator copies the chunks of layer 0.
inline void add_copying_generator(Host &host) {
    auto layer = sized<ows_layer_desc>();
    layer.name = "copy";
    layer.cell_size[0] = layer.cell_size[1] = 10;
    auto desc = sized<ows_generator_desc>();
    REQUIRE(ows_layer_add(host.world, &layer, &desc.layer, nullptr) == OWS_OK);
    const ows_generator_input input{};
    desc.inputs = &input;
    desc.input_count = 1;
    desc.generate = [](void *, ows_scope *scope, const ows_key *key, std::uint64_t) {
        const ows_key ground = Id{key->x, key->y}.key();
        ows_write write{};
        write.key = *key;
        const ows_status status = ows_scope_read(scope, &ground, &write.data, &write.size, nullptr);
        if (status != OWS_OK) return status == OWS_ERROR_ABSENT ? ows_status{OWS_OK} : status;
        return ows_scope_write(scope, &write, 1, nullptr);
    };
    REQUIRE(ows_generator_add(host.world, &desc, nullptr) == OWS_OK);
}

} // namespace ows::test
