#include "base/messages.hpp"
#include "capi/recording.hpp"
#include "features/live/mount.hpp"
#include "features/live/restore.hpp"
#include "save/address.hpp"

using namespace ows::capi;

namespace {

ows::live::LiveChanges &live_changes_of(ows_world &world) {
    // Behind all others, so that a change's own event comes after all that it has caused.
    if (world.live == nullptr)
        world.live =
            &world.features().add(std::make_unique<ows::live::LiveChanges>(), ows::world::Features::Turn::last);
    return *world.live;
}

std::string read_path(const char *path) {
    ows::require(path != nullptr && *path != '\0', "path must not be null or empty.");
    return path;
}

void log_start(const ows_world &world, const char *what, uint64_t ticket, const char *path) noexcept {
    world.log().write(OWS_LOG_INFO, [&] {
        // A URL may hold a password.
        const std::string shown = std::strstr(path, "://") != nullptr ? "a URL" : ows::in_quotes(path);
        return std::string("The ") + what + " with ticket " + std::to_string(ticket) + " has begun: " + shown + ".";
    });
}

} // namespace

ows_status ows_world_mount(ows_world *world, const char *path, uint64_t *out_ticket, ows_error *error) {
    return start_in_world(world, out_ticket, error, [&](ows_world &self, uint64_t ticket) {
        const std::string prepared = self.files().prepare_for(read_path(path));
        attach_assets(self);
        const auto adopt = [&self](ows::pack::NextStack &next, const std::string &from) {
            self.adopt_packs(next, from);
            self.own_files.push_back(from);
        };
        const ows::live::Mount::World parts{
            self.chunks(),     *self.assets,   self.origins(), self.catalog(), self.files(),
            self.pack_paths(), self.journal(), self.backend(), self.notices(), adopt};
        live_changes_of(self).add(std::make_unique<ows::live::Mount>(self.executor(), parts, prepared),
                                  OWS_EVENT_MOUNTED, ticket);
        log_start(self, "mount", ticket, path);
        record_line(self, "#[\"mount\"]\n");
    });
}

ows_status ows_world_restore(ows_world *world, const char *path, uint64_t *out_ticket, ows_error *error) {
    return start_in_world(world, out_ticket, error, [&](ows_world &self, uint64_t ticket) {
        const std::string absolute = ows::save::lasting_address(read_path(path));
        if (self.edits().forbids_any())
            throw ows::Error(OWS_ERROR_STATE, "A server sends this world's layers, so it cannot be restored.");
        if (self.journal().ownership() != nullptr)
            throw ows::Error(OWS_ERROR_STATE, "A world that has zones cannot be restored while it runs.");
        self.edits().keep_headroom();
        const auto add_space = [&self](const std::string &name) { return self.add_spaces({&name, 1}); };
        const ows::live::Restore::World parts{self.chunks(),
                                              self.edits(),
                                              self.journal(),
                                              self.backend(),
                                              self.budget(),
                                              states_of(self),
                                              self.assets,
                                              self.entities,
                                              add_space,
                                              {self.schema(), self.origins(), self.pack_stack(), self.files(),
                                               self.payloads(), self.trash(), self.settings().prepare,
                                               self.settings().user}};
        live_changes_of(self).add(std::make_unique<ows::live::Restore>(self.executor(), parts, absolute),
                                  OWS_EVENT_RESTORED, ticket);
        log_start(self, "restore", ticket, path);
        record_line(self, "#[\"restore\"]\n");
    });
}
