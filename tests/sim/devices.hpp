#pragma once

#include "sim/model.hpp"

namespace ows::test::sim {

// The parts that a host brings: an allocator, a file reader, a chunk source and generators. They are slow, answer out
// of order, and fail.
class Devices {
public:
    Devices(const Plan &plan, const Model &model, Random &random);
    Devices(const Devices &) = delete;
    Devices &operator=(const Devices &) = delete;
    ~Devices() = default;

    void plug_into(ows_world_desc &desc);
    void add_layers(ows_world *world, double position_interval_s);
    // The same layers, with no source and no generator.
    static void add_bare_layers(ows_world *world);
    // That of any layer but the entities', which may change. It is 0 for one with no generator.
    static std::uint32_t generator_version(const Plan &plan, int layer) {
        return layer != sky && plan.filled[layer] ? static_cast<std::uint32_t>(layer) + 1 : 0;
    }
    // Answers each open request with this chance.
    void answer(double chance);
    // `text` is that of the chunk's failure.
    void check_reason(const Id &id, std::string_view text) const;
    // The world is gone, and must have given everything back.
    void check_released() const;

    Faults faults;
    bool answers_at_once = false;
    // Faults of any kind, and those of them that look like damage.
    std::uint64_t failures = 0, corruptions = 0;

private:
    struct Open {
        ows_request request;
        MaybeContent content; // The source's, when it was asked.
    };

    bool fails(double chance, const char *what);
    void take(const ows_request &request);
    void complete(const Open &open);
    ows_status open_file(const char *path, std::uint64_t &file, std::uint64_t &size);
    ows_status generate_things(ows_scope *scope, const Id &cell) const;
    ows_status generate(ows_scope *scope, const Id &id);

    const Plan &plan_;
    const Model &model_;
    Random &random_;
    ows_allocator allocator_ = sized<ows_allocator>();
    ows_file_reader reader_ = sized<ows_file_reader>();
    std::uint32_t most_requests_ = 0;
    std::uint32_t things_version_ = 0;
    Ids failed_generators_;
    std::vector<Open> open_;
    std::map<std::uint64_t, const std::string *> files_;
    std::uint64_t last_file_ = 0;
    std::uint64_t allocated_bytes_ = 0;
};

} // namespace ows::test::sim
