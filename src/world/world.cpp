#include "world/world.hpp"

#include "base/messages.hpp"
#include "format/entity_levels.hpp"
#include "save/provenance.hpp"
#include "world/filler.hpp"

#include <owstream/entities.h>

namespace ows::world {
namespace {

std::uint64_t first_salt(const void *world) noexcept {
    const auto ticks = static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count());
    return mix_bits(reinterpret_cast<std::uintptr_t>(world)) ^ ticks;
}

std::uint64_t spare_limit(const Settings &settings) noexcept {
    return std::min(std::clamp<std::uint64_t>(settings.budget_bytes / 16, 1U << 20U, 64U << 20U),
                    settings.total_limit_bytes / 16);
}

// With a total limit, idle pages would only keep room from the chunks.
std::uint64_t idle_ceiling(const residency::Budget &budget) noexcept {
    return budget.has_total_limit() ? 0 : std::min(budget.limit(), std::uint64_t{1} << 60U) / 8 * 9;
}

} // namespace

World::World(Settings settings, ows_world *handle)
    : settings_(std::move(settings)), salt_(first_salt(handle)),
      pool_(settings_.allocator.allocate != nullptr ? settings_.allocator : heap_.allocator(), spare_limit(settings_)),
      budget_(settings_.budget_bytes, settings_.total_limit_bytes),
      trash_(payloads_, settings_.dispose, settings_.user),
      files_(settings_.packs, settings_.file_reader, settings_.http, handle, next_salt()), backend_(stack_, files_),
      journal_(backend_, catalog_.schema(), payloads_, budget_),
      io_({settings_.file_reader, settings_.pace, settings_.pace_user, handle}, catalog_, files_, pool_),
      fetcher_({settings_.prepare, settings_.user, handle, settings_.clock}, catalog_, origins_, io_, backend_,
               payloads_, trash_),
      executor_({settings_.workers, settings_.max_requests, settings_.clock, settings_.on_jobs, settings_.user, handle,
                 settings_.profiler},
                pool_, next_salt()),
      streamer_(
          settings_, budget_, catalog_, origins_, journal_, backend_, io_, fetcher_, payloads_, trash_, executor_,
          features_, notices_, [this] { return measure_beside(); }, next_salt()),
      edits_(settings_, catalog_.schema(), journal_, streamer_.chunks(), payloads_, budget_, latch_),
      saver_(settings_, handle, catalog_.schema(), journal_, backend_, origins_, edits_, budget_, executor_, notices_,
             lock_, latch_),
      events_(settings_, handle, streamer_.chunks(), streamer_.arrivals(), streamer_.slots(), trash_, features_,
              notices_, lock_, latch_, log_),
      retains_(payloads_, next_salt()), driver_(settings_, handle, streamer_, events_, saver_, edits_, journal_,
                                                executor_, files_, budget_, heap_, features_, lock_, latch_, log_) {
    heap_.set_ceiling(idle_ceiling(budget_));
}

// ---- Setting it up.

void World::open() {
    for (const std::string &path : settings_.packs) {
        catalog_.mount(path, files_);
        pack_paths_.push_back(files_.prepare_for(path));
    }
    stack_.set(std::make_shared<pack::PackStack>(catalog_, settings_.packs));
    backend_.identify(schema().name);
    open_save();
    seed_ = save::settle_seed(journal_, settings_.seed);
    sync_packs();
}

void World::sync_packs() {
    for (std::size_t pack = 0; pack < catalog_.pack_count(); ++pack)
        executor_.open_lane(io_.lane_of(static_cast<std::uint8_t>(pack)));
    space_count_ = schema().spaces.size();
    schema_bytes_ = schema().bytes() * (stack_.get()->names != nullptr ? 2 : 1);
    sync_layers();
    for (const std::uint64_t handle : std::exchange(portal_handles_, {})) streamer_.forecaster().remove_portal(handle);
    for (const ows_portal &portal : schema().portals)
        portal_handles_.push_back(streamer_.forecaster().add_portal(portal));
    std::ranges::sort(portal_handles_);
}

