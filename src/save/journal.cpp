#include "save/journal.hpp"

#include "base/messages.hpp"

namespace ows::save {

Journal::News Journal::open(OpenOptions options, bool salvages, double network_s) {
    News news;
    is_durable_ = !options.path.empty() && !options.is_read_only;
    checked_stack_ = backend_.stack_id();
    if (options.path.empty() && options.snapshot.empty()) {
        number_names();
        return news;
    }
    const auto note = [&](const Damage &damage) { news.damage.push_back(damage); };
    if (salvages) options.on_loss = note;
    backend_.open(options);
    is_only_read_ = options.is_read_only;
    std::unique_ptr<Reader> reader = backend_.read();
    const Outline outline = reader->outline();
    if (outline.next_id > SpawnedIds::highest_first) throw damage_error(path(), "its next id is out of range");
    std::vector<SavedNames::Layer> layers;
    std::ranges::transform(schema_.layers, std::back_inserter(layers), as_saved);
    const Regrid regrid(*reader, layers);
    // This comes first, so that a save which another layer refuses stays as it is.
    numbering_.load(regrid.names(), path());
    number_names();
    take_outline(outline);
    ids_.pass(std::max({std::uint64_t{1}, outline.next_id, is_durable_ ? SpawnedIds::least_now() : 0}) - 1);
    if (Leases *leases = backend_.leases()) ids_.use_block(leases->take_ids(ids_.next()));
    records_.load(*reader, [&](const Damage &damage) {
        // Nothing could tell that a record is missing and not absent.
        if (damage.kind == OWS_DAMAGED_OTHER && !damage.is_harmless && !salvages)
            throw damage_error(path(), damage.cause);
        note(damage);
    });
    if (regrid.is_needed()) {
        reader.reset();
        run(regrid, network_s, options.on_progress);
        reader = backend_.read();
    }

    if (options.is_read_only) {
        checked_stack_.reset();
        return news;
    }
    news.over_changed = find_over_changed(*reader, network_s);
    return news;
}

void Journal::number_names() {
    numbering_.name(schema_);
    backend_.learn_names(numbering_.table()->names);
}

void Journal::regrid_for(const pack::LayerInfo &layer) {
    const SavedNames::Layer wanted = as_saved(layer);
    std::vector<SavedNames::Layer> layers = numbering_.table()->names.layers;
    const auto known = std::ranges::find(layers, layer.name, &SavedNames::Layer::name);
    if (known == layers.end() || (known->cell_size == wanted.cell_size && known->parameters == wanted.parameters))
        return;
    std::unique_ptr<Reader> reader = backend_.read();
    if (reader == nullptr) return;
    const Regrid regrid(*reader, {&wanted, 1});
    reader.reset();
    if (!regrid.is_needed()) return;
    run(regrid, 0, nullptr);
    *known = wanted;
    numbering_.replace_layers(std::move(layers));
    // The entities that it has moved have lost what the last check of their bases found.
    note_other_packs({});
}

void Journal::run(const Regrid &regrid, double network_s, const OnProgress &on_progress) {
    if (backend_.leases() != nullptr) {
        throw Error(OWS_ERROR_MISMATCH,
                    in_quotes(path()) + " has a layer of entities with other cells than the world's. Stop "
                                        "all servers, and open it once with no zone_size, which moves the entities.");
    }
    if (is_only_read_) backend_.work_on_copy(on_progress);
    is_only_read_ = false;
    std::bitset<256> packed_layers;
    for (std::size_t layer = 0; layer < schema_.layers.size(); ++layer)
        packed_layers[layer] = regrid.changes(numbering_.table()->layers[layer]);
    const auto find_space = [this](const std::string &name) {
        const std::optional<std::uint32_t> space = schema_.find_space(name);
        return space ? &schema_.spaces[*space] : nullptr;
    };
    const auto for_each_packed = [&](const Regrid::VisitPacked &visit) {
        if (packed_layers.none()) return;
        backend_.for_each_packed_entity(packed_layers, network_s, [&](const Key &cell, std::uint64_t id) {
            return visit(numbering_.to_save(cell), id);
        });
    };
    regrid.run(backend_.store(), {find_space, for_each_packed}, on_progress);
}

OverChanged Journal::find_over_changed(Reader &reader, double network_s) {
    if (reader.outline().stack != checked_stack_) {
        const platform::Deadline deadline(network_s);
        over_changed_ = std::make_shared<const OverChanged>(
            OverChanged{check_bases(reader, deadline), check_entity_bases(reader, deadline)});
    }
    const OverChanged saved = over_changed_ != nullptr ? *over_changed_ : reader.over_changed();
    OverChanged found;
    for (const Key &chunk : saved.chunks) {
        if (const std::optional<Key> key = numbering_.to_world(chunk)) stale_bases_.insert(*key);
    }
    found.chunks.assign(stale_bases_.begin(), stale_bases_.end());
    for (const auto &[id, origin] : saved.entities) {
        const std::optional<Key> cell = numbering_.to_world(origin);
        if (!cell) continue;
        found.entities.emplace(id, *cell);
        stale_entities_.add(id);
    }
    return found;
}

void Journal::take_outline(const Outline &outline) noexcept {
    used_layers_ = outline.used_layers;
    // Another server may save one at any time.
    has_overrides_ = outline.has_overrides || backend_.leases() != nullptr;
}

std::vector<Key> Journal::check_bases(Reader &reader, const platform::Deadline &deadline) {
    std::vector<Key> changed;
    const auto check = [&](const SavedBrick &brick) {
        for (const SavedCell &cell : brick.cells) {
            const std::optional<Key> key = numbering_.to_world(brick.key_of(cell));
            if (!key || cell.chunk == SavedCell::Chunk::none || cell.base == unknown_base) continue;
            const std::uint64_t base = backend_.base_of(*key, deadline);
            if (base == unknown_base) checked_stack_ = 0;
            if (base != unknown_base && base != cell.base) changed.push_back(brick.key_of(cell));
        }
    };
    // A damaged brick is told of when it loads.
    reader.for_each_brick(check, [](const Damage &) {});
    return changed;
}

EntityOrigins Journal::check_entity_bases(Reader &reader, const platform::Deadline &deadline) {
    EntityOrigins changed;
    if (!has_overrides_) return changed;
    BaseFinder base_of([&](const Key &cell) { return backend_.bases_in(cell, deadline); });
    const auto check = [&](const EntityHome &home) {
        const std::optional<Key> cell = home.has_base() ? numbering_.to_world(*home.origin) : std::nullopt;
        if (!cell) return;
        const std::uint32_t base = base_of(*cell, home.id);
        if (base == unknown_base) checked_stack_ = 0;
        if (base != unknown_base && base != home.base) changed.emplace(home.id, *home.origin);
    };
    reader.for_each_home(check, [](const Damage &) {});
    return changed;
}

// Only some bases have been checked, so the next opening checks them all.
void Journal::note_other_packs(std::span<const Key> over_changed) {
    stale_bases_.insert(over_changed.begin(), over_changed.end());
    if (checked_stack_) checked_stack_ = 0;
}

void Journal::check_records(std::span<const Write> writes) const {
    std::uint64_t bytes = records_.content_bytes();
    std::map<std::string_view, std::uint64_t> sizes;
    for (const Write &write : writes) {
        if (write.record.empty()) continue;
        const SavedRecords::Bytes old = records_.find(write.record);
        std::uint64_t &size = sizes.try_emplace(write.record, old != nullptr ? old->size() : 0).first->second;
        bytes += write.bytes.size() - std::exchange(size, write.bytes.size());
    }
    require(sizes.empty() || bytes <= OWS_MAX_SAVED_BYTES, "All records together may hold at most 256 MiB.");
}

Key Journal::brick_of(const Key &key) const noexcept {
    return BrickShape(schema_.layers[key.layer].cell_size).brick_of(key);
}

void Journal::uncount(const Unsaved &change) noexcept {
    if (change.payload != nullptr) budget_.set_unsaved(budget_.unsaved() - change.payload->size);
}

void Journal::write_chunk(const Key &key, Action action, io::Payload *payload) {
    note_change();
    Unsaved *&change = unsaved_[key];
    const bool renews_base =
        action == Action::remove || stale_bases_.erase(key) > 0 || (change != nullptr && change->renews_base);
    if (change != nullptr) {
        uncount(*change);
    } else {
        ++unsaved_bricks_[brick_of(key)];
    }
    if (!log_.is_open(change)) change = &log_.add({key});
    payloads_.release(std::exchange(change->payload, payload));
    change->action = action;
    change->renews_base = renews_base;
    if (payload != nullptr) budget_.set_unsaved(budget_.unsaved() + payload->size);
}

void Journal::keep(const Key &key, io::Payload *payload) {
    const bool was_open = frame_is_open_;
    write_chunk(key, payload != nullptr ? Action::put : Action::tombstone, payload);
    frame_is_open_ = was_open;
}

void Journal::write_record(const std::string &name, SavedRecords::Bytes bytes) {
    note_change();
    records_.set(name, std::move(bytes));
}

void Journal::note_own_record(const std::string &name, std::span<const std::byte> bytes) {
    SavedRecords::Bytes copy = shared_copy(bytes);
    if (is_durable_) note_change();
    records_.set(name, std::move(copy));
}

const Journal::Unsaved *Journal::find(const Key &key) const noexcept {
    Unsaved *const *change = unsaved_.find(key);
    return change != nullptr ? *change : nullptr;
}

void Journal::list_unsaved(std::vector<Key> &bricks) const {
    unsaved_bricks_.for_each([&](const Key &brick, std::uint32_t) { bricks.push_back(brick); });
}

Journal::Sealed Journal::seal() {
    return {revision_,      ids_.next(),   numbering_.table(),         log_.seal(), records_.seal(), versions_,
            checked_stack_, over_changed_, stale_entities_.unwritten()};
}

void Journal::committed(const Sealed &sealed, const Committed &outcome, std::span<const SavedBricks::Reread> reread) {
    for (const SavedBrick &brick : outcome.bricks) {
        if (const std::optional<Key> key = numbering_.to_world(brick.key)) saved_bricks_.update(*key, brick);
    }
    std::set<Key> renewed;
    for (const SavedBricks::Reread &brick : reread) {
        if (saved_bricks_.renew(brick)) renewed.insert(brick.key);
    }
    for (const Key &saved : outcome.unread_bricks) {
        const std::optional<Key> key = numbering_.to_world(saved);
        if (key && !renewed.contains(*key)) saved_bricks_.forget(*key);
    }
    take_outline(outcome.outline);
    over_changed_.reset();
    stale_entities_.note_written(sealed.entity_bases);
    saved_bricks_.forget_sizes();
    sealed.chunks.note_durable();
    sealed.records.note_durable();
    durable_revision_ = sealed.revision;
}

bool Journal::tidy() {
    const auto conclude = [this](const Unsaved &change) {
        if (watch_ != nullptr) watch_->chunks.insert(change.key);
        if (find(change.key) != &change) return;
        uncount(change);
        unsaved_.erase(change.key);
        if (--*unsaved_bricks_.find(brick_of(change.key)) == 0) unsaved_bricks_.erase(brick_of(change.key));
    };
    const auto retry = [this](Unsaved &change) {
        if (find(change.key) != &change) return;
        *unsaved_.find(change.key) = &log_.add(change);
        change.payload = nullptr;
    };
    return log_.tidy(conclude, retry, [this](const Unsaved &change) { payloads_.release(change.payload); }) ||
           records_.tidy();
}

std::size_t Journal::bytes() const noexcept {
    return saved_bricks_.bytes() + records_.bytes() + unsaved_.bytes() + unsaved_bricks_.bytes() +
           stale_entities_.bytes() + (entry_bytes * (log_.size() + stale_bases_.size()));
}

} // namespace ows::save
