#include "support/journey.hpp"

#include "support/temp_dir.hpp"

#include <fstream>

namespace ows::test {
namespace {

constexpr double journey_frame_s = 1.0 / 60;

Journey &journey_of(void *user) { return *static_cast<Journey *>(user); }

} // namespace

std::string pack_in_memory(const std::function<void(Packer &)> &fill) {
    const TempDir dir;
    const std::string path = dir.path("w.ows");
    Packer packer(path, OWS_NONE);
    fill(packer);
    packer.finish();
    std::string bytes(std::filesystem::file_size(path), '\0');
    std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    return bytes;
}

std::string ground_pack(const std::array<int, 3> &cells, std::size_t chunk_bytes) {
    return pack_in_memory([&](Packer &packer) {
        packer.layer("ground", {1, 1, cells[2] > 1 ? 1.0 : 0.0});
        for (int number = 0; number < cells[0] * cells[1] * cells[2]; ++number) {
            const Id id{number % cells[0], number / cells[0] % cells[1], number / cells[0] / cells[1]};
            packer.chunk(id, bytes_for(id, chunk_bytes));
        }
    });
}

Journey::Journey(const std::string &pack, const Device &pack_device) : device(pack_device), pack_(pack) {
    view.radius = view.required_radius = 4;
    desc.path = "w.ows";
    desc.user = reader_.user = this;
    desc.workers = OWS_NONE;
    desc.clock = [](void *user) { return journey_of(user).now_s_; };
    desc.on_event = [](void *user, ows_world *, const ows_event *event) {
        if (event->kind == OWS_EVENT_ASSET_LOAD) ++journey_of(user).asset_loads;
    };
    desc.file_reader = &reader_;
    reader_.open = [](void *user, const char *path, std::uint64_t *file, std::uint64_t *size) -> ows_status {
        if (std::strcmp(path, journey_of(user).desc.path) != 0) return OWS_ERROR_ABSENT;
        *file = 1;
        *size = journey_of(user).pack_.size();
        return OWS_OK;
    };
    reader_.read = [](void *user, const ows_request *request) {
        Journey &self = journey_of(user);
        self.queue(*request, self.device, self.pack_endings_);
    };
    reader_.close = [](void *, std::uint64_t) {};
}

Journey::~Journey() {
    closing_ = true;
    for (const auto &[end_s, request] : open_requests_) complete(request);
    CHECK(ows_world_close(world_, 30, nullptr) == OWS_OK);
}

void Journey::open() {
    ows_error error{};
    const ows_status status = ows_world_open(&desc, &world_, &error);
    REQUIRE_MESSAGE(status == OWS_OK, std::string(error.message));
}

void Journey::add_source(const Device &source_device, std::uint32_t chunk_bytes) {
    source_device_ = source_device;
    source_chunk_.assign(chunk_bytes, 's');
    auto layer = sized<ows_layer_desc>();
    layer.name = "source";
    layer.cell_size[0] = layer.cell_size[1] = 1;
    layer.max_chunk_bytes = chunk_bytes;
    layer.user = this;
    layer.source = [](void *user, const ows_request *request) {
        Journey &self = journey_of(user);
        ++self.source_requests;
        self.queue(*request, self.source_device_, self.source_endings_);
    };
    REQUIRE(ows_layer_add(world_, &layer, nullptr, nullptr) == OWS_OK);
}

void Journey::queue(const ows_request &request, const Device &on, Endings &endings) {
    if (closing_ || (request.flags & OWS_REQUEST_BLOCKING) != 0) return complete(request);
    endings.resize(on.slots);
    const double answered_s = std::max(now_s_, endings.front()) + on.latency_s;
    const double end_s = std::max(answered_s, endings.back()) + (static_cast<double>(request.size) / on.bytes_per_s);
    endings.pop_front();
    endings.push_back(end_s);
    open_requests_.emplace(end_s, request);
}

void Journey::complete(const ows_request &request) const {
    const std::string_view bytes = request.buffer == nullptr
                                       ? std::string_view(source_chunk_)
                                       : std::string_view(pack_).substr(request.offset, request.size);
    CHECK(ows_request_complete(request.world, request.id, OWS_OK, bytes.data(), bytes.size(), nullptr) == OWS_OK);
}

// The world learns a device from when its requests end, so the clock stops at each.
bool Journey::frame() {
    const double next_s = now_s_ + journey_frame_s;
    auto info = sized<ows_observer_info>();
    REQUIRE(ows_world_update(world_, now_s_, nullptr) == OWS_OK);
    REQUIRE(ows_observer_get_info(world_, observer_, &info, nullptr) == OWS_OK);
    while (true) {
        REQUIRE(ows_world_run_jobs(world_, 0, nullptr, nullptr) == OWS_OK);
        if (open_requests_.empty() || open_requests_.begin()->first > next_s) break;
        const auto first = open_requests_.extract(open_requests_.begin());
        now_s_ = first.key();
        complete(first.mapped());
    }
    now_s_ = next_s;
    return info.readiness == OWS_READINESS_READY;
}

void Journey::set_out(const Course &course) {
    course_ = course;
    std::ranges::copy(course(0), view.position);
    REQUIRE(ows_observer_add(world_, &view, &observer_, nullptr) == OWS_OK);
    while (!frame()) REQUIRE_MESSAGE(now_s_ < 30, "the first window never came");
}

int Journey::late_frames_in(double duration_s) {
    int late = 0;
    for (long left = std::lround(duration_s / journey_frame_s); left > 0; --left) {
        const Point at = course_(++frames_travelled_ * journey_frame_s);
        REQUIRE(ows_observer_move(world_, observer_, at[0], at[1], at[2], nullptr) == OWS_OK);
        late += frame() ? 0 : 1;
    }
    return late;
}

ows_stats Journey::stats() const {
    auto out = sized<ows_stats>();
    CHECK(ows_world_get_stats(world_, &out, nullptr) == OWS_OK);
    return out;
}

} // namespace ows::test
