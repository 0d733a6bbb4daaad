#pragma once

#include "base/error.hpp"
#include "base/paged_vector.hpp"

#include <cstdint>
#include <optional>
#include <utility>

namespace ows {

// Values behind 64-bit handles: 24 bits of slot and 40 of generation. A handle is never 0.
// A value stays where it is until it is erased.
template <class T>
class SlotMap {
public:
    // Generations start at `salt`, so that one map's handle is all but certain to be stale in another.
    explicit SlotMap(std::uint64_t salt) noexcept : first_generation_((salt >> 26U) + 1) {}

    std::uint64_t insert(T value) {
        if (first_free_ == no_slot) {
            if (slots_.size() >= no_slot) throw Error(OWS_ERROR_NO_MEMORY, "A world has at most 16 million handles.");
            slots_.grow_to(slots_.size() + 1);
            first_free_ = static_cast<std::uint32_t>(slots_.size() - 1);
            slots_[first_free_].generation = first_generation_;
        }
        const std::uint32_t index = first_free_;
        Slot &slot = slots_[index];
        slot.value.emplace(std::move(value));
        slot.is_used = true;
        first_free_ = slot.next_free;
        ++size_;
        return (slot.generation << index_bits) | index;
    }

    [[nodiscard]] T *find(std::uint64_t handle) noexcept { return find_in(*this, handle); }
    [[nodiscard]] const T *find(std::uint64_t handle) const noexcept { return find_in(*this, handle); }

    // The handle must be live.
    void erase(std::uint64_t handle) noexcept {
        const auto index = static_cast<std::uint32_t>(handle & no_slot);
        Slot &slot = slots_[index];
        slot.value.reset();
        slot.is_used = false;
        ++slot.generation;
        slot.next_free = std::exchange(first_free_, index);
        --size_;
    }

    // Calls visit(handle, value), which may erase that handle.
    template <class Visit>
    void for_each(Visit &&visit) {
        for (std::size_t index = 0; index < slots_.size(); ++index) {
            Slot &slot = slots_[index];
            if (slot.value) visit((slot.generation << index_bits) | index, *slot.value);
        }
    }
    template <class Visit>
    void for_each(Visit &&visit) const {
        const_cast<SlotMap &>(*this).for_each([&](std::uint64_t handle, const T &value) { visit(handle, value); });
    }

    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    [[nodiscard]] std::size_t bytes() const noexcept { return slots_.bytes(); }
    // A small number that no other live handle has.
    [[nodiscard]] static std::size_t index_of(std::uint64_t handle) noexcept { return handle & no_slot; }

private:
    static constexpr unsigned index_bits = 24;
    static constexpr std::uint32_t no_slot = (1U << index_bits) - 1;

    struct Slot {
        std::uint64_t generation = 0;
        std::uint32_t next_free = no_slot;
        bool is_used = false; // Like `value`, whose own flag lies behind it, in another line of the cache.
        std::optional<T> value;
    };

    template <class Self>
    static auto find_in(Self &self, std::uint64_t handle) noexcept -> decltype(&*self.slots_[0].value) {
        const std::size_t index = handle & no_slot;
        if (index >= self.slots_.size()) return nullptr;
        auto &slot = self.slots_[index];
        // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
        return slot.is_used && slot.generation == handle >> index_bits ? &*slot.value : nullptr;
    }

    PagedVector<Slot, 16> slots_;
    std::uint64_t first_generation_;
    std::uint32_t first_free_ = no_slot;
    std::size_t size_ = 0;
};

} // namespace ows