void World::adopt_packs(pack::NextStack &next, const std::string &path) {
    std::vector<std::string> paths = stack_.get()->paths;
    if (next.place() == paths.size()) {
        paths.push_back(path);
        pack_paths_.push_back(path);
    }
    const pack::Pack &pack = next.catalog().pack(next.place());
    files_.keep(paths[next.place()], {pack.path(), pack.main_file()});
    catalog_.set_packs(next.catalog().packs());
    catalog_.schema().adopt(next.catalog().schema(), next.asset_changes());
    stack_.set(std::make_shared<pack::PackStack>(catalog_, std::move(paths), next.share_schema()));
    sync_packs();
    if (whole_) whole_->note_other_packs();
    const std::span<const pack::AssetChange> assets = next.asset_changes();
    features_.each(&Feature::on_mount, assets);
}

void World::open_save() {
    const bool is_any_world = settings_.is_read_only && settings_.packs.empty();
    const save::Journal::News news =
        journal_.open({.path = settings_.save,
                       .snapshot = settings_.snapshot,
                       .world_name = is_any_world ? std::nullopt : std::optional(schema().name),
                       .is_read_only = settings_.is_read_only,
                       .on_progress = progress_of(settings_.on_progress, settings_.user),
                       .sharing = settings_.sharing},
                      settings_.salvages, settings_.http.timeout_s);
    if (is_any_world) catalog_.schema().name = backend_.read()->outline().world_name;
    for (const Key &key : news.over_changed.chunks)
        notices_.push_back({.kind = OWS_EVENT_SAVED_OVER_CHANGED, .key = key});
    for (const auto &[id, cell] : news.over_changed.entities)
        notices_.push_back({.kind = OWS_EVENT_ENTITY_SAVED_OVER_CHANGED, .key = cell, .handle = id});
    for (const save::Damage &damage : news.damage) notices_.push_back(damage_notice(journal_, damage));
    if (!settings_.is_read_only && !(settings_.save.empty() && settings_.snapshot.empty())) edits_.keep_headroom();
}

void World::sync_layers() {
    for (std::uint32_t layer = 0; layer < schema().layers.size(); ++layer) {
        chunks().layer(layer).cell_size = schema().layers[layer].cell_size;
        chunks().layer(layer).is_prepared = settings_.prepare != nullptr && !origins_.layer(layer).has_rows;
    }
    journal_.number_names();
}

void World::check_layers_open() const {
    if (has_fixed_layers_)
        throw Error(OWS_ERROR_STATE, "Add layers, their rules and generators before the first observer.");
}

std::uint32_t World::add_layer(pack::LayerInfo info, ows_request_fn source, void *user, std::uint32_t source_bytes) {
    check_layers_open();
    const auto known = schema().find_layer(info.name);
    if (known && source != nullptr) {
        const content::LayerOrigin &origin = origins_.layer(*known);
        require(!origin.has_rows, "An entity layer cannot have a source.");
        require(origin.feed == nullptr, "A layer that a server sends cannot have a source.");
        require(!origin.is_generated && !origin.is_input,
                "A layer that a generator makes or reads cannot have a source.");
    }
    if (!known && executor_.live_jobs() == 0) journal_.regrid_for(info);
    if (!known) journal_.numbering().check_layer(info);
    const std::uint32_t layer = catalog_.schema().add_layer(info.name, info.cell_size);
    pack::LayerInfo &added = catalog_.schema().layers[layer];
    if (entities::is_by_bounds(info.format, info.parameters)) info.lod_count = entities::by_bounds_levels;
    added.lod_count = std::max(added.lod_count, info.lod_count);
    if (!known) {
        added.format = std::move(info.format);
        added.metadata = std::move(info.metadata);
        added.parameters = std::move(info.parameters);
        added.check = info.check;
    }
    sync_layers();
    if (source == nullptr) return layer;
    if (origins_.layer(layer).source == nullptr) chunks().layer(layer).source_device = streamer_.add_source_device();
    executor_.open_lane(exec::source_lane(layer));
    origins_.layer(layer).source = source;
    origins_.layer(layer).user = user;
    origins_.set_endless();
    chunks().layer(layer).source_bytes = source_bytes;
    return layer;
}

std::uint8_t World::feed_layer(pack::LayerInfo info, content::Feed &feed) {
    const auto known = schema().find_layer(info.name);
    if (known && origins_.layer(*known).feed == &feed) return static_cast<std::uint8_t>(*known);
    const auto layer = static_cast<std::uint8_t>(add_layer(std::move(info)));
    executor_.open_lane(exec::Lane::generators);
    origins_.layer(layer).feed = &feed;
    edits_.forbid(layer);
    return layer;
}

