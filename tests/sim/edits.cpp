// The host's edits to chunks, tiles and records.

#include "sim/game.hpp"

namespace ows::test::sim {
namespace {

constexpr int home_cells = 2;

} // namespace

bool Game::may_edit(const Id &id) const {
    return !plan_.is_soak ||
           (id.space == 0 && std::max({std::abs(id.x), std::abs(id.y), std::abs(id.z)}) <= home_cells);
}

Id Game::near(int layer) {
    const int lod = plan_.has_levels && random_.chance(0.3) ? random_.between(0, layer_levels[layer] - 1) : 0;
    Point at{};
    int space = 0;
    double range = home_cells * cell_units;
    if (!plan_.is_soak && !observers_.empty() && random_.chance(0.9)) {
        const Observer &observer = *random_.among(observers_);
        at = observer.position;
        space = observer.space;
        range = plan_.most_radius * random_.pick({0.3, 1.0, 2.0});
    }
    for (double &coordinate : at) coordinate += random_.real(-range, range);
    return cell_at(at, layer, space, lod);
}

Content Game::any_content(bool small) {
    const std::uint32_t size = small ? random_.pick({0U, 8U, 20U, 90U})
                                     : random_.pick({0U, 9U, 40U, 40U, 150U, 150U, 400U, most_written_bytes});
    return {size > 0 ? random_.next() : 0, size,
            plan_.land->style.has_assets && random_.chance(0.4) ? random_.below(16) : 0};
}

// A refusal must have a cause. `bytes` is no less than the batch takes, and `locked` is true if a lock forbids it.
bool Game::accepted(ows_status status, std::uint64_t bytes, bool locked) const {
    if (status == OWS_OK) {
        expect(!locked, "an edit went through a lock");
    } else if (status == OWS_ERROR_LOCKED) {
        trace.note("refusal: locked");
        expect(locked, "an edit was refused with no lock:", error_.message);
    } else if (status == OWS_ERROR_BUDGET) {
        trace.note("refusal: budget");
        expect(may_not_fit(bytes), "an edit that fits was refused:", error_.message);
    } else {
        trace.note("refusal: no memory");
        expect(status == OWS_ERROR_NO_MEMORY && devices_.failures > 0, "an edit was refused:", error_.message);
    }
    return status == OWS_OK;
}

// Not with every change, since a frame that changes only entities, say, must be committed too.
void Game::stamp() {
    const Content content{random_.next(), 8};
    GivenWrites given;
    given.add(OWS_WRITE_RECORD, {}, content, record_names.back());
    ok(ows_world_write(world_, given.data(), 1, &error_));
    model_.write_record(record_names.size() - 1, content);
}

void Game::apply(const Batch &batch) {
    bool leaves_no_trace = !batch.destroyed.empty();
    for (const auto &[id, content] : batch.chunks) {
        trace.note(id.layer == tiles ? "edit tiles" : "write in a scope", id, or_nothing(content));
        model_.write(id, content);
        leaves_no_trace = leaves_no_trace || !content || content->size == 0;
    }
    for (const Thing &given : batch.put) note_put(model_.placed(given), batch.only_moves);
    for (const Name name : batch.destroyed) {
        trace.note("destroy entity", name);
        model_.destroy(name);
    }
    if (leaves_no_trace) stamp();
}

void Game::write() {
    GivenWrites given;
    std::vector<std::tuple<std::uint32_t, Id, Content>> writes;
    std::uint64_t bytes = 0;
    bool locked = false;
    for (int left = random_.pick({1, 1, 2, 4}); left > 0; --left) {
        const int layer = any_layer();
        Id id = near(layer == things ? ground : layer);
        const auto &changed = model_.state().chunks;
        if (!changed.empty() && random_.chance(0.35)) id = random_.among(changed)->first;
        const auto undoes = random_.pick<std::uint32_t>({OWS_WRITE_DELETE_CHUNK, OWS_WRITE_REVERT_CHUNK});
        const std::uint32_t kind = id.layer == tiles || random_.chance(0.35) ? undoes : std::uint32_t{OWS_WRITE_CHUNK};
        const Content content = kind == OWS_WRITE_CHUNK ? any_content() : Content{};
        given.add(kind, id, content);
        writes.emplace_back(kind, id, content);
        bytes += content.size + (4 * std::popcount(content.assets));
        locked = locked || is_locked(id);
    }
    if (!accepted(ows_world_write(world_, given.data(), given.count(), &error_), bytes, locked)) return;
    bool leaves_no_trace = false;
    for (const auto &[kind, id, content] : writes) {
        trace.note(std::array{"write", "delete", "revert"}[kind], id, content);
        if (kind == OWS_WRITE_REVERT_CHUNK)
            model_.revert(id);
        else
            model_.write(id, kind == OWS_WRITE_CHUNK ? MaybeContent(content) : std::nullopt);
        ledger_.marked.erase(id);
        leaves_no_trace = leaves_no_trace || content.size == 0;
    }
    const auto &[last_kind, last_id, last_content] = writes.back();
    check_peek(last_id, last_kind != OWS_WRITE_REVERT_CHUNK);
    if (leaves_no_trace) stamp();
}

void Game::write_record() {
    const std::size_t number = random_.below(record_names.size() - 1);
    const bool deletes = random_.chance(0.3);
    const Content content{random_.next(), random_.pick({8U, 100U})};
    GivenWrites given;
    given.add(deletes ? OWS_WRITE_DELETE_RECORD : OWS_WRITE_RECORD, {}, content, record_names[number]);
    trace.note("write record", number, deletes);
    ok(ows_world_write(world_, given.data(), 1, &error_));
    model_.write_record(number, deletes ? std::nullopt : MaybeContent(content));
}

void Game::switch_layers() {
    if (!plan_.switches || closing_) return;
    switches_.start(observers_, has_room_for_all());
}

// The edit is the world's from here on, though the library gets its bytes only when it asks.
void Game::mark() {
    for (int left = random_.between(1, 3); left > 0 && !ledger_.resident.empty(); --left) {
        const Id id = random_.among(ledger_.resident)->first;
        const bool in_regions = plan_.region_cells > 0 && id.layer == ground && id.lod == 0;
        if (id.layer == things || id.layer == tiles || id.layer == OWS_ASSET_LAYER || in_regions || !may_edit(id))
            continue;
        const ows_key key = id.key();
        const ows_status status = ows_chunk_mark(world_, &key, &error_);
        if (status == OWS_ERROR_ABSENT && ledger_.may_have_left(id)) continue;
        ok(status);
        const Content content = any_content();
        trace.note("mark", id, content);
        ledger_.marked.insert(id);
        model_.write(id, content);
        if (content.size == 0) stamp();
    }
}

void Game::write_marked(const ows_key *keys, std::uint32_t count) {
    follow_changes();
    Ids asked;
    for (std::uint32_t at = 0; at < count; ++at) asked.insert(Id::of(keys[at]));
    expect(asked == ledger_.marked, "on_marked asked for", count, "chunks, which are not those that are marked");
    for (const Id &id : asked) {
        if (random_.chance(devices_.faults.ignored_mark)) {
            trace.note("fault: ignored mark", id);
            marks_were_refused_ = true;
            continue;
        }
        const Content content = model_.chunk(id).value();
        GivenWrites given;
        given.add(OWS_WRITE_CHUNK, id, content);
        ows_error error = std::exchange(error_, {});
        const bool written = accepted(ows_world_write(world_, given.data(), 1, &error_), content.size + 16, false);
        error_ = error;
        trace.note(written ? "write marked" : "refusal: marked", id);
        if (written)
            ledger_.marked.erase(id);
        else
            marks_were_refused_ = true;
    }
}

// Across the border of two chunks.
void Game::edit_tiles() {
    const Id left = near(tiles);
    const Id right{left.x + 1, left.y, 0, tiles, left.space};
    if (!may_edit(right)) return;
    ows_tile_box box = tile_box(left);
    const int first = random_.between(0, tiles_across - 1);
    const int row = random_.between(0, tiles_across - 1);
    box.min[0] += first;
    box.min[1] += row;
    box.size[0] = 2;
    box.size[1] = 1;

    Batch batch;
    std::array<std::int32_t, 2> ids{};
    std::array<ows_tile_edit, 2> edits{};
    bool loaded = true;
    for (int at = 0; at < 2; ++at) {
        const Id &cell = first + at < tiles_across ? left : right;
        ids[at] = random_.between(OWS_TILE_EMPTY, 14);
        edits[at] = {box.min[0] + at,
                     box.min[1],
                     0,
                     ids[at] < 0 ? unsigned{OWS_TILE_CLEAR} : unsigned{OWS_TILE_REPLACE},
                     {std::max(ids[at], 0), 0, {}, 0, 0},
                     0};
        Content &content = *batch.chunks.try_emplace(cell, model_.chunk(cell).value_or(Content{})).first->second;
        TileIds all = tile_ids(content.tag);
        all[(row * tiles_across) + ((first + at) % tiles_across)] = ids[at];
        content.tag = tile_tag(all);
        loaded = check_tiles(cell) && loaded;
    }
    std::erase_if(batch.chunks, [&](const auto &entry) {
        return entry.second->tag == model_.chunk(entry.first).value_or(Content{}).tag;
    });
    const bool locked = std::ranges::any_of(batch.chunks, [&](const auto &entry) { return is_locked(entry.first); });
    const ows_status status = random_.chance(0.5)
                                  ? ows_tile_fill(world_, &box, ids.data(), nullptr, &error_)
                                  : ows_tile_set(world_, box.space, tiles, edits.data(), edits.size(), &error_);
    expect(loaded == (status != OWS_ERROR_NOT_LOADED), "reads and edits disagree on whether", left, "is loaded");
    if (!loaded) return trace.note("refusal: not loaded");
    if (accepted(status, 200, locked)) apply(batch);
}

} // namespace ows::test::sim
