#include "features/scopes/scope.hpp"
#include "capi/given_entities.hpp"
#include "capi/tiles.hpp"
#include "io/host_files.hpp"

using namespace ows::capi;

namespace {

using ows::scopes::Scope;
using ows::world::ChunkView;

constexpr const char *unwanted_work = "This work is no longer wanted.";

// Runs body(scope) behind the barrier. The scope keeps a failure's sentence, for when its callback returns that status.
template <class Body>
ows_status with_scope(ows_scope *scope, ows_error *error, Body &&body) noexcept {
    return guarded(error, [&] {
        auto &self = static_cast<Scope &>(non_null(scope, "scope"));
        try {
            if (self.is_cancelled()) throw ows::Error(OWS_ERROR_CANCELLED, unwanted_work);
            body(self);
        } catch (const ows::Error &failure) {
            self.note_failure(failure);
            throw;
        }
    });
}

// For the answers that are too common for an exception.
ows_status report_missing(ows_status status, ChunkView::State state, const ows_key *key, ows_error *error) noexcept {
    if (status != OWS_OK || state == ChunkView::State::present) return status;
    const bool absent = state == ChunkView::State::absent;
    const ows_status missing = absent ? OWS_ERROR_ABSENT : OWS_ERROR_NOT_LOADED;
    if (error == nullptr) return missing;
    return guarded(error, [&] {
        throw ows::Error(missing, "Cell " + ows::cell_text(*key) +
                                      (absent ? " has no chunk." : " is not resident, or lies outside the scope."));
    });
}

void check_box_space(const Scope &scope, const ows_tile_box *box) {
    read_space(scope.handle(), non_null(box, "box").space);
}

} // namespace

ows_status ows_scope_read(ows_scope *scope, const ows_key *key, const void **out_data, uint64_t *out_size,
                          ows_error *error) {
    ChunkView found;
    const ows_status status = with_scope(scope, error, [&](Scope &self) {
        non_null(out_data, "out_data") = nullptr;
        non_null(out_size, "out_size") = 0;
        const ows_key &chunk = read_key(self.handle(), key);
        ows::require(!self.handle().origins().has_rows(chunk),
                     "That layer holds entities: use ows_scope_read_entities.");
        found = self.find(chunk);
        *out_data = found.bytes.data();
        *out_size = found.bytes.size();
    });
    return report_missing(status, found.state, key, error);
}

ows_status ows_scope_write(ows_scope *scope, const ows_write *writes, uint32_t count, ows_error *error) {
    return with_scope(scope, error, [&](Scope &self) {
        std::vector<ows::save::Write> checked;
        for (const ows_write &write : read_array(writes, count, "writes")) {
            checked.push_back(read_write(self.handle(), write));
            // Not Schema::check_chunk, whose message reads the names of spaces, which another thread may be adding to.
            const char *fault = write.kind == OWS_WRITE_CHUNK
                                    ? self.handle().schema().find_fault(write.key, checked.back().bytes)
                                    : nullptr;
            if (fault == nullptr) continue;
            throw ows::Error(OWS_ERROR_CORRUPT, "The write was refused: the chunk for cell " +
                                                    ows::cell_text(write.key) + " is corrupt: " + fault + ".");
        }
        self.write(checked);
    });
}

ows_status ows_scope_get_tile(ows_scope *scope, uint32_t space, uint32_t layer, int32_t x, int32_t y, int32_t z,
                              ows_tile *stack, uint32_t capacity, uint32_t *out_depth, ows_error *error) {
    bool loaded = false;
    const ows_status status = with_scope(scope, error, [&](Scope &self) {
        loaded = get_tiles(self.handle(), self, read_space(self.handle(), space), layer, x, y, z, stack, capacity,
                           out_depth);
    });
    if (status != OWS_OK || loaded) return status;
    return report(error, OWS_ERROR_NOT_LOADED,
                  "The chunk that holds that tile is not resident, or lies outside the scope.");
}

ows_status ows_scope_copy_tiles(ows_scope *scope, const ows_tile_box *box, uint32_t plane, uint32_t depth,
                                int32_t *out_values, ows_error *error) {
    return with_scope(scope, error, [&](Scope &self) {
        check_box_space(self, box);
        copy_tiles(self.handle(), self, box, plane, depth, out_values);
    });
}

ows_status ows_scope_set_tiles(ows_scope *scope, uint32_t space, uint32_t layer, const ows_tile_edit *edits,
                               uint32_t count, ows_error *error) {
    return with_scope(scope, error, [&](Scope &self) {
        set_tiles(self.handle(), self, read_space(self.handle(), space), layer, edits, count);
    });
}

ows_status ows_scope_fill_tiles(ows_scope *scope, const ows_tile_box *box, const int32_t *ids, const int32_t *flags,
                                ows_error *error) {
    return with_scope(scope, error, [&](Scope &self) {
        check_box_space(self, box);
        fill_tiles(self.handle(), self, box, ids, flags);
    });
}

ows_status ows_scope_read_entities(ows_scope *scope, const ows_key *cell, const ows_entity **out_entities,
                                   uint32_t *out_count, ows_error *error) {
    ChunkView::State state = ChunkView::State::not_loaded;
    const ows_status status = with_scope(scope, error, [&](Scope &self) {
        non_null(out_entities, "out_entities") = nullptr;
        non_null(out_count, "out_count") = 0;
        ows::require(self.handle().origins().has_rows(read_key(self.handle(), cell)),
                     "The cell must be in an entity layer.");
        const std::optional<std::span<const ows_entity>> found = self.read_entities(*cell);
        if (!found) return;
        state = ChunkView::State::present;
        *out_entities = found->data();
        *out_count = static_cast<uint32_t>(found->size());
    });
    return report_missing(status, state, cell, error);
}

ows_status ows_scope_spawn_entities(ows_scope *scope, const ows_entity *entities, uint32_t count, ows_error *error) {
    return with_scope(scope, error, [&](Scope &self) {
        const GivenEntities given(entities, count);
        given.check_against(self.handle(), true);
        self.spawn(given.all());
    });
}

ows_status ows_scope_edit_entities(ows_scope *scope, const ows_entity *entities, uint32_t count, ows_error *error) {
    return with_scope(scope, error, [&](Scope &self) {
        const GivenEntities given(entities, count);
        given.check_against(self.handle(), false);
        self.edit(given.all());
    });
}

ows_status ows_scope_destroy_entities(ows_scope *scope, const uint64_t *ids, uint32_t count, ows_error *error) {
    return with_scope(scope, error, [&](Scope &self) { self.destroy(read_array(ids, count, "ids")); });
}

ows_status ows_scope_fail(ows_scope *scope, ows_status status, const char *text, ows_error *error) {
    return with_scope(scope, error, [&](Scope &) {
        ows::require(status < 0, "status must be a failure.");
        const std::string reason = ows::io::failure_reason({}, text, std::strlen(&non_null(text, "text")));
        throw ows::Error(status, reason.empty() ? "It gave no reason." : reason);
    });
}

ows_status ows_scope_check(const ows_scope *scope, ows_error *error) {
    if (scope == nullptr) return report(error, OWS_ERROR_ARGUMENT, "scope must not be null.");
    return static_cast<const Scope *>(scope)->is_cancelled() ? report(error, OWS_ERROR_CANCELLED, unwanted_work)
                                                             : OWS_OK;
}