std::uint32_t World::add_spaces(std::span<const std::string> names) {
    std::uint32_t space = 0;
    for (const std::string &name : names) {
        space = catalog_.schema().add_space(name);
        // The schema, its map of names and the save's numbering each have it.
        if (space >= space_count_) schema_bytes_ += 3 * (name.size() + sizeof(std::string));
    }
    journal_.number_names();
    space_count_ = schema().spaces.size();
    return space;
}

void World::share(const EditGuard &guard) {
    edits_.set_guard(guard);
    lock_.share();
}

void World::check_sharing() const {
    driver_.refuse_in_callback("ows_region_setup");
    if (edits_.guard() != nullptr) throw Error(OWS_ERROR_STATE, "The world has its regions already.");
    if (!edits_.marks().empty()) throw Error(OWS_ERROR_STATE, "Write the marked chunks before setting up regions.");
}

content::WholeReader &World::whole() {
    if (!whole_) whole_.emplace(catalog_, files_, origins_, journal_, backend_, payloads_);
    return *whole_;
}

// ---- Calls that do not block.

void World::check_key(const Key &key) const {
    if (key.layer == asset_layer) {
        const bool known = key.x >= 0 && static_cast<std::size_t>(key.x) < schema().assets.size();
        require(known && key == Key{key.x, 0, 0, 0, asset_layer, 0}, "The key is not that of an asset of this world.");
        return;
    }
    require(key.layer < schema().layers.size(), "The key's layer is not one of this world's.");
    require(key.space < space_count_, "The key's space is not one of this world's.");
    require(key.lod < OWS_MAX_LODS, "The key's level of detail must be under 16.");
    require(BrickShape(schema().layers[key.layer].cell_size).holds(key),
            "The key must be 0 on its layer's unsliced axes.");
}

ChunkId World::resident_chunk(const Key &key) const {
    const ChunkId id = streamer_.chunks().find(key);
    if (streamer_.chunks().is_resident(id)) return id;
    throw Error(OWS_ERROR_ABSENT, "The " + schema().describe(key) + " is not resident.");
}

std::uint64_t World::retain(const Key &key) {
    // During its evict a chunk is no longer resident, but its bytes are still the host's.
    const content::Version *leaving = chunks().is_resident(chunks().find(key)) ? nullptr : events_.find_outgoing(key);
    io::Payload *payload = leaving != nullptr ? leaving->payload : chunks().slots().shown(resident_chunk(key)).payload;
    require(!origins_.has_rows(key), "A cell of this layer has no bytes to retain.");
    if (payload == nullptr) throw Error(OWS_ERROR_STATE, "That chunk's bytes were dropped with OWS_COST_DROP_BYTES.");
    return retains_.add(*payload);
}

std::uint64_t World::add_observer(interest::ObserverSpec spec) {
    driver_.refuse_while_closing("takes no new observer");
    streamer_.admit_windows(spec, true);
    const std::uint64_t handle = streamer_.observers().add(std::move(spec));
    streamer_.forecaster().add(handle);
    has_fixed_layers_ = true;
    streamer_.set_hysteresis_enabled(true);
    features_.each(&Feature::resume);
    return handle;
}

void World::set_observer(std::uint64_t observer, interest::ObserverSpec spec) {
    static_cast<void>(streamer_.observers().get(observer));
    streamer_.admit_windows(spec, false);
    streamer_.observers().set(observer, std::move(spec));
}

ChunkView World::peek(const Key &key) const {
    require(key.layer != asset_layer && !origins_.has_rows(key), "Only a chunk that can be written can be peeked at.");
    const save::Journal::Unsaved *unsaved = journal_.find(key);
    if (unsaved == nullptr || unsaved->action == save::Action::remove)
        return view_resident(streamer_.chunks(), streamer_.chunks().find(key));
    return unsaved->payload != nullptr ? ChunkView::of(*unsaved->payload) : ChunkView{ChunkView::State::absent};
}

void World::fill(const Key &min, const Key &max, const save::OnProgress &on_progress) {
    Filler(schema(), origins_, whole(), journal_, edits_, payloads_, budget_, executor_, latch_,
           chunks().layer(min.layer).source_bytes)
        .run(driver_, min, max, on_progress);
}

