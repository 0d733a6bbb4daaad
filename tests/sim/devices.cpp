#include "sim/devices.hpp"

#include <owstream/generators.h>

namespace ows::test::sim {
namespace {

constexpr const char *generator_reason = "The noise is not ready.";

Devices &devices_of(void *user) { return *static_cast<Devices *>(user); }

ows_layer_desc describe_layer(int layer) {
    auto desc = sized<ows_layer_desc>();
    desc.name = layer_names[layer];
    std::ranges::copy(cell_size_of(layer), desc.cell_size);
    desc.lod_count = static_cast<std::uint32_t>(layer_levels[layer]);
    return desc;
}

} // namespace

Devices::Devices(const Plan &plan, const Model &model, Random &random) : plan_(plan), model_(model), random_(random) {
    allocator_.user = reader_.user = this;
    allocator_.allocate = [](void *user, std::uint64_t size) -> void * {
        Devices &self = devices_of(user);
        if (self.fails(self.faults.failed_allocation, "fault: allocation")) return nullptr;
        self.allocated_bytes_ += size;
        return ::operator new(size);
    };
    allocator_.deallocate = [](void *user, void *block, std::uint64_t size) {
        devices_of(user).allocated_bytes_ -= size;
        ::operator delete(block);
    };
    reader_.open = [](void *user, const char *path, std::uint64_t *file, std::uint64_t *size) {
        return devices_of(user).open_file(path, *file, *size);
    };
    reader_.read = [](void *user, const ows_request *request) { devices_of(user).take(*request); };
    reader_.close = [](void *user, std::uint64_t file) {
        expect(devices_of(user).files_.erase(file) == 1, "a file was closed twice");
    };
}

void Devices::plug_into(ows_world_desc &desc) {
    desc.allocator = &allocator_;
    desc.file_reader = plan_.is_soak ? nullptr : &reader_;
    desc.max_requests = most_requests_ = plan_.is_soak ? 64 : random_.pick({1U, 4U, 64U, 64U});
}

void Devices::add_bare_layers(ows_world *world) {
    ows_error error{};
    for (const int layer : {trees, sky}) {
        const ows_layer_desc desc = describe_layer(layer);
        expect(ows_layer_add(world, &desc, nullptr, &error) == OWS_OK, error.message);
    }
}

void Devices::add_layers(ows_world *world, double position_interval_s) {
    ows_error error{};
    if (position_interval_s > 0) {
        const ows_entity_layer_desc desc{sizeof(desc),
                                         0,
                                         layer_names[things],
                                         {cell_units, cell_units, 0},
                                         position_interval_s,
                                         plan_.is_by_bounds(things) ? unsigned{OWS_LAYER_BY_BOUNDS} : 0U,
                                         0};
        expect(ows_entity_layer_add(world, &desc, nullptr, &error) == OWS_OK, error.message);
    }
    for (const int layer : {trees, sky}) {
        ows_layer_desc desc = describe_layer(layer);
        if (layer == sky && plan_.filled[sky]) {
            desc.source = reader_.read;
            desc.user = this;
            desc.max_chunk_bytes = most_made_bytes;
        }
        expect(ows_layer_add(world, &desc, nullptr, &error) == OWS_OK, error.message);
    }
    for (const int layer : {ground, things, tiles, trees}) {
        if (!plan_.filled[layer]) continue;
        const ows_generator_input input{ground, 1, {}};
        auto desc = sized<ows_generator_desc>();
        desc.layer = static_cast<std::uint32_t>(layer);
        desc.generate = [](void *user, ows_scope *scope, const ows_key *key, std::uint64_t seed) {
            expect(seed == world_seed, "a generator was given the seed", seed);
            return devices_of(user).generate(scope, Id::of(*key));
        };
        desc.user = this;
        desc.max_chunk_bytes = layer == things ? most_made_things_bytes : most_made_bytes;
        desc.inputs = &input;
        desc.input_count = layer == trees ? 1 : 0;
        desc.flags = plan_.keeps && random_.chance(0.7) ? OWS_GENERATOR_KEEP : 0;
        if (desc.flags != 0) trace.note("generator that keeps", layer);
        desc.version = generator_version(plan_, layer);
        if (layer == things && plan_.has_entity_keys) {
            desc.version = ++things_version_;
            desc.flags |= OWS_GENERATOR_ENTITY_KEYS | OWS_GENERATOR_UPGRADE;
            trace.note(desc.version > 1 ? "new version of a generator with keys" : "generator with keys");
        }
        expect(ows_generator_add(world, &desc, &error) == OWS_OK, error.message);
    }
}

bool Devices::fails(double chance, const char *what) {
    if (!random_.chance(chance)) return false;
    ++failures;
    trace.note(what);
    return true;
}

ows_status Devices::open_file(const char *path, std::uint64_t &file, std::uint64_t &size) {
    const auto found = plan_.land->files.find(path);
    if (found == plan_.land->files.end()) return OWS_ERROR_ABSENT;
    if (fails(faults.failed_read, "fault: open")) return OWS_ERROR_UNAVAILABLE;
    files_[file = ++last_file_] = &found->second;
    size = found->second.size();
    return OWS_OK;
}

void Devices::take(const ows_request &request) {
    const Open open{request, request.buffer == nullptr ? model_.pristine(Id::of(request.key)) : std::nullopt};
    if (answers_at_once || (request.flags & OWS_REQUEST_BLOCKING) != 0 || random_.chance(plan_.answers / 2))
        return complete(open);
    open_.push_back(open);
    trace.note("delayed request", Id::of(request.key), request.offset);
    expect(open_.size() <= most_requests_, "more requests are open than max_requests");
}

void Devices::answer(double chance) {
    for (std::size_t tries = open_.size(); tries > 0; --tries) {
        if (!random_.chance(chance)) continue;
        const auto place = random_.among(open_);
        const Open open = *place;
        open_.erase(place);
        complete(open);
    }
}

void Devices::complete(const Open &open) {
    const ows_request &request = open.request;
    ows_status status = OWS_OK;
    std::string bytes;
    if (request.buffer != nullptr) {
        expect(files_.contains(request.file), "a file was closed while it was being read");
        bytes = files_[request.file]->substr(request.offset, request.size);
    } else if (open.content) {
        bytes = open.content->bytes();
    } else {
        status = OWS_ERROR_ABSENT;
    }
    if (fails(faults.failed_read, "fault: failed read")) {
        status = OWS_ERROR_UNAVAILABLE;
    } else if (fails(faults.corrupt_read, "fault: corrupt read")) {
        ++corruptions;
        if (request.buffer == nullptr) {
            status = OWS_ERROR_CORRUPT;
        } else if (random_.chance(0.2)) {
            bytes.resize(random_.below(bytes.size()));
        } else {
            *random_.among(bytes) ^= 16;
        }
    }
    if (status != OWS_OK) bytes.clear();
    trace.note("answer", Id::of(request.key), request.offset, request.size, status);
    expect(ows_request_complete(request.world, request.id, status, bytes.data(), bytes.size(), nullptr) == OWS_OK,
           "an answer was refused");
}

// Without OWS_GENERATOR_ENTITY_KEYS, the keys must be ignored.
ows_status Devices::generate_things(ows_scope *scope, const Id &cell) const {
    Things made = plan_.land->things_in(cell, Land::Origin::generator);
    if (things_version_ % 2 == 1) std::ranges::reverse(made);
    GivenThings given;
    for (const Thing &thing : made) given.add(thing, (mix(thing.name % 4, 1) >> 2U) | 1U);
    return ows_scope_spawn_entities(scope, given.data(), given.count(), nullptr);
}

ows_status Devices::generate(ows_scope *scope, const Id &id) {
    trace.note("generate", id);
    if (fails(faults.failed_generator, "fault: generator")) {
        failed_generators_.insert(id);
        return ows_scope_fail(scope, OWS_ERROR_UNAVAILABLE, generator_reason, nullptr);
    }
    const Land &land = *plan_.land;
    expect(land.origin(id, model_.patched) == Land::Origin::gap, "the packs' chunk", id, "was generated over");
    if (id.layer == things) return generate_things(scope, id);
    std::uint64_t salt = 0;
    for (int step = -1; id.layer == trees && step <= 1; ++step) {
        const ows_key input = Id{id.x + step, id.y, 0, ground, id.space}.key();
        const void *data = nullptr;
        std::uint64_t size = 0;
        const ows_status status = ows_scope_read(scope, &input, &data, &size, nullptr);
        if (status != OWS_OK && status != OWS_ERROR_ABSENT) return status;
        salt = mix(salt, Content::of(data, size).tag);
    }
    const MaybeContent content = land.made(id, salt);
    if (!content) return OWS_OK;
    if (id.layer == tiles) {
        const ows_tile_box box = tile_box(id);
        return ows_scope_fill_tiles(scope, &box, tile_ids(content->tag).data(), nullptr, nullptr);
    }
    GivenWrites given;
    given.add(OWS_WRITE_CHUNK, id, *content);
    return ows_scope_write(scope, given.data(), 1, nullptr);
}

// A tree's generator reads the ground, and so may fail for the reason of the ground's.
void Devices::check_reason(const Id &id, std::string_view text) const {
    if (text.find(generator_reason) == text.npos) return;
    trace.note("generator's own reason", id);
    expect(failed_generators_.contains(id) || id.layer == trees, "the chunk", id, "has the reason of another");
}

void Devices::check_released() const {
    expect(open_.empty(), "the world has gone with requests open");
    expect(files_.empty(), "the world has gone with files open");
    expect(allocated_bytes_ == 0, "the world has gone with", allocated_bytes_, "bytes allocated");
}

} // namespace ows::test::sim
