#include "support/host.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace ows::test {
namespace {

Host &host_of(void *user) { return *static_cast<Host *>(user); }

std::string text_of(const void *data, std::uint64_t size) {
    return size > 0 ? std::string(static_cast<const char *>(data), size) : std::string();
}

} // namespace

Host::Host() {
    desc.user = allocator_.user = reader_.user = this;
    desc.workers = OWS_NONE;
    desc.lookahead_s = OWS_NONE;
    desc.clock = [](void *user) { return host_of(user).time_s.load(); };
    desc.allocator = &allocator_;
    allocator_.allocate = [](void *user, std::uint64_t size) -> void * {
        if (host_of(user).out_of_memory) return nullptr;
        host_of(user).allocated_bytes += static_cast<std::int64_t>(size);
        return ::operator new(size, std::align_val_t{16});
    };
    allocator_.deallocate = [](void *user, void *block, std::uint64_t size) {
        host_of(user).allocated_bytes -= static_cast<std::int64_t>(size);
        ::operator delete(block, std::align_val_t{16});
    };
    content = [this](const Id &id) { return bytes_for(id, chunk_bytes); };
}

Host::~Host() {
    on_event = nullptr;
    if (world != nullptr) close();
    CHECK(allocated_bytes == 0);
    CHECK(prepares == disposals);
    CHECK(open_files == 0);
}

void Host::use_prepare() {
    desc.prepare = [](void *user, const ows_key *, const void *data, std::uint64_t size) -> void * {
        ++host_of(user).prepares;
        return new std::string(text_of(data, size));
    };
    desc.dispose = [](void *user, const ows_key *, void *prepared) {
        ++host_of(user).disposals;
        delete static_cast<std::string *>(prepared);
    };
}

void Host::use_file_reader() {
    desc.file_reader = &reader_;
    reader_.open = [](void *user, const char *path, std::uint64_t *file, std::uint64_t *size) -> ows_status {
        Host &self = host_of(user);
        if (!std::filesystem::is_regular_file(path)) return OWS_ERROR_ABSENT;
        if (self.on_open) self.on_open(path);
        const std::scoped_lock lock(self.mutex);
        self.paths_.emplace_back(path);
        *file = self.paths_.size() - 1;
        *size = std::filesystem::file_size(path);
        self.most_open_files = std::max(self.most_open_files.load(), ++self.open_files);
        return OWS_OK;
    };
    reader_.read = [](void *user, const ows_request *request) { host_of(user).take(*request); };
    reader_.close = [](void *user, std::uint64_t) { --host_of(user).open_files; };
}

void Host::take(const ows_request &request) {
    {
        const std::scoped_lock lock(mutex);
        if (request.buffer == nullptr) asked.push_back(Id::of(request.key));
        if (holds && (request.flags & OWS_REQUEST_BLOCKING) == 0) {
            held.push_back(request);
            return;
        }
    }
    complete(request, OWS_OK);
}

void Host::complete(const ows_request &request, ows_status result) {
    std::string bytes;
    if (result == OWS_OK && request.buffer != nullptr) {
        const std::scoped_lock lock(mutex);
        std::ifstream file(paths_[request.file], std::ios::binary);
        bytes.resize(request.size);
        file.seekg(static_cast<std::streamoff>(request.offset))
            .read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
        bytes.resize(static_cast<std::size_t>(file.gcount()));
    } else if (result == OWS_OK) {
        const std::optional<std::string> found = content(Id::of(request.key));
        result = found ? OWS_OK : OWS_ERROR_ABSENT;
        bytes = found.value_or("");
    }
    CHECK(ows_request_complete(request.world, request.id, result, bytes.data(), bytes.size(), nullptr) == OWS_OK);
}

void Host::answer(std::size_t index, ows_status result) {
    std::unique_lock lock(mutex);
    const ows_request request = held.at(index);
    held.erase(held.begin() + static_cast<std::ptrdiff_t>(index));
    lock.unlock();
    complete(request, result);
    if (world != nullptr && desc.workers == OWS_NONE) CHECK(ows_world_run_jobs(world, 0, nullptr, nullptr) == OWS_OK);
}

void Host::answer_all() {
    std::unique_lock lock(mutex);
    holds = false;
    while (!held.empty()) {
        lock.unlock();
        answer();
        lock.lock();
    }
}

void Host::handle(const ows_event &event) {
    const Id id = Id::of(event.key);
    seen.push_back({event.kind, id, event.status, event.text, event.size});
    const bool leaves = event.kind == OWS_EVENT_EVICT || event.kind == OWS_EVENT_CHANGE;
    if (leaves) {
        const auto before = shown.find(id);
        REQUIRE(before != shown.end());
        const Shown &was = before->second;
        if (was.data != nullptr) CHECK(text_of(was.data, was.bytes.size()) == was.bytes);
        if (was.prepared != nullptr) CHECK(*static_cast<std::string *>(was.prepared) == was.bytes);
        if (event.kind == OWS_EVENT_EVICT) CHECK((event.data == was.data && event.prepared == was.prepared));
        shown.erase(before);
    }
    if (event.kind == OWS_EVENT_LOAD || event.kind == OWS_EVENT_CHANGE) {
        const Shown now{event.data, text_of(event.data, event.size), event.prepared};
        CHECK(reinterpret_cast<std::uintptr_t>(event.data) % 16 == 0);
        CHECK((event.prepared != nullptr) == (desc.prepare != nullptr));
        CHECK(shown.emplace(id, now).second);
    }
    if (on_event) on_event(event);
}

