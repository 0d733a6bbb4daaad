#pragma once

#include "support/api.hpp"

#include <deque>
#include <functional>
#include <map>

namespace ows::test {

// A simulated device. Each request waits for a slot and for the latency, and then for its turn on one pipe.
struct Device {
    double latency_s = 0;
    double bytes_per_s = 0;
    std::size_t slots = 64;
};

// The bytes of an uncompressed pack.
std::string pack_in_memory(const std::function<void(Packer &)> &fill);
// A pack whose layer "ground" has a chunk in each unit cell from the origin up to `cells`. With one level it is flat.
std::string ground_pack(const std::array<int, 3> &cells, std::size_t chunk_bytes);

// Where an observer is, so many seconds after it has set out.
using Course = std::function<Point(double time_s)>;

// One observer that travels at 60 frames a second, in simulated time, over a pack on a simulated device.
class Journey {
public:
    // The pack must outlive it.
    Journey(const std::string &pack, const Device &pack_device);
    Journey(const Journey &) = delete;
    Journey &operator=(const Journey &) = delete;
    ~Journey();

    void open();
    // Adds a flat layer whose source answers through a device of its own. With an infinite latency it never answers.
    void add_source(const Device &source_device, std::uint32_t chunk_bytes);
    // Adds the observer, and waits as a loading screen does.
    void set_out(const Course &course);
    // Follows the course for so long, and returns the frames in which a required chunk was missing.
    int late_frames_in(double duration_s);

    [[nodiscard]] ows_stats stats() const;

    ows_world_desc desc = sized<ows_world_desc>();
    ows_observer_desc view = sized<ows_observer_desc>(); // By default a sphere of radius 4, all of it required.
    Device device;                                       // The pack's. It may change on the way.
    int source_requests = 0;
    int asset_loads = 0;

private:
    // When each of the last requests to a device ends, oldest first.
    using Endings = std::deque<double>;

    void queue(const ows_request &request, const Device &on, Endings &endings);
    void complete(const ows_request &request) const;
    // True if the observer is ready after the frame's update.
    bool frame();

    const std::string &pack_;
    ows_file_reader reader_ = sized<ows_file_reader>();
    ows_world *world_ = nullptr;
    ows_observer observer_ = 0;
    Course course_;
    Device source_device_;
    std::string source_chunk_;
    Endings pack_endings_, source_endings_;
    std::multimap<double, ows_request> open_requests_; // By when they end.
    double now_s_ = 0;
    int frames_travelled_ = 0;
    bool closing_ = false;
};

} // namespace ows::test
