#pragma once

#include "support/api.hpp"

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>

namespace ows::test {

// A game for tests. By default it reads nothing ahead, has no workers and a clock of its own, so that a test decides
// when each read ends.
//
// It checks the standing promises as it goes: each load has one evict, bytes are aligned and stay as they were, the
// budget holds, each prepared result comes back once, and nothing is left allocated at the end.
class Host {
public:
    Host();
    Host(const Host &) = delete;
    Host &operator=(const Host &) = delete;
    ~Host();

    // ---- Set before opening.
    ows_world_desc desc = sized<ows_world_desc>();
    bool polls = false;
    void no_hysteresis() { desc.hysteresis_cells = desc.hysteresis_s = OWS_NONE; }
    void use_prepare();
    // Reads the real files through ows_file_reader.
    void use_file_reader();

    // ---- What it does when it is called.
    std::function<void(const ows_event &)> on_event;
    // Called as the file reader opens a file that exists.
    std::function<void(const std::string &path)> on_open;
    // The source's chunk, or nullopt for an absent one. By default, `chunk_bytes` of bytes_for.
    std::function<std::optional<std::string>(const Id &)> content;
    std::size_t chunk_bytes = 100;
    // Keep requests in `held` until the test answers them.
    bool holds = false;
    std::atomic<bool> out_of_memory = false;

    // ---- Calls that must succeed.
    void open(const std::string &path, const std::vector<std::string> &patches = {});
    // Opens a world with no pack and one layer from a source.
    void open_source(const Point &cell_size = {10, 10, 0});
    void add_source(const char *name, const Point &cell_size, std::uint32_t lod_count = 1);
    ows_status try_open(const char *path, const std::vector<std::string> &patches = {});
    static ows_observer_desc observer(const Point &at, double radius, std::uint32_t shape = OWS_SHAPE_BOX);
    ows_observer add(const ows_observer_desc &observer_desc);
    ows_observer add(const Point &at, double radius) { return add(observer(at, radius)); }
    void move(ows_observer handle, const Point &to);
    void teleport(ows_observer handle, const Point &to, std::uint32_t space = 0);
    void remove(ows_observer handle) const;
    void invalidate(const Id &min, const Id &max);
    void close();

    // One update, the events, and then the jobs.
    void frame(double step_s = 1.0 / 60);
    // Frames that take no time, until nothing more happens.
    void settle();
    void drain();
    // Answers held[index], and runs the jobs.
    void answer(std::size_t index = 0, ows_status result = OWS_OK);
    void answer_all();

    [[nodiscard]] ows_stats stats() const;
    [[nodiscard]] ows_observer_info info(ows_observer handle) const;
    [[nodiscard]] ows_chunk_info info(const Id &id) const;
    [[nodiscard]] Ids resident() const;
    [[nodiscard]] std::size_t count(std::uint32_t kind) const;

    // ---- What has happened.
    struct Seen {
        std::uint32_t kind;
        Id id;
        ows_status status;
        std::string text;
        std::uint64_t size;
    };
    struct Shown {
        const void *data;
        std::string bytes;
        void *prepared;
    };
    ows_world *world = nullptr;
    ows_error error{};
    std::atomic<double> time_s = 0;
    std::vector<Seen> seen;
    std::map<Id, Shown> shown;
    std::deque<ows_request> held;
    std::vector<Id> asked; // Of the source, in order.
    std::atomic<std::int64_t> allocated_bytes = 0;
    std::atomic<int> prepares = 0, disposals = 0, open_files = 0, most_open_files = 0;
    std::mutex mutex; // For `held` and `asked`, where there are workers.

private:
    void handle(const ows_event &event);
    void take(const ows_request &request);
    void complete(const ows_request &request, ows_status result);

    ows_allocator allocator_ = sized<ows_allocator>();
    ows_file_reader reader_ = sized<ows_file_reader>();
    std::vector<std::string> paths_;
};

} // namespace ows::test
