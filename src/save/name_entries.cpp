#include "save/name_entries.hpp"

#include "format/fields.hpp"
#include "format/manifest.hpp"

namespace ows::save::entry {

std::string checked_name(std::string_view name) {
    format::expect(name.size() <= OWS_MAX_NAME_BYTES, "a name is longer than 1024 bytes");
    return std::string(name);
}

// The library's own names may hold a whole name of the host's.
std::string checked_record_name(std::string_view name) {
    format::expect(name.size() <= std::size_t{2} * OWS_MAX_NAME_BYTES, "a name is longer than 2048 bytes");
    return std::string(name);
}

format::Bytes encode(const SavedNames::Layer &layer) {
    format::FieldWriter fields;
    fields.text(layer.name);
    fields.bytes(std::as_bytes(std::span(layer.cell_size)));
    fields.text(layer.format);
    fields.bytes(layer.parameters);
    return fields.take();
}

void check(const SavedNames::Layer &layer) {
    checked_name(layer.name);
    checked_name(layer.format);
    format::expect(layer.parameters.size() <= format::max_metadata_bytes, "a layer's parameters are too long");
    try {
        check_cell_size(layer.cell_size);
    } catch (const Error &) {
        throw format::Malformed("its layer \"" + layer.name + "\" has an impossible cell size");
    }
}

SavedNames::Layer decode_layer(format::ByteView value) {
    format::FieldReader fields(value);
    SavedNames::Layer layer{std::string(fields.text())};
    const format::ByteView size = fields.bytes();
    format::expect(size.size() == sizeof(Vec3), "a layer's cell size is wrong");
    layer.cell_size = format::load<Vec3>(size.data());
    layer.format = fields.text();
    const format::ByteView parameters = fields.bytes();
    layer.parameters.assign(parameters.begin(), parameters.end());
    check(layer);
    return layer;
}

} // namespace ows::save::entry
