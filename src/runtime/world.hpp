#pragma once

#include "runtime/delivery.hpp"
#include "runtime/loader.hpp"
#include "runtime/locator.hpp"
#include "runtime/recorder.hpp"
#include "runtime/saver.hpp"
#include "runtime/whole_reader.hpp"

namespace ows::runtime {

// One open world: runs the core's commands, feeds back what finishes, and delivers the events.
class World : core::Commands {
public:
    // `handle` is how the host knows this world.
    World(Settings settings, ows_world *handle);
    World(const World &) = delete;
    World &operator=(const World &) = delete;
    // No job may be running.
    ~World() override;

    // Mounts the packs. Apart from the constructor, so that the host's reader can answer through `handle`.
    void open();

    void update(double host_time_s);
    std::uint32_t poll(std::span<ows_event> events);
    // These throw unless they succeed. After `close`, the world may be destroyed.
    void wait(std::uint64_t observer, double timeout_s);
    void close(double timeout_s);
    // With a time-out of 0 these only start. `ticket` is set before they can time out.
    void flush(double timeout_s, std::uint64_t &ticket);
    void snapshot(const std::string &path, double timeout_s, std::uint64_t &ticket);
    void abandon(std::function<void()> free_world);
    // False for a stale id. For any thread.
    bool complete(std::uint64_t request, ows_status result, const void *data, std::uint64_t size);

    // A layer that the world has already keeps its format.
    std::uint32_t add_layer(pack::LayerInfo info, Source source = {}, std::uint32_t source_bytes = 0);
    // Returns the number of the last.
    std::uint32_t add_spaces(std::span<const std::string> names);
    // Makes a layer one of rows. The keeper is made for the first.
    void give_to_rows(std::uint32_t layer, std::unique_ptr<RowKeeper> (*make_keeper)(World &));
    // Gives a layer's gaps to the world's generator, which reserves `most_bytes` for each.
    void give_to_generator(std::uint32_t layer, std::uint32_t most_bytes, bool keeps) noexcept;
    // From now on other threads may come through the world lock.
    void share(std::unique_ptr<EditGuard> guard);
    void check_layers_open() const;
    void invalidate(const Key &min, const Key &max);
    void set_budget(std::uint64_t bytes);
    std::uint64_t acquire_asset(std::uint32_t asset);
    std::uint64_t add_observer(core::ObserverSpec spec);
    void set_observer(std::uint64_t observer, const core::ObserverSpec &spec);
    void record(const std::string &path);
    // Throws unless the world has the key's space and layer, and the key is on that layer's grid.
    void check_key(const Key &key) const;

    [[nodiscard]] ows_stats stats() const;
    [[nodiscard]] ows_chunk_info explain(const Key &key) const;
    [[nodiscard]] core::Readiness readiness(std::uint64_t observer, bool state_only = false) const;

    [[nodiscard]] Parts &parts() noexcept { return parts_; }
    [[nodiscard]] const Parts &parts() const noexcept { return parts_; }
    [[nodiscard]] const pack::Schema &schema() const noexcept { return parts_.catalog.schema(); }
    [[nodiscard]] Delivery &delivery() noexcept { return delivery_; }
    [[nodiscard]] const Delivery &delivery() const noexcept { return delivery_; }
    [[nodiscard]] SaveEdits &edits() noexcept { return edits_; }
    [[nodiscard]] const SaveEdits &edits() const noexcept { return edits_; }
    [[nodiscard]] WholeReader &whole();

private:
    // Marks the world as inside a call that runs callbacks, and refuses a second.
    class Inside {
    public:
        Inside(World &world, const char *call, JobQueue::Haste haste = JobQueue::Haste::usual) : world_(world) {
            world.refuse_in_callback(call);
            world.inside_ = true;
            world.haste_ = haste;
        }
        Inside(const Inside &) = delete;
        Inside &operator=(const Inside &) = delete;
        ~Inside() { world_.inside_ = world_.closing_ = false; }

    private:
        World &world_;
    };

    void locate(core::BrickId brick, core::Urgency urgency) override { locator_.locate(brick, urgency); }
    void forget(core::BrickId brick) override { parts_.slots.forget(brick); }
    [[nodiscard]] bool has_slot(core::Urgency urgency) const override { return loader_.has_slot(urgency); }
    [[nodiscard]] bool has_generator_slot(core::Urgency urgency, std::uint64_t bytes) const override {
        return loader_.has_generator_slot(urgency, bytes);
    }
    [[nodiscard]] std::uint32_t bytes_beside_source(core::ChunkId id) const noexcept override {
        return loader_.bytes_beside_source(id);
    }
    void load(core::ChunkId id, std::uint32_t bytes, core::Urgency urgency) override {
        loader_.load(id, bytes, urgency);
    }
    void expect(std::span<const core::ChunkId> ids) const noexcept override { parts_.slots.warm_payloads(ids); }
    void expect_loads(std::span<const core::ChunkId> ids) const noexcept override { parts_.slots.warm_slots(ids); }
    void prepare(core::ChunkId id, core::Urgency urgency) override { loader_.prepare(id, urgency); }
    void discard(core::ChunkId id, bool in_flight) override { loader_.discard(id, in_flight); }

    void list_needs(core::ChunkId id, std::vector<std::uint32_t> &assets) override { loader_.list_needs(id, assets); }
    void blame(core::ChunkId id, core::ChunkId asset) override { loader_.blame(id, asset); }

    // One update. True if it delivered anything.
    bool step(double callbacks_s);
    void collect();
    void dispatch();
    void idle(const platform::Deadline &deadline);
    void submit(JobList jobs);
    void wait_for_ticket(std::uint64_t ticket, const platform::Deadline &deadline);
    void wind_down(const platform::Deadline &deadline);
    void wind_down_stopped();
    void cancel_all();
    void sync_layers();
    void refuse_in_callback(const char *call) const;
    void refuse_while_locked() const;
    void show_levels_for(const core::ObserverSpec &spec);
    [[nodiscard]] core::Timing timing() const noexcept;
    [[noreturn]] void refuse_wait(const core::Readiness &readiness) const;

    Parts parts_;
    SaveEdits edits_{parts_};
    std::unique_ptr<RowKeeper> rows_;
    Saver saver_{parts_, edits_};
    Locator locator_{parts_, edits_};
    Loader loader_{parts_, edits_};
    Recorder recorder_{parts_};
    Delivery delivery_{parts_};
    std::optional<WholeReader> whole_;

    double time_s_ = 0; // The core's: the host's steps forward, and the time spent waiting.
    std::optional<double> host_time_s_;
    double played_s_ = 0; // The host's steps forward alone.
    double step_s_ = 0;
    JobQueue::Haste haste_ = JobQueue::Haste::usual; // Of the latest call.
    bool has_submitted_ = false;
    bool inside_ = false;
    bool closing_ = false;
    bool layers_fixed_ = false;
};

} // namespace ows::runtime
