#include "runtime/save_backend.hpp"

#include "base/error.hpp"

#include <xxhash.h>

namespace ows::runtime {
namespace {

std::uint64_t stack_of(const store::Catalog &catalog) noexcept {
    std::uint64_t stack = 0;
    for (std::size_t pack = 0; pack < catalog.pack_count(); ++pack)
        stack = mix_bits(stack + catalog.pack(pack).content_id());
    return stack | 1U;
}

} // namespace

SaveBackend::Packs::Packs(const std::vector<std::string> &paths, store::FileSystem &files) : scanner(catalog, files) {
    for (const std::string &path : paths) catalog.mount(path, files);
}

void SaveBackend::identify(const store::Catalog &catalog) {
    world_name_ = catalog.schema().name;
    stack_ = stack_of(catalog);
    pack_layers_ = catalog.schema().layers.size();
    pack_spaces_ = catalog.schema().spaces.size();
}

void SaveBackend::open(const std::string &path, const std::string &snapshot) {
    file_ = store::open_save(path, snapshot, world_name_);
}

store::SaveFile &SaveBackend::file() {
    const std::scoped_lock lock(mutex_);
    if (file_ == nullptr) open("", "");
    return *file_;
}

store::SavedBase SaveBackend::base_of(const Key &key) {
    if (key.layer >= pack_layers_ || key.space >= pack_spaces_) return {stack_, 0};
    try {
        if (bases_ == nullptr) bases_ = std::make_unique<Packs>(packs_, files_);
        // The files have been replaced since the world opened them.
        if (stack_of(bases_->catalog) != stack_) return {};
        const auto content = bases_->scanner.read(key);
        return {stack_, content ? XXH3_64bits(content->bytes.data(), content->bytes.size()) | 1U : 0};
    } catch (const Error &) {
        return {};
    }
}

} // namespace ows::runtime
