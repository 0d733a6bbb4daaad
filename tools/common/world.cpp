#include "common/world.hpp"

#include "common/credentials.hpp"
#include "common/text.hpp"

#include <algorithm>
#include <cmath>

namespace ows::tools {
namespace {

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

World::World(const WorldFiles &files) { open_whole(files, 0); }

World::World(const WorldFiles &files, Feedback &feedback, Damage damage)
    : relay_(std::in_place, feedback, "Converting") {
    open_whole(files, damage == Damage::is_noted ? uint32_t{OWS_SAVE_SALVAGE} : 0);
}

World::World(const WorldFiles &files, ows_world_desc desc) { open(files, desc); }

void World::open_whole(const WorldFiles &files, uint32_t save_flags) {
    auto desc = sized<ows_world_desc>();
    desc.workers = OWS_NONE;
    if (files.save.empty()) return open(files, desc);
    desc.save = files.save.c_str();
    desc.save_flags = save_flags | OWS_SAVE_READ_ONLY;
    desc.frame_budget_s = INFINITY;
    desc.user = this;
    desc.on_event = [](void *user, ows_world *, const ows_event *event) {
        if (event->kind == OWS_EVENT_SAVE_DAMAGED) static_cast<World *>(user)->damage_.emplace_back(event->text);
    };
    desc.on_progress = [](void *user, uint64_t done, uint64_t total) {
        std::optional<Relay> &relay = static_cast<World *>(user)->relay_;
        return relay ? relay->progress(done, total) : 0;
    };
    try {
        open(files, desc);
        ows_error error{};
        check(ows_world_add_saved_layers(world_, &error), error);
        describe();
    } catch (...) {
        close();
        if (relay_) relay_->rethrow();
        throw;
    }
}

void World::open(const WorldFiles &files, ows_world_desc desc) {
    const bool is_save_alone = files.path.empty() && !files.save.empty();
    path_ = without_credentials(is_save_alone ? files.save : files.path);
    const std::vector<const char *> patches = c_strings(files.patches);
    const std::vector<const char *> headers = c_strings(files.http.headers);
    auto http = desc.http != nullptr ? *desc.http : sized<ows_http_desc>();
    http.headers = headers.data();
    http.header_count = static_cast<uint32_t>(headers.size());
    if (!files.http.cache.empty()) http.cache = files.http.cache.c_str();
    http.cache_bytes = files.http.cache_bytes;
    if (!files.http.ca_file.empty()) http.ca_file = files.http.ca_file.c_str();
    http.timeout_s = files.http.timeout_s;
    desc.http = &http;
    if (!files.path.empty()) desc.path = files.path.c_str();
    if (files.may_lack_base) desc.pack_flags = OWS_OPEN_WITHOUT_BASE;
    desc.patches = patches.data();
    desc.patch_count = static_cast<uint32_t>(patches.size());
    ows_error error{};
    check(ows_world_open(&desc, &world_, &error), error);
    describe();
}

World::~World() { close(); }

void World::close() noexcept {
    ows_status status = ows_world_close(world_, 30, nullptr);
    for (std::array<ows_event, 64> events{}; status == OWS_POLL_FIRST; status = ows_world_close(world_, 30, nullptr)) {
        for (uint32_t count = 1;
             count > 0 && ows_world_poll(world_, events.data(), events.size(), &count, nullptr) == OWS_OK;) {
        }
    }
    if (status != OWS_OK) ows_world_abandon(world_, nullptr, nullptr, nullptr);
}

void World::describe() {
    check(ows_world_get_info(world_, &info_, nullptr));
    layers_.resize(info_.layer_count, sized<ows_layer_info>());
    for (uint32_t layer = 0; layer < info_.layer_count; ++layer)
        check(ows_layer_get_info(world_, layer, &layers_[layer], nullptr));
    spaces_.resize(info_.space_count, sized<ows_space_info>());
    for (uint32_t space = 0; space < info_.space_count; ++space)
        check(ows_space_get_info(world_, space, &spaces_[space], nullptr));
}

std::vector<std::string> World::pool_names() const {
    std::vector<std::string> names;
    for (uint32_t pool = 0; pool < info_.pool_count; ++pool) {
        auto info = sized<ows_pool_info>();
        check(ows_pool_get_info(world_, pool, &info, nullptr));
        names.emplace_back(info.name);
    }
    return names;
}

std::vector<ows_pack_info> World::packs() const {
    std::vector<ows_pack_info> all(info_.pack_count, sized<ows_pack_info>());
    for (uint32_t pack = 0; pack < info_.pack_count; ++pack)
        check(ows_world_get_pack_info(world_, pack, &all[pack], nullptr));
    return all;
}

ows_stats World::stats() const {
    auto result = sized<ows_stats>();
    check(ows_world_get_stats(world_, &result, nullptr));
    return result;
}

ows_asset_info World::asset(uint32_t number) const {
    auto info = sized<ows_asset_info>();
    check(ows_asset_get_info(world_, number, &info, nullptr));
    return info;
}

uint32_t World::state_of(const ows_key &key) const {
    auto info = sized<ows_chunk_info>();
    check(ows_chunk_get_info(world_, &key, &info, nullptr));
    return info.state;
}

bool World::holds_entities(size_t layer) const { return std::string_view(layers_[layer].format) == entities_format; }

uint8_t World::add_layer(const std::string &name, const Vec3 &cell_size, uint32_t lod_count) {
    auto desc = sized<ows_layer_desc>();
    desc.name = name.c_str();
    std::ranges::copy(cell_size, desc.cell_size);
    desc.lod_count = lod_count;
    uint32_t layer = 0;
    ows_error error{};
    check(ows_layer_add(world_, &desc, &layer, &error), error);
    describe();
    return static_cast<uint8_t>(layer);
}

uint16_t World::add_space(const std::string &name) {
    uint32_t space = 0;
    ows_error error{};
    check(ows_space_add(world_, name.c_str(), &space, &error), error);
    if (space == spaces_.size())
        check(ows_space_get_info(world_, space, &spaces_.emplace_back(sized<ows_space_info>()), nullptr));
    return static_cast<uint16_t>(space);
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

std::array<size_t, 3> World::ground_axes() const {
    return sliced_axes_first({is_sliced(0), is_sliced(1), is_sliced(2)});
}

double World::finest_cell() const {
    double finest = 0;
    for (const ows_layer_info &layer : layers_) {
        const double side = *std::max_element(std::begin(layer.cell_size), std::end(layer.cell_size));
        if (side > 0 && (finest == 0 || side < finest)) finest = side;
    }
    return finest;
}

void World::for_each_chunk(const std::function<void(const ows_chunk_entry &)> &visit) const {
    std::vector<ows_chunk_entry> entries(4096);
    ows_key last{};
    for (const ows_key *after = nullptr;; after = &last) {
        uint32_t count = 0;
        ows_error error{};
        check(ows_chunk_list(world_, after, entries.data(), static_cast<uint32_t>(entries.size()), &count, &error),
              error);
        if (count == 0) return;
        for (uint32_t i = 0; i < count; ++i) visit(entries[i]);
        last = entries[count - 1].key;
    }
}

void World::for_each_record(const std::function<void(const char *name)> &visit) const {
    for (const char *name = nullptr;;) {
        uint32_t count = 0;
        ows_error error{};
        check(ows_record_list(world_, name, &name, 1, &count, &error), error);
        if (count == 0) return;
        visit(name);
    }
}

std::span<const unsigned char> World::read(const ows_key &key) const {
    const void *data = nullptr;
    uint64_t size = 0;
    ows_error error{};
    check(ows_chunk_read(world_, &key, &data, &size, &error), error);
    return {static_cast<const unsigned char *>(data), static_cast<size_t>(size)};
}

std::span<const char *const> World::needs_of_read() const {
    const char *const *names = nullptr;
    uint32_t count = 0;
    ows_error error{};
    check(ows_chunk_read_assets(world_, &names, &count, &error), error);
    return {names, count};
}

std::span<const unsigned char> World::read_record(const char *name) const {
    const void *data = nullptr;
    uint64_t size = 0;
    ows_error error{};
    check(ows_record_read(world_, name, &data, &size, &error), error);
    return {static_cast<const unsigned char *>(data), static_cast<size_t>(size)};
}

std::span<const ows_entity> World::read_entities(const ows_key &cell) const {
    const ows_entity *entities = nullptr;
    uint32_t count = 0;
    ows_error error{};
    check(ows_entity_read_cell(world_, &cell, &entities, &count, &error), error);
    return {entities, count};
}

bool World::holds_tiles(size_t layer) const { return std::string_view(layers_[layer].format) == tiles_format; }

std::span<const ows_tile_edit> World::read_tiles(const ows_key &cell) const {
    const ows_tile_edit *tiles = nullptr;
    uint32_t count = 0;
    ows_error error{};
    check(ows_tile_read_cell(world_, &cell, &tiles, &count, &error), error);
    return {tiles, count};
}

ows_tile_layer_desc World::tile_layer(size_t layer) const {
    auto desc = sized<ows_tile_layer_desc>();
    ows_error error{};
    check(ows_tile_layer_get_desc(world_, static_cast<uint32_t>(layer), &desc, &error), error);
    return desc;
}

std::vector<std::string> World::take_damage() const {
    ows_error error{};
    check(ows_world_update(world_, 0, &error), error);
    return std::exchange(damage_, {});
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
