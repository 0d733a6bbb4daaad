#pragma once

#include "content/whole_reader.hpp"
#include "pack/read/next_stack.hpp"
#include "world/chunk_access.hpp"
#include "world/driver.hpp"
#include "world/retains.hpp"

namespace ows::world {

// Reports to the host's callback, which may be null, and throws if that asks to stop.
[[nodiscard]] inline save::OnProgress progress_of(ows_progress_fn on_progress, void *user) {
    return [=](std::uint64_t done, std::uint64_t total) {
        if (on_progress != nullptr && on_progress(user, done, total) != 0)
            throw Error(OWS_ERROR_CANCELLED, "It was cancelled.");
    };
}

// One open world. It owns all the parts, hands each what it uses, and adds up what they hold.
class World {
public:
    // `handle` is how the host knows this world.
    World(Settings settings, ows_world *handle);
    World(const World &) = delete;
    World &operator=(const World &) = delete;
    // No job may be running.
    ~World() { executor_.shut_down(); }

    // Mounts the packs. Apart from the constructor, so that the host's reader can answer through `handle`.
    void open();

    // False for a stale id. For any thread.
    bool complete(std::uint64_t request, ows_status result, const void *data, std::uint64_t size);

    // ---- Setting it up.
    // A layer that the world has already keeps its format. With a `source`, `source_bytes` is the most that it gives.
    std::uint32_t add_layer(pack::LayerInfo info, ows_request_fn source = nullptr, void *user = nullptr,
                            std::uint32_t source_bytes = 0);
    // Adds or finds a layer, whose cells come from `feed` alone from now on, and cannot be edited.
    std::uint8_t feed_layer(pack::LayerInfo info, content::Feed &feed);
    // Returns the number of the last.
    std::uint32_t add_spaces(std::span<const std::string> names);
    [[nodiscard]] bool has_open_layers() const noexcept { return !has_fixed_layers_; }
    void check_layers_open() const;
    // From now on other threads may come in through the world lock. The first throws if that cannot be.
    void check_sharing() const;
    void share(const EditGuard &guard);

    // ---- The host's other calls that span parts.
    std::uint64_t add_observer(interest::ObserverSpec spec);
    void set_observer(std::uint64_t observer, interest::ObserverSpec spec);
    void invalidate(const Key &min, const Key &max);
    void set_budget(std::uint64_t bytes);
    void set_usable(const Key &key);
    // Makes it the stack that new loads come from. `path` leads to the pack that has come.
    void adopt_packs(pack::NextStack &next, const std::string &path);
    std::uint64_t retain(const Key &key);
    // The newest bytes, as far as they are known without a read.
    [[nodiscard]] ChunkView peek(const Key &key) const;
    // Generates and saves a box of one generated layer's cells. Blocks.
    void fill(const Key &min, const Key &max, const save::OnProgress &on_progress);
    // These throw unless the chunk is resident, and unless the world has the key's space and layer.
    [[nodiscard]] ChunkId resident_chunk(const Key &key) const;
    void check_key(const Key &key) const;
    // These catch up with tallies, which no call can tell.
    [[nodiscard]] ows_stats stats() const { return const_cast<World &>(*this).gather_stats(); }
    [[nodiscard]] ows_layer_stats layer_stats(std::uint8_t layer) const;
    [[nodiscard]] residency::Weight required_weight() const {
        return const_cast<Streamer &>(streamer_).required_weight();
    }

