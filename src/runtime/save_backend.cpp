#include "runtime/save_backend.hpp"

#include "base/error.hpp"

#include <xxhash.h>

namespace ows::runtime {

void SaveBackend::identify(const pack::Catalog &catalog) {
    world_name_ = catalog.schema().name;
    stack_ = pack::PackStack(catalog);
}

void SaveBackend::open(const std::string &path, const std::string &snapshot) {
    file_ = save::open_save(path, snapshot, world_name_);
}

save::SaveFile &SaveBackend::file() {
    const std::scoped_lock lock(mutex_);
    if (file_ == nullptr) open("", "");
    return *file_;
}

save::SavedBase SaveBackend::base_of(const Key &key) {
    if (!stack_.may_have(key)) return {stack_.id, 0};
    try {
        const auto content = bases_.scanner(stack_).read(key);
        return {stack_.id, content ? XXH3_64bits(content->bytes.data(), content->bytes.size()) | 1U : 0};
    } catch (const Error &) {
        return {};
    }
}

} // namespace ows::runtime
