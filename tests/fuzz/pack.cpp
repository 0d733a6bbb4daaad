// The files of a world: index.ows, which may have slices beside it, and perhaps patch.ows.

#include "fuzz/tour.hpp"
#include "support/forge.hpp"

void ows::fuzz::run(std::string_view input) {
    auto desc = sized<ows_world_desc>();
    const char *const patch = "patch.ows";
    desc.path = ".";
    desc.patches = &patch;
    for (const File &file : split_files(input)) {
        const auto view = std::as_bytes(std::span(file.bytes));
        format::Bytes bytes(view.begin(), view.end());
        test::repair_checksums(bytes);
        write_file(file.name, {reinterpret_cast<const char *>(bytes.data()), bytes.size()});
        if (file.name == patch) desc.patch_count = 1;
    }
    tour(desc);
}
