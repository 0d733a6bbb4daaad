#include "save/backend.hpp"

#include "base/error.hpp"

#include <xxhash.h>

namespace ows::save {

void Backend::identify(const pack::Catalog &catalog) {
    world_name_ = catalog.schema().name;
    stack_ = pack::PackStack(catalog);
}

void Backend::open(const std::string &path, const std::string &snapshot) {
    file_ = open_save(path, snapshot, world_name_);
    is_open_ = true;
}

SaveFile &Backend::file() {
    const std::scoped_lock lock(mutex_);
    if (file_ == nullptr) open("", "");
    return *file_;
}

void Backend::read_chunk(const pack::Schema &schema, const Key &saved_key, io::Payload &payload) {
    const std::vector<std::string> names = file().read_chunk(saved_key, payload.host_bytes());
    for (std::size_t i = 0; i < payload.asset_count; ++i) {
        // A patch may have removed the asset, which is no reason to withhold what the player made.
        const std::uint32_t number = i < names.size() ? schema.find_asset(names[i]).value_or(no_id) : no_id;
        std::memcpy(&payload.bytes()[payload.host_size() + (4 * i)], &number, sizeof(number));
    }
}

SavedBase Backend::base_of(const Key &key) {
    if (!stack_.may_have(key)) return {stack_.id, 0};
    try {
        const auto content = bases_.scanner(stack_).read(key);
        return {stack_.id, content ? XXH3_64bits(content->bytes.data(), content->bytes.size()) | 1U : 0};
    } catch (const Error &) {
        return {};
    }
}

} // namespace ows::save
