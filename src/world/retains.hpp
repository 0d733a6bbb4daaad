#pragma once

#include "base/flat_map.hpp"
#include "base/slot_map.hpp"
#include "grid/key.hpp"
#include "io/payload.hpp"

namespace ows::world {

// The bytes that the host keeps past their evicts.
class Retains {
public:
    Retains(io::Payloads &payloads, std::uint64_t handle_salt) noexcept : payloads_(payloads), handles_(handle_salt) {}

    // If it throws, nothing has changed.
    std::uint64_t add(io::Payload &payload) {
        std::uint32_t &count = counts_[address_of(&payload)];
        const std::uint64_t handle = handles_.insert(&payload);
        io::Payloads::share(&payload);
        if (count++ == 0) retained_bytes_ += payload.size;
        return handle;
    }

    // False for a stale handle.
    bool release(std::uint64_t handle) noexcept {
        io::Payload *const *found = handles_.find(handle);
        if (found == nullptr) return false;
        io::Payload *payload = *found;
        handles_.erase(handle);
        if (--*counts_.find(address_of(payload)) == 0) {
            counts_.erase(address_of(payload));
            retained_bytes_ -= payload->size;
        }
        payloads_.release(payload);
        return true;
    }

    [[nodiscard]] std::uint64_t retained_bytes() const noexcept { return retained_bytes_; }
    [[nodiscard]] std::size_t bytes() const noexcept { return handles_.bytes() + counts_.bytes(); }

private:
    static std::uint64_t address_of(const io::Payload *payload) noexcept {
        return reinterpret_cast<std::uintptr_t>(payload);
    }

    io::Payloads &payloads_;
    SlotMap<io::Payload *> handles_;
    FlatMap<std::uint64_t, std::uint32_t, NumberHash> counts_;
    std::uint64_t retained_bytes_ = 0;
};

} // namespace ows::world
