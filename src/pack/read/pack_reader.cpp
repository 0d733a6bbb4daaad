#include "pack/read/pack_reader.hpp"

#include "base/error.hpp"

namespace ows::pack {

PackStack::PackStack(const Catalog &catalog) noexcept
    : layers(catalog.schema().layers.size()), spaces(catalog.schema().spaces.size()) {
    for (std::size_t pack = 0; pack < catalog.pack_count(); ++pack) id = mix_bits(id + catalog.pack(pack).content_id());
    id |= 1U;
}

PackReader::Open::Open(const std::vector<std::string> &paths, io::FileSystem &files) : scanner(catalog, files) {
    for (const std::string &path : paths) catalog.mount(path, files);
}

Scanner &PackReader::scanner(const PackStack &stack) {
    if (open_ == nullptr) open_ = std::make_unique<Open>(paths_, files_);
    if (PackStack(open_->catalog).id == stack.id) return open_->scanner;
    throw Error(OWS_ERROR_UNAVAILABLE, "The packs have been replaced since the world opened them. Open it again.");
}

} // namespace ows::pack
