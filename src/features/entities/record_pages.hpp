#pragma once

#include "base/lru_list.hpp"
#include "features/entities/id_index.hpp"

#include <memory>

namespace ows::entities {

// Records in pages, which are freed as they empty, so that memory follows the entities down as well as up. A free
// record is as if newly made, and those of a page that has gone read as such.
template <class Record>
class RecordPages {
public:
    [[nodiscard]] Record &operator[](Slot slot) const noexcept {
        return pages_[slot / page_records].page->records[slot % page_records];
    }
    [[nodiscard]] Slot slot_limit() const noexcept { return static_cast<Slot>(pages_.size() * page_records); }

    // The slot of a free record.
    Slot take() {
        if (open_.empty()) add_page();
        const std::uint32_t number = open_.oldest();
        Page &page = *pages_[number].page;
        const Slot slot = (number * page_records) + page.free[--page.free_count];
        if (page.free_count == 0) open_.remove(number);
        ++live_;
        return slot;
    }

    void give(Slot slot) {
        const std::uint32_t number = slot / page_records;
        Page &page = *pages_[number].page;
        page.records[slot % page_records] = {};
        page.free[page.free_count++] = static_cast<std::uint8_t>(slot % page_records);
        --live_;
        open_.add(number);
        // A few empty pages are kept, for the next cell.
        if (page.free_count < page_records || open_.size() <= 4) return;
        gone_.push_back(number);
        open_.remove(number);
        pages_[number] = {vacant_.get(), nullptr};
    }

    [[nodiscard]] std::size_t bytes() const noexcept { return (pages_.size() - gone_.size() + 1) * sizeof(Page); }
    [[nodiscard]] std::size_t free_bytes() const noexcept { return bytes() - (live_ * sizeof(Record)); }

private:
    static constexpr Slot page_records = 256;
    struct Page {
        std::array<Record, page_records> records{};
        std::array<std::uint8_t, page_records> free{};
        Slot free_count = 0;
    };
    struct Place {
        Page *page = nullptr;
        std::unique_ptr<Page> own;
    };

    void add_page() {
        auto page = std::make_unique<Page>();
        for (; page->free_count < page_records; ++page->free_count)
            page->free[page->free_count] = static_cast<std::uint8_t>(page_records - 1 - page->free_count);
        if (gone_.empty()) {
            pages_.push_back({vacant_.get(), nullptr});
            gone_.push_back(static_cast<std::uint32_t>(pages_.size() - 1));
        }
        open_.add(gone_.back());
        pages_[gone_.back()] = {page.get(), std::move(page)};
        gone_.pop_back();
    }

    const std::unique_ptr<Page> vacant_ = std::make_unique<Page>();
    std::vector<Place> pages_;
    std::vector<std::uint32_t> gone_;
    LruList open_; // The pages that have a free record.
    std::size_t live_ = 0;
};

} // namespace ows::entities