void World::invalidate(const Key &min, const Key &max) {
    for (std::size_t place = 0; place < catalog_.pack_count(); ++place) {
        const pack::Pack &pack = catalog_.pack(place);
        bool is_meant = false;
        for (std::uint32_t layer = min.layer; layer <= max.layer; ++layer) is_meant = is_meant || pack.has_layer(layer);
        if (!is_meant || !pack.main_file()->has_been_rewritten()) continue;
        throw Error(
            OWS_ERROR_MISMATCH,
            in_quotes(pack.path()) +
                " has been rewritten, and the world still reads the old one. Call ows_world_mount with its path.");
    }
    features_.each(&Feature::on_invalidate);
    chunks().invalidate(min, max);
}

void World::set_usable(const Key &key) {
    const ChunkId id = resident_chunk(key);
    if (chunks().is_usable(id)) return;
    chunks().set_usable(id);
    features_.each(&Feature::on_usable, id);
}

void World::set_budget(std::uint64_t bytes) {
    budget_.set_limit(bytes);
    heap_.set_ceiling(idle_ceiling(budget_));
    if (budget_.headroom() > 0) edits_.keep_headroom();
}

bool World::complete(std::uint64_t request, ows_status result, const void *data, std::uint64_t size) {
    if ((request & io::HostFiles::blocking_bit) == 0) return executor_.complete(request, result, data, size);
    return files_.host() != nullptr && files_.host()->complete(request, result, data, size);
}

// ---- Memory.

// All that is held beside the budget.
MemoryUse World::memory() const noexcept {
    // What loads have reserved may not have been allocated yet.
    const std::uint64_t chunk_bytes = budget_.used() - streamer_.host_bytes();
    const std::uint64_t in_use = chunk_bytes + executor_.live_bytes() + io_.buffer_bytes() + catalog_.cached_bytes();
    MemoryUse use{std::max(pool_.held_bytes() + heap_.hole_bytes(), in_use) - chunk_bytes,
                  pool_.spare_bytes() + heap_.hole_bytes()};
    use.bytes += sizeof(World) + schema_bytes_ + streamer_.bytes() + journal_.bytes() + backend_.bytes() +
                 fetcher_.bytes() + trash_.bytes() + events_.bytes() + retains_.bytes();
    for (const std::unique_ptr<Feature> &feature : features_) {
        use.bytes += feature->memory().bytes;
        use.reusable_bytes += feature->memory().reusable_bytes;
    }
    return use;
}

// An evict often frees a place for the next chunk, and no page. So some room is always set aside for such places, and
// within that an evict counts in full.
std::uint64_t World::measure_beside() const noexcept {
    const MemoryUse use = memory();
    return use.bytes + (budget_.total_limit() / 8) - std::min(use.reusable_bytes, budget_.total_limit() / 8);
}

ows_stats World::gather_stats() {
    ows_stats stats{};
    stats.budget_bytes = budget_.limit();
    stats.used_bytes = budget_.used();
    stats.peak_bytes = budget_.peak();
    stats.unsaved_bytes = budget_.unsaved();
    stats.retained_bytes = retains_.retained_bytes();
    stats.staging_bytes = executor_.live_bytes() + io_.buffer_bytes();
    stats.index_cache_bytes = catalog_.cached_bytes();
    const std::uint64_t held = pool_.held_bytes();
    stats.slack_bytes =
        held - std::min(held, budget_.used() - streamer_.host_bytes() + stats.staging_bytes + stats.index_cache_bytes);
    stats.total_bytes = budget_.used() + memory().bytes;
    stats.pending_jobs = executor_.live_jobs();
    stats.failures = events_.totals(asset_layer).failures;
    for (std::size_t layer = 0; layer < schema().layers.size(); ++layer) {
        stats.loads += events_.totals(layer).loads;
        stats.evictions += events_.totals(layer).evictions;
        stats.failures += events_.totals(layer).failures;
    }
    stats.resident_chunks = stats.loads - stats.evictions;
    stats.reads = io_.reads();
    stats.read_bytes = io_.read_bytes();
    stats.wasted_bytes = payloads_.wasted_bytes();
    saver_.add_statistics(stats);
    streamer_.add_statistics(stats);
    features_.each(&Feature::add_statistics, stats);
    return stats;
}

ows_layer_stats World::layer_stats(std::uint8_t layer) const {
    ows_layer_stats stats{};
    stats.loads = events_.totals(layer).loads;
    stats.evictions = events_.totals(layer).evictions;
    stats.failures = events_.totals(layer).failures;
    stats.resident_chunks = stats.loads - stats.evictions;
    const_cast<Streamer &>(streamer_).add_statistics(layer, stats);
    return stats;
}

} // namespace ows::world
