#include "common/world.hpp"

#include "common/text.hpp"

#include <algorithm>

namespace ows::tools {
namespace {

ows_world_desc desc_without_threads() {
    auto desc = sized<ows_world_desc>();
    desc.workers = OWS_NONE;
    return desc;
}

template <class Info>
size_t find_named(const std::vector<Info> &infos, const std::string &name, const char *noun, const std::string &path) {
    std::vector<std::string> names;
    for (const Info &info : infos) {
        if (name == info.name) return names.size();
        names.push_back(excerpt(info.name));
    }
    refuse("{} has no {} named {}. It has: {}.", path, noun, excerpt(name), listed(names, 20));
}

} // namespace

World::World(const WorldFiles &files) : World(files, desc_without_threads()) {}

World::World(const WorldFiles &files, ows_world_desc desc) : path_(files.path) {
    std::vector<const char *> patches;
    patches.reserve(files.patches.size());
    for (const std::string &patch : files.patches) patches.push_back(patch.c_str());
    desc.path = files.path.c_str();
    desc.patches = patches.data();
    desc.patch_count = static_cast<uint32_t>(patches.size());
    ows_error error{};
    check(ows_world_open(&desc, &world_, &error), error);
    describe();
}

World::~World() {
    if (ows_world_close(world_, 0, nullptr) != OWS_OK) ows_world_abandon(world_, nullptr, nullptr);
}

void World::describe() {
    auto info = sized<ows_world_info>();
    check(ows_world_get_info(world_, &info));
    name_ = info.name;
    layers_.resize(info.layer_count, sized<ows_layer_info>());
    for (uint32_t layer = 0; layer < info.layer_count; ++layer)
        check(ows_layer_get_info(world_, layer, &layers_[layer]));
    spaces_.resize(info.space_count, sized<ows_space_info>());
    for (uint32_t space = 0; space < info.space_count; ++space)
        check(ows_space_get_info(world_, space, &spaces_[space]));
}

ows_stats World::stats() const {
    auto result = sized<ows_stats>();
    check(ows_world_get_stats(world_, &result));
    return result;
}

uint8_t World::find_layer(const std::string &name) const {
    return static_cast<uint8_t>(find_named(layers_, name, "layer", path_));
}

uint16_t World::find_space(const std::string &name) const {
    return static_cast<uint16_t>(find_named(spaces_, name, "space", path_));
}

bool World::is_sliced(size_t axis) const {
    return std::any_of(layers_.begin(), layers_.end(), [&](const auto &layer) { return layer.cell_size[axis] > 0; });
}

void World::for_each_chunk(const std::function<void(const ows_chunk_entry &)> &visit) const {
    std::vector<ows_chunk_entry> entries(4096);
    ows_key last{};
    for (const ows_key *after = nullptr;; after = &last) {
        uint32_t count = 0;
        ows_error error{};
        check(ows_world_list(world_, after, entries.data(), static_cast<uint32_t>(entries.size()), &count, &error),
              error);
        if (count == 0) return;
        for (uint32_t i = 0; i < count; ++i) visit(entries[i]);
        last = entries[count - 1].key;
    }
}

std::span<const unsigned char> World::read(const ows_key &key) const {
    const void *data = nullptr;
    uint64_t size = 0;
    ows_error error{};
    check(ows_chunk_read(world_, &key, &data, &size, &error), error);
    return {static_cast<const unsigned char *>(data), static_cast<size_t>(size)};
}

std::array<size_t, 3> sliced_axes_first(const std::array<bool, 3> &sliced) {
    std::array<size_t, 3> axes{};
    size_t count = 0;
    for (const bool wanted : {true, false})
        for (size_t axis = 0; axis < 3; ++axis)
            if (sliced[axis] == wanted) axes[count++] = axis;
    return axes;
}

} // namespace ows::tools
