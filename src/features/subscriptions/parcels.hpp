#pragma once

#include "base/prefetch.hpp"
#include "features/subscriptions/topics.hpp"
#include "features/tiles/patch.hpp"
#include "world/feature.hpp"

namespace ows::subscriptions {

// Keeps the parcels of resident chunks in step with their changes, and has workers compress them.
class Parcels {
public:
    Parcels(const pack::Schema &schema, const world::Chunks &chunks, Topics &topics, io::Payloads &payloads,
            exec::Executor &executor) noexcept
        : schema_(schema), chunks_(chunks), topics_(topics), payloads_(payloads), executor_(executor) {}

    void note(const world::Transition &transition, const Key &cell);

    // ---- For a resident chunk, during a poll.
    void expect(const Topic &topic, std::uint32_t slot) const noexcept {
        prefetch(&chunks_.slots().shown(chunk_id(topic.brick, slot)));
        if (!topic.parcels.empty()) prefetch(&topic.parcels[slot]);
    }
    // False if the host has had the library drop them.
    [[nodiscard]] bool has_bytes(const Topic &topic, std::uint32_t slot) const noexcept {
        return payload_of(topic, slot) != nullptr;
    }
    // Its parcel. Unless that is complete, a new body is on its way.
    [[nodiscard]] Parcel &request(Topic &topic, std::uint32_t slot);
    // The patch of its tiles that have changed after `since`. Valid until the next call.
    [[nodiscard]] format::ByteView patch(const Topic &topic, std::uint32_t slot, Stamp since);
    // Starts the jobs for the poll's requests.
    void end_poll();

private:
    class Compression;
    struct Request {
        Key cell{};
        std::uint64_t number = 0;
        Stamp stamp = 0;
        io::Payload *payload = nullptr; // A reference.
        std::vector<std::string> assets{};
        format::Bytes body{}; // Empty until it is made.
    };

    [[nodiscard]] io::Payload *payload_of(const Topic &topic, std::uint32_t slot) const noexcept {
        return chunks_.slots().shown(chunk_id(topic.brick, slot)).payload;
    }
    [[nodiscard]] std::optional<std::vector<std::uint32_t>> edited_tiles(const world::Transition &transition,
                                                                         const Key &cell) const;
    void collect(Request &request);

    const pack::Schema &schema_;
    const world::Chunks &chunks_;
    Topics &topics_;
    io::Payloads &payloads_;
    exec::Executor &executor_;
    std::vector<Request> requests_; // Without a job.
    std::uint64_t last_request_ = 0, polls_ = 0;
    std::vector<std::uint32_t> positions_;
    format::FieldWriter patch_;
};

} // namespace ows::subscriptions