    // ---- The parts, for the C API to call and to make features of.
    [[nodiscard]] const Settings &settings() const noexcept { return settings_; }
    [[nodiscard]] const pack::Schema &schema() const noexcept { return catalog_.schema(); }
    [[nodiscard]] std::uint64_t seed() const noexcept { return seed_; }
    // For any thread, since spaces can be added at any time.
    [[nodiscard]] std::size_t space_count() const noexcept { return space_count_; }
    [[nodiscard]] WorldLock &lock() const noexcept { return lock_; }
    [[nodiscard]] OutOfMemoryLatch &latch() const noexcept { return latch_; }
    [[nodiscard]] residency::Budget &budget() noexcept { return budget_; }
    [[nodiscard]] const residency::Budget &budget() const noexcept { return budget_; }
    [[nodiscard]] io::Payloads &payloads() noexcept { return payloads_; }
    [[nodiscard]] io::WorldFiles &files() noexcept { return files_; }
    [[nodiscard]] pack::Catalog &catalog() noexcept { return catalog_; }
    [[nodiscard]] const pack::Catalog &catalog() const noexcept { return catalog_; }
    [[nodiscard]] const pack::CurrentStack &pack_stack() const noexcept { return stack_; }
    [[nodiscard]] save::Backend &backend() noexcept { return backend_; }
    [[nodiscard]] content::Trash &trash() noexcept { return trash_; }
    // By place, as paths that a change of folder leaves true.
    [[nodiscard]] const std::vector<std::string> &pack_paths() const noexcept { return pack_paths_; }
    // The handles of the packs' portals, in order.
    [[nodiscard]] const std::vector<std::uint64_t> &pack_portals() const noexcept { return portal_handles_; }
    [[nodiscard]] save::Journal &journal() noexcept { return journal_; }
    [[nodiscard]] const save::Journal &journal() const noexcept { return journal_; }
    [[nodiscard]] content::Origins &origins() noexcept { return origins_; }
    [[nodiscard]] const content::Origins &origins() const noexcept { return origins_; }
    [[nodiscard]] exec::Executor &executor() noexcept { return executor_; }
    [[nodiscard]] Features &features() noexcept { return features_; }
    [[nodiscard]] Notices &notices() noexcept { return notices_; }
    [[nodiscard]] const Log &log() const noexcept { return log_; }
    [[nodiscard]] Streamer &streamer() noexcept { return streamer_; }
    [[nodiscard]] const Streamer &streamer() const noexcept { return streamer_; }
    [[nodiscard]] Driver &driver() noexcept { return driver_; }
    [[nodiscard]] const Driver &driver() const noexcept { return driver_; }
    [[nodiscard]] Chunks &chunks() noexcept { return streamer_.chunks(); }
    [[nodiscard]] Edits &edits() noexcept { return edits_; }
    [[nodiscard]] Retains &retains() noexcept { return retains_; }
    [[nodiscard]] content::WholeReader &whole();
    // Differs between worlds, and between the kinds of handle in one.
    [[nodiscard]] std::uint64_t next_salt() noexcept { return salt_ = mix_bits(salt_ + 1); }

private:
    void open_save();
    void sync_layers();
    void sync_packs();
    [[nodiscard]] ows_stats gather_stats();
    [[nodiscard]] MemoryUse memory() const noexcept;
    [[nodiscard]] std::uint64_t measure_beside() const noexcept;

    // Each is made of those before it, so they are destroyed safely.
    const Settings settings_;
    std::uint64_t salt_;
    mutable WorldLock lock_;
    mutable OutOfMemoryLatch latch_;
    platform::PageHeap heap_;
    BlockPool pool_;
    residency::Budget budget_;
    io::Payloads payloads_{pool_, budget_};
    content::Trash trash_;
    io::WorldFiles files_;
    pack::Catalog catalog_{pool_};
    pack::CurrentStack stack_;
    save::Backend backend_;
    save::Journal journal_;
    content::Origins origins_{journal_};
    content::PackIo io_;
    content::Fetcher fetcher_;
    exec::Executor executor_;
    Features features_;
    Notices notices_;
    Streamer streamer_;
    Log log_{settings_, catalog_.schema(), streamer_.observers(), streamer_.chunks().scheduler()};
    Edits edits_;
    Saver saver_;
    EventQueue events_;
    Retains retains_;
    Driver driver_;
    std::optional<content::WholeReader> whole_;

    std::vector<std::string> pack_paths_;
    std::vector<std::uint64_t> portal_handles_; // Of the packs' portals.
    std::uint64_t seed_ = 0;
    std::atomic<std::size_t> space_count_ = 0;
    std::uint64_t schema_bytes_ = 0;
    bool has_fixed_layers_ = false;
};

} // namespace ows::world
