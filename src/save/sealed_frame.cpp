#include "save/sealed_frame.hpp"

namespace ows::save {
namespace {

// A commit that has waited this long for the chunks under its edits goes on without them.
constexpr double commit_network_s = 0.5;
constexpr std::size_t most_named_damage = 1000;

} // namespace

Changes SealedFrame::describe(Backend &backend, const pack::Schema &schema) const {
    const Numbering::Table &numbering = *sealed_.numbering;
    const std::int64_t now_s = wall_time_s();
    Changes changes;
    changes.names = &numbering.names;
    changes.next_id = sealed_.next_id;
    changes.stack = sealed_.stack;
    if (sealed_.over_changed != nullptr) changes.over_changed = *sealed_.over_changed;

    // The way back from the save's layers and spaces to the world's.
    std::map<std::pair<int, int>, std::pair<std::uint8_t, std::uint16_t>> world_grids;
    changes.chunks.reserve(sealed_.chunks.size());
    sealed_.chunks.for_each([&](const Journal::Unsaved &unsaved) {
        Changes::Chunk &chunk =
            changes.chunks.emplace_back(Changes::Chunk{numbering.to_save(unsaved.key), unsaved.action});
        world_grids.try_emplace({chunk.key.layer, chunk.key.space}, unsaved.key.layer, unsaved.key.space);
        chunk.written_s = now_s;
        chunk.generator_version = sealed_.generator_versions[unsaved.key.layer];
        chunk.renews_base = unsaved.renews_base;
        if (unsaved.payload == nullptr) return;
        chunk.bytes = unsaved.payload->host_bytes();
        for (std::size_t i = 0; i < unsaved.payload->asset_count; ++i)
            chunk.assets.push_back(schema.with_asset(unsaved.payload->asset_at(i),
                                                     [](const pack::AssetInfo &asset) { return asset.name; }));
    });
    const platform::Deadline deadline(commit_network_s);
    changes.entity_bases = sealed_.entity_bases;
    changes.entity_base_of = BaseFinder([&backend, &numbering, deadline](const Key &origin) {
        const std::optional<Key> cell = numbering.to_world(origin);
        return cell ? backend.bases_in(*cell, deadline) : CellBases();
    });
    changes.base_of = [&backend, grids = std::move(world_grids), deadline](Key key) {
        std::tie(key.layer, key.space) = grids.at({key.layer, key.space});
        return backend.base_of(key, deadline);
    };
    sealed_.records.for_each([&](const SavedRecords::Change &record) {
        changes.records.push_back({record.name, record.bytes != nullptr ? Action::put : Action::remove,
                                   record.bytes != nullptr ? format::ByteView(*record.bytes) : format::ByteView()});
    });
    if (entities_ != nullptr) entities_->describe(changes, numbering, now_s);
    return changes;
}

void SealedFrame::begin_commit(const Journal &journal) {
    sealed_.chunks.drop_durable();
    sealed_.records.drop_durable();
    if (entities_ != nullptr) entities_->drop_durable();
    unused_ = journal.saved_bricks().list_unused();
    for (SavedBricks::Reread &brick : unused_) brick.saved.key = journal.numbering().to_save(brick.key);
}

void SealedFrame::read_directories_again(Backend &backend) noexcept {
    try {
        std::unique_ptr<Reader> reader;
        for (SavedBricks::Reread &brick : unused_) {
            const Key key = brick.saved.key;
            if (std::ranges::count(outcome_.unread_bricks, key) == 0) continue;
            if (reader == nullptr) reader = backend.read();
            brick.saved = reader->brick(key, sealed_.numbering->names.shape_of(key));
            reread_.push_back(std::move(brick));
        }
    } catch (...) { // NOLINT(bugprone-empty-catch): the commit stands, and they are asked for again.
    }
}

bool SealedFrame::write(Backend &backend, const pack::Schema &schema) {
    if (!is_snapshot()) {
        const std::unique_ptr<Writer> writer = backend.store().write();
        std::vector<SavedBrick> bricks = writer->apply(describe(backend, schema));
        outcome_ = writer->commit();
        outcome_.bricks = std::move(bricks);
        read_directories_again(backend);
        backend.measure_disk();
        return true;
    }
    if (snapshot_ == nullptr) {
        snapshot_ = backend.store().begin_snapshot(snapshot_path_, [this](const Damage &damage) {
            if (damage_.size() < most_named_damage) damage_.push_back(damage);
        });
        return false;
    }
    // Held here while it works, so that a failure cleans up on this thread.
    std::unique_ptr<Snapshot> snapshot = std::move(snapshot_);
    if (!snapshot->step()) {
        snapshot_ = std::move(snapshot);
        return false;
    }
    snapshot->finish(describe(backend, schema));
    return true;
}

void SealedFrame::conclude(Journal &journal) const {
    journal.committed(sealed_, outcome_, reread_);
    if (entities_ != nullptr) entities_->note_durable();
}

} // namespace ows::save
