#pragma once

#include "features/entities/entities.hpp"
#include "world/chunk_access.hpp"

#include <owstream/scope.h>

struct ows_scope {};

namespace ows::scopes {

// The part of a world that one thread may read and edit, with the edits that it has made so far.
class Scope : public ows_scope, public world::ChunkAccess {
public:
    explicit Scope(ows_world &handle) noexcept : handle_(handle) {}

    [[nodiscard]] ows_world &handle() const noexcept { return handle_; }

    // Empty if the cell is not loaded.
    [[nodiscard]] virtual std::optional<std::span<const ows_entity>> read_entities(const Key &cell) = 0;
    // Each accepts all or throws.
    virtual void spawn(std::span<const entities::Given> entities) = 0;
    virtual void edit(std::span<const entities::Given> entities) = 0;
    virtual void destroy(std::span<const std::uint64_t> ids) = 0;
    // True if the host ends it, with an unlock.
    [[nodiscard]] virtual bool is_lock() const noexcept { return false; }
    // For any thread.

    [[nodiscard]] virtual bool is_cancelled() const noexcept = 0;

    // The host's callback returns only a status, so the scope keeps the sentence that goes with it.
    void note_failure(const Error &failure) { failure_ = failure; }
    [[nodiscard]] std::string explain(ows_status status) const {
        if (failure_ && failure_->status() == status) return failure_->what();
        return std::string("It returned \"") + ows_status_text(status) + "\".";
    }

private:
    ows_world &handle_;
    std::optional<Error> failure_;
};

} // namespace ows::scopes
