// OwsNativePack: writes a pack of entities and assets, for the baker.
#pragma once

#include "values.hpp"

namespace owsgd {

struct PackWriter : Fallible {
    static constexpr const char *class_name = "OwsNativePack";

    PackWriter() = default;
    PackWriter(const PackWriter &) = delete;
    PackWriter &operator=(const PackWriter &) = delete;
    ~PackWriter() { ows_pack_discard(handle); }

    ows_pack *handle = nullptr;
};

void bind_pack_writer();

} // namespace owsgd
