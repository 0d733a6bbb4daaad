#include "faults/host.hpp"

#include <owstream/inspect.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <span>

namespace ows::faults {
namespace {

Host &host_of(void *user) { return *static_cast<Host *>(user); }

void answer(const ows_request &request, bool fail, const void *data, std::uint64_t size) {
    const std::string reason = "the device has been unplugged";
    const Running running(Running::library);
    ows_request_complete(request.world, request.id, fail ? OWS_ERROR_UNAVAILABLE : OWS_OK, fail ? reason.data() : data,
                         fail ? reason.size() : size, nullptr);
}

thread_local std::uint64_t open_zones = 0;

void watch(ows_world_desc &desc) {
    desc.on_log = [](void *, std::uint32_t, const char *text) {
        const Running running(Running::test);
        if (!std::string_view(text).ends_with('.')) complain(std::string("the log has no sentence: ") + text);
    };
    desc.on_zone_begin = [](void *, const char *) { return ++open_zones; };
    desc.on_zone_end = [](void *, const char *name, std::uint64_t depth) {
        const Running running(Running::test);
        if (open_zones-- != depth) complain(std::string("a zone ends out of turn: ") + name);
    };
}

} // namespace

void Host::answer_source(void *, const ows_request *request) {
    const bool fail = fails(Kind::reader);
    const Running running(Running::test);
    const std::string bytes = packed_bytes(request->key);
    answer(*request, fail, bytes.data(), bytes.size());
}

ows_world_desc Host::describe(bool polls, bool reads_files) {
    allocator_ = sized<ows_allocator>();
    allocator_.user = this;
    allocator_.allocate = [](void *user, std::uint64_t size) -> void * {
        if (fails(Kind::allocator)) return nullptr;
        host_of(user).allocated_bytes_ += static_cast<std::int64_t>(size);
        return std::malloc(size);
    };
    allocator_.deallocate = [](void *user, void *block, std::uint64_t size) {
        host_of(user).allocated_bytes_ -= static_cast<std::int64_t>(size);
        std::free(block);
    };
    reader_ = sized<ows_file_reader>();
    reader_.user = this;
    reader_.open = [](void *user, const char *path, std::uint64_t *file, std::uint64_t *size) -> ows_status {
        if (fails(Kind::reader)) return OWS_ERROR_UNAVAILABLE;
        const Running running(Running::test);
        struct stat status{};
        if (::stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return OWS_ERROR_ABSENT;
        *file = static_cast<std::uint64_t>(::open(path, O_RDONLY));
        *size = static_cast<std::uint64_t>(status.st_size);
        ++host_of(user).open_files_;
        return OWS_OK;
    };
    reader_.read = [](void *, const ows_request *request) {
        const bool fail = fails(Kind::reader);
        const Running running(Running::test);
        const ssize_t size = ::pread(static_cast<int>(request->file), request->buffer, request->size,
                                     static_cast<off_t>(request->offset));
        answer(*request, fail, request->buffer, static_cast<std::uint64_t>(size));
    };
    reader_.close = [](void *user, std::uint64_t file) {
        ::close(static_cast<int>(file));
        --host_of(user).open_files_;
    };

    auto desc = sized<ows_world_desc>();
    desc.user = this;
    desc.allocator = &allocator_;
    desc.file_reader = reads_files ? &reader_ : nullptr;
    desc.on_event = [](void *user, ows_world *, const ows_event *event) {
        const Running running(Running::test);
        host_of(user).take(*event);
    };
    if (polls) desc.on_event = nullptr;
    desc.on_marked = [](void *user, ows_world *, const ows_key *, std::uint32_t) {
        const Running running(Running::test);
        host_of(user).on_marked();
    };
    desc.prepare = [](void *user, const ows_key *key, const void *, std::uint64_t) {
        const Running running(Running::test);
        Host &host = host_of(user);
        const std::scoped_lock lock(host.mutex_);
        void *result = reinterpret_cast<void *>(++host.last_prepared_); // NOLINT(*-int-to-ptr)
        host.prepared_.emplace(result, text_of(*key) + ", number " + std::to_string(host.last_prepared_));
        return result;
    };
    desc.dispose = [](void *user, const ows_key *, void *prepared) {
        const Running running(Running::test);
        const std::scoped_lock lock(host_of(user).mutex_);
        if (host_of(user).prepared_.erase(prepared) == 0) complain("a prepared result was disposed of twice");
    };
    watch(desc);
    return desc;
}

void Host::hold(const std::string &thing, bool holds) {
    if (holds ? !held_.insert(thing).second : held_.erase(thing) == 0)
        complain(thing + (holds ? " came twice" : " left without having come"));
}

void Host::check_bytes(const ows_event &event) {
    if (event.key.layer == walls || event.key.layer == things || event.data == nullptr) return;
    const std::string bytes(static_cast<const char *>(event.data), event.size);
    if (bytes != packed_bytes(event.key) && !written.contains(bytes)) complain(text_of(event.key) + " has wrong bytes");
    const std::scoped_lock lock(mutex_);
    if (prepares && !prepared_.contains(event.prepared)) complain(text_of(event.key) + " lacks its prepared result");
}

void Host::take(const ows_event &event) {
    const std::string chunk = text_of(event.key);
    switch (event.kind) {
    case OWS_EVENT_LOAD:
    case OWS_EVENT_EVICT:
        hold(chunk, event.kind == OWS_EVENT_LOAD);
        if (has("shown " + chunk)) complain(chunk + " left while it was shown");
        [[fallthrough]];
    case OWS_EVENT_CHANGE: check_bytes(event); break;
    case OWS_EVENT_SHOW:
    case OWS_EVENT_HIDE: hold("shown " + chunk, event.kind == OWS_EVENT_SHOW); break;
    case OWS_EVENT_ASSET_LOAD:
    case OWS_EVENT_ASSET_EVICT:
        hold(event.text, event.kind == OWS_EVENT_ASSET_LOAD);
        if (has("a tree with a long name") && !has("bark")) complain("an asset is without the one that it needs");
        break;
    case OWS_EVENT_ENTITIES_APPEAR:
    case OWS_EVENT_ENTITIES_DISAPPEAR:
        for (const ows_entity &entity : std::span(static_cast<const ows_entity *>(event.data), event.count))
            hold("entity " + std::to_string(entity.id), event.kind == OWS_EVENT_ENTITIES_APPEAR);
        break;
    default: break;
    }
    // Close cancels a restore that the failures have kept waiting.
    if (event.status != OWS_OK && !(event.status == OWS_ERROR_CANCELLED && has_failed())) {
        ows_error error{event.status, {}};
        std::string(event.text).copy(error.message, sizeof(error.message) - 1);
        judge("an event", event.status, error);
    }
    if (on_event) on_event(event);
}

void Host::drain(ows_world *world) {
    std::array<ows_event, 5> events{};
    for (std::uint32_t count = 0; OWS_DOES(ows_world_poll, world, events.data(), 5U, &count) && count > 0;) {
        for (std::uint32_t i = 0; i < count; ++i) take(events[i]);
    }
}

void Host::check_balance(bool abandoned) const {
    if (open_zones != 0) complain("a zone never ended");
    if (!abandoned && !held_.empty()) complain(*held_.begin() + " was never taken back");
    for (const auto &[result, name] : prepared_) complain("what was prepared for " + name + " was never disposed of");
    if (allocated_bytes_ != 0) complain("the host's allocator did not get everything back");
    if (open_files_ != 0) complain("a file of the host's reader was left open");
}

void look_inside(ows_world *world, ows_observer observer) {
    auto stats = sized<ows_layer_stats>();
    auto times = sized<ows_phase_times>();
    auto info = sized<ows_chunk_info>();
    OWS_CALL(ows_layer_get_stats, world, std::uint32_t{ground}, &stats);
    OWS_CALL(ows_world_get_phase_times, world, &times);
    for (const ows_key &key : {ows_key{1, 1, 0, 0, ground, 0}, ows_key{0, 0, 0, 0, OWS_ASSET_LAYER, 0}})
        OWS_CALL(ows_chunk_get_info, world, &key, &info);
    ows_observer_entry entry{};
    std::uint32_t count = 0;
    if (!OWS_DOES(ows_observer_list, world, &entry, 1U, &count)) return;
    if (count != 1 || entry.observer != observer) complain("the observer is not listed");
    const ows_key first{INT32_MIN, INT32_MIN, INT32_MIN, 0, 0, 0}, last{INT32_MAX, INT32_MAX, INT32_MAX, 9, 9, 9};
    const ows_cell_query query{sizeof query, 0, first, last, observer};
    std::array<ows_cell_entry, 4> cells{};
    if (OWS_DOES(ows_cell_list, world, &query, cells.data(), 4U, &count) && count != entry.wanted_cells)
        complain("the lists of observers and of cells disagree");
}

void abandon(ows_world *world) {
    std::atomic<bool> released = false;
    const auto on_released = [](void *flag) { *static_cast<std::atomic<bool> *>(flag) = true; };
    if (!OWS_DOES(ows_world_abandon, world, +on_released, &released)) return complain("it cannot be abandoned");
    while (!released) usleep(100);
}

} // namespace ows::faults
