#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace ows {

// A hash map in one array, which allocates only to grow. `Hash` must mix its low bits well.
// Inserting or erasing moves other values.
template <class K, class V, class Hash>
class FlatMap {
public:
    [[nodiscard]] V *find(const K &key) noexcept {
        if (size_ == 0) return nullptr;
        Slot &slot = slots_[probe(key)];
        return slot.used ? &slot.value : nullptr;
    }
    [[nodiscard]] const V *find(const K &key) const noexcept {
        if (size_ == 0) return nullptr;
        const Slot &slot = slots_[probe(key)];
        return slot.used ? &slot.value : nullptr;
    }

    V &operator[](const K &key) {
        if (2 * (size_ + 1) > slots_.size()) grow();
        Slot &slot = slots_[probe(key)];
        if (!slot.used) {
            slot = Slot{key, V{}, true};
            ++size_;
        }
        return slot.value;
    }

    void erase(const K &key) noexcept {
        if (size_ == 0) return;
        std::size_t hole = probe(key);
        if (!slots_[hole].used) return;
        const std::size_t mask = slots_.size() - 1;
        for (std::size_t at = (hole + 1) & mask; slots_[at].used; at = (at + 1) & mask) {
            const std::size_t home = Hash{}(slots_[at].key) & mask;
            if (((at - home) & mask) < ((at - hole) & mask)) continue;
            slots_[hole] = std::move(slots_[at]);
            hole = at;
        }
        slots_[hole] = Slot{};
        --size_;
    }

    // Calls visit(key, value) in no particular order.
    template <class Visit>
    void for_each(Visit &&visit) const {
        for (const Slot &slot : slots_) {
            if (slot.used) visit(slot.key, slot.value);
        }
    }

    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    [[nodiscard]] std::size_t bytes() const noexcept { return slots_.size() * sizeof(Slot); }

private:
    struct Slot {
        K key{};
        V value{};
        bool used = false;
    };

    [[nodiscard]] std::size_t probe(const K &key) const noexcept {
        const std::size_t mask = slots_.size() - 1;
        std::size_t at = Hash{}(key)&mask;
        while (slots_[at].used && !(slots_[at].key == key)) at = (at + 1) & mask;
        return at;
    }

    void grow() {
        std::vector<Slot> old(std::max<std::size_t>(16, 2 * slots_.size()));
        old.swap(slots_);
        for (Slot &slot : old) {
            if (slot.used) slots_[probe(slot.key)] = std::move(slot);
        }
    }

    std::vector<Slot> slots_;
    std::size_t size_ = 0;
};

} // namespace ows
