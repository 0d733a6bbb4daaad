#include "capi/world.hpp"
#include "content/outdated.hpp"
#include "content/records.hpp"
#include "save/address.hpp"

using namespace ows::capi;

ows::save::Write ows::capi::read_write(const ows_world &world, const ows_write &given) {
    using Action = ows::save::Action;
    check_reserved(given, "ows_write");
    ows::require(given.kind <= OWS_WRITE_DELETE_RECORD, "A write's kind is not one that this library knows.");
    constexpr std::array actions{Action::put, Action::tombstone, Action::remove, Action::put, Action::remove};
    ows::save::Write write;
    write.action = actions[given.kind];
    if (write.action == Action::put)
        write.bytes = read_content(given.data, given.size, OWS_MAX_SAVED_BYTES, "A write's data");
    if (given.kind >= OWS_WRITE_RECORD) {
        write.record = read_name(given.name, "A record's name");
        ows::require(!write.record.starts_with(ows::format::own_record_prefix),
                     "Names that start with \"owstream.\" are the library's.");
        return write;
    }
    write.key = read_key(world, &given.key);
    ows::require(write.key.layer != ows::asset_layer, "Assets cannot be written.");
    ows::require(!world.origins().has_rows(write.key), "That layer holds entities: change them through entities.h.");
    ows::require(given.asset_count <= 65535, "A chunk needs at most 65,535 assets.");
    for (const char *name :
         read_array(given.assets, write.action == Action::put ? given.asset_count : 0, "A write's assets")) {
        write.assets.push_back(asset_number(world, view_name(name, "An asset's name")));
    }
    return write;
}

namespace {

// Runs start(ticket), which may throw after it has set the ticket.
template <class Start>
void with_ticket(uint64_t *out_ticket, Start &&start) {
    uint64_t unwanted = 0;
    uint64_t &ticket = out_ticket != nullptr ? *out_ticket : unwanted;
    ticket = 0;
    start(ticket);
}

} // namespace

ows_status ows_world_write(ows_world *world, const ows_write *writes, uint32_t count, ows_error *error) {
    return with_world_or_refuse(world, error, [&](ows_world &self) {
        std::vector<ows::save::Write> &checked = self.write_scratch;
        checked.clear();
        for (const ows_write &write : read_array(writes, count, "writes")) checked.push_back(read_write(self, write));
        self.edits().write(checked);
    });
}

ows_status ows_chunk_peek(const ows_world *world, const ows_key *key, const void **out_data, uint64_t *out_size,
                          ows_error *error) {
    return with_world(world, error, [&](const ows_world &self) {
        using State = ows::world::ChunkView::State;
        non_null(out_data, "out_data") = nullptr;
        non_null(out_size, "out_size") = 0;
        const ows::world::ChunkView view = self.peek(read_key(self, key));
        if (view.state == State::absent)
            throw ows::Error(OWS_ERROR_ABSENT, "The world has no " + self.schema().describe(*key) + ".");
        if (view.state == State::not_loaded)
            throw ows::Error(OWS_ERROR_NOT_LOADED,
                             "The newest bytes of " + self.schema().describe(*key) + " are not in memory.");
        *out_data = view.bytes.data();
        *out_size = view.bytes.size();
    });
}

ows_status ows_chunk_list_outdated(const ows_world *world, ows_key *keys, uint32_t capacity, uint32_t *out_count,
                                   ows_error *error) {
    return with_world(world, error, [&](const ows_world &self) {
        const std::vector<ows_key> all = ows::content::list_outdated(self.journal());
        std::copy_n(all.begin(), std::min<std::size_t>(all.size(), capacity),
                    read_array(keys, capacity, "keys").begin());
        non_null(out_count, "out_count") = static_cast<uint32_t>(all.size());
    });
}

ows_status ows_record_read(const ows_world *world, const char *name, const void **out_data, uint64_t *out_size,
                           ows_error *error) {
    return with_world(world, error, [&](const ows_world &self) {
        non_null(out_data, "out_data") = nullptr;
        non_null(out_size, "out_size") = 0;
        const auto *bytes =
            ows::content::find_record(self.schema(), self.journal(), view_name(name, "A record's name"));
        if (bytes == nullptr)
            throw ows::Error(OWS_ERROR_ABSENT, std::string("The world has no record \"") + name + "\".");
        *out_data = bytes->data();
        *out_size = bytes->size();
    });
}

ows_status ows_chunk_mark(ows_world *world, const ows_key *key, ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        const ows_key &chunk = read_key(self, key);
        ows::require(chunk.layer != ows::asset_layer && !self.origins().has_rows(chunk),
                     "Only a chunk that can be written can be marked.");
        self.edits().mark(self.resident_chunk(chunk), chunk);
    });
}

ows_status ows_world_flush(ows_world *world, double timeout_s, uint64_t *out_ticket, ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        with_ticket(out_ticket, [&](uint64_t &ticket) { self.driver().flush(read_timeout(timeout_s), ticket); });
    });
}

ows_status ows_world_snapshot(ows_world *world, const char *path, double timeout_s, uint64_t *out_ticket,
                              ows_error *error) {
    return with_world(world, error, [&](ows_world &self) {
        ows::require(non_null(path, "path") != '\0', "path must not be empty.");
        ows::require(!ows::save::is_database_url(path),
                     "A snapshot is a file. Copy it to a database with ows_save_run.");
        with_ticket(out_ticket,
                    [&](uint64_t &ticket) { self.driver().snapshot(path, read_timeout(timeout_s), ticket); });
    });
}