ows_status Host::try_open(const char *path, const std::vector<std::string> &patches) {
    std::vector<const char *> names(patches.size());
    std::ranges::transform(patches, names.begin(), [](const std::string &patch) { return patch.c_str(); });
    desc.path = path;
    desc.patches = names.data();
    desc.patch_count = static_cast<std::uint32_t>(names.size());
    desc.on_event = nullptr;
    if (!polls) desc.on_event = [](void *user, ows_world *, const ows_event *event) { host_of(user).handle(*event); };
    return ows_world_open(&desc, &world, &error);
}

void Host::open(const std::string &path, const std::vector<std::string> &patches) {
    const ows_status status = try_open(path.c_str(), patches);
    REQUIRE_MESSAGE(status == OWS_OK, std::string(error.message));
}

void Host::open_source(const Point &cell_size) {
    REQUIRE(try_open(nullptr) == OWS_OK);
    add_source("ground", cell_size);
}

void Host::add_source(const char *name, const Point &cell_size, std::uint32_t lod_count) {
    auto layer = sized<ows_layer_desc>();
    layer.name = name;
    layer.lod_count = lod_count;
    std::ranges::copy(cell_size, layer.cell_size);
    layer.max_chunk_bytes = static_cast<std::uint32_t>(chunk_bytes);
    layer.source = [](void *user, const ows_request *request) { host_of(user).take(*request); };
    layer.user = this;
    REQUIRE(ows_layer_add(world, &layer, nullptr, &error) == OWS_OK);
}

ows_observer_desc Host::observer(const Point &at, double radius, std::uint32_t shape) {
    auto made = sized<ows_observer_desc>();
    std::ranges::copy(at, made.position);
    made.radius = radius;
    made.shape = shape;
    return made;
}

ows_observer Host::add(const ows_observer_desc &observer_desc) {
    ows_observer handle = 0;
    REQUIRE(ows_observer_add(world, &observer_desc, &handle, &error) == OWS_OK);
    return handle;
}

void Host::move(ows_observer handle, const Point &to) {
    REQUIRE(ows_observer_move(world, handle, to[0], to[1], to[2], &error) == OWS_OK);
}

void Host::teleport(ows_observer handle, const Point &to, std::uint32_t space) {
    REQUIRE(ows_observer_teleport(world, handle, space, to[0], to[1], to[2], &error) == OWS_OK);
}

void Host::remove(ows_observer handle) const { REQUIRE(ows_observer_remove(world, handle, nullptr) == OWS_OK); }

void Host::invalidate(const Id &min, const Id &max) {
    const ows_key low = min.key();
    const ows_key high = max.key();
    REQUIRE(ows_world_invalidate(world, &low, &high, &error) == OWS_OK);
}

void Host::close() {
    answer_all();
    ows_status status = OWS_OK;
    while ((status = ows_world_close(world, 30, &error)) == OWS_POLL_FIRST) drain();
    CHECK_MESSAGE(status == OWS_OK, std::string(error.message));
    CHECK(shown.empty());
    world = nullptr;
}

void Host::drain() {
    std::array<ows_event, 7> events{};
    for (std::uint32_t polled = 1; polls && polled > 0;) {
        CHECK(ows_world_poll(world, events.data(), events.size(), &polled, nullptr) == OWS_OK);
        for (std::uint32_t i = 0; i < polled; ++i) handle(events[i]);
    }
}

void Host::frame(double step_s) {
    time_s = time_s + step_s;
    const ows_status status = ows_world_update(world, time_s, &error);
    REQUIRE_MESSAGE(status == OWS_OK, std::string(error.message));
    drain();
    if (desc.workers == OWS_NONE) CHECK(ows_world_run_jobs(world, 0, nullptr, nullptr) == OWS_OK);
}

void Host::settle() {
    for (int frames = 0, quiet = 0; quiet < 2; ++frames) {
        REQUIRE_MESSAGE(frames < 5000, "the world never went quiet");
        const std::size_t events = seen.size();
        const std::uint64_t jobs = stats().pending_jobs;
        frame(0);
        const bool same = seen.size() == events && stats().pending_jobs == jobs && (holds || jobs == 0);
        quiet = same ? quiet + 1 : 0;
    }
}

ows_stats Host::stats() const {
    auto out = sized<ows_stats>();
    CHECK(ows_world_get_stats(world, &out, nullptr) == OWS_OK);
    return out;
}

ows_observer_info Host::info(ows_observer handle) const {
    auto out = sized<ows_observer_info>();
    CHECK(ows_observer_get_info(world, handle, &out, nullptr) == OWS_OK);
    return out;
}

ows_chunk_info Host::info(const Id &id) const {
    auto out = sized<ows_chunk_info>();
    const ows_key key = id.key();
    CHECK(ows_chunk_get_info(world, &key, &out, nullptr) == OWS_OK);
    return out;
}

Ids Host::resident() const {
    Ids ids;
    for (const auto &entry : shown) ids.insert(entry.first);
    return ids;
}

std::size_t Host::count(std::uint32_t kind) const {
    return static_cast<std::size_t>(std::ranges::count(seen, kind, &Seen::kind));
}

} // namespace ows::test
