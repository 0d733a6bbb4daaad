#include "io/http/cache.hpp"

#include "base/error.hpp"
#include "format/checksum.hpp"
#include "platform/file.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>

namespace ows::io::http {
namespace {

constexpr std::string_view shard_prefix = "owstream-cache-";
constexpr std::size_t most_slots = 256;
constexpr std::uint64_t most_shards = 1U << 20U;
// This many neighbouring blocks share a shard, so that most reads open one file.
constexpr std::uint64_t blocks_together = 8;

struct TableEntry {
    std::uint64_t tag;
    std::uint64_t stamp; // When it was last used, by its shard's count, and in the low byte its lease.
};

struct CacheSlot {
    std::uint64_t checksum; // Of the rest.
    std::uint64_t file_bytes;
    std::array<std::byte, Cache::block_bytes> bytes;
};

constexpr std::uint64_t table_bytes = most_slots * sizeof(TableEntry);

constexpr std::uint64_t slot_offset(std::size_t slot) { return table_bytes + (slot * sizeof(CacheSlot)); }

std::uint64_t hash_of(std::uint64_t file, std::uint64_t number) noexcept {
    return format::checksum(std::as_bytes(std::span(&number, 1)), file);
}

// Never 0, which marks a free slot.
std::uint64_t tag_of(std::uint64_t file, std::uint64_t block) noexcept { return hash_of(~file, block) | 1U; }

std::uint64_t checksum_of(const CacheSlot &slot, std::uint64_t tag) noexcept {
    return format::checksum(std::as_bytes(std::span(&slot, 1)).subspan(sizeof slot.checksum), tag);
}

// A consistent hash: when the size of the cache changes, as few blocks change their shard as can be.
std::uint64_t shard_of(std::uint64_t hash, std::uint64_t shards) noexcept {
    for (std::uint64_t shard = 0;;) {
        hash = hash_of(hash, shard);
        const std::uint64_t next = ((shard + 1) << 31U) / ((hash >> 33U) + 1);
        if (next >= shards) return shard;
        shard = next;
    }
}

void create_folders(const std::string &path) {
    if (platform::kind_of(path) == platform::PathKind::folder) return;
    if (const std::string parent = platform::parent_of(path); parent.size() < path.size()) create_folders(parent);
    platform::create_folder(path, path);
}

} // namespace

class Cache::Shard {
public:
    Shard(const std::string &path, std::size_t slots)
        : file_(path, platform::File::Mode::update, path), table_(slots, TableEntry{}) {
        static_cast<void>(file_.read(0, std::as_writable_bytes(std::span(table_))));
        for (TableEntry &entry : table_) {
            if (entry.stamp >> 56U != 0) entry = {}; // Damaged, and it would never be displaced.
            clock_ = std::max(clock_, entry.stamp >> 8U);
        }
    }

    bool read(std::uint64_t tag, CacheSlot &slot) {
        const std::size_t index = find(tag);
        if (index == table_.size()) return false;
        if (file_.read(slot_offset(index), std::as_writable_bytes(std::span(&slot, 1))) != sizeof slot ||
            slot.checksum != checksum_of(slot, tag)) {
            return false;
        }
        // Most hits then write nothing.
        const std::uint64_t stamp = table_[index].stamp;
        if (clock_ - (stamp >> 8U) > table_.size() / 4) enter(index, tag, static_cast<std::uint8_t>(stamp));
        return true;
    }

    void write(std::uint64_t tag, CacheSlot &slot, std::uint8_t lease) {
        const auto expiry = [this](const TableEntry &entry) {
            return entry.tag == 0 ? 0 : (entry.stamp >> 8U) + ((entry.stamp & 0xFFU) * table_.size());
        };
        std::size_t index = find(tag);
        if (index == table_.size())
            index = static_cast<std::size_t>(std::ranges::min_element(table_, {}, expiry) - table_.begin());
        slot.checksum = checksum_of(slot, tag);
        file_.write(slot_offset(index), std::as_bytes(std::span(&slot, 1)));
        enter(index, tag, lease);
    }

    void forget(std::uint64_t tag) {
        if (const std::size_t index = find(tag); index < table_.size()) enter(index, 0, 0);
    }

private:
    [[nodiscard]] std::size_t find(std::uint64_t tag) const {
        return static_cast<std::size_t>(std::ranges::find(table_, tag, &TableEntry::tag) - table_.begin());
    }

    void enter(std::size_t index, std::uint64_t tag, std::uint8_t lease) {
        table_[index] = {tag, (++clock_ << 8U) | lease};
        file_.write(index * sizeof(TableEntry), std::as_bytes(std::span(&table_[index], 1)));
    }

    platform::File file_;
    std::vector<TableEntry> table_;
    std::uint64_t clock_ = 0;
};

Cache::Cache(std::string folder, std::uint64_t most_bytes)
    : folder_(std::move(folder)),
      shards_(std::clamp<std::uint64_t>(most_bytes / slot_offset(most_slots), 1, most_shards)),
      slots_(static_cast<std::size_t>(
          std::min<std::uint64_t>((most_bytes - table_bytes) / sizeof(CacheSlot), most_slots))) {
    create_folders(folder_);
    remove_excess();
    const Shard can_be_written(path_of(0), slots_);
    // Only now, so that the messages of the steps above show the folder as it was given.
    folder_ = platform::absolute_path(folder_);
}

std::string Cache::path_of(std::uint64_t shard) const {
    return folder_ + "/" + std::string(shard_prefix) + std::to_string(shard);
}

// What a larger cache has left in the folder.
void Cache::remove_excess() const {
    for (const std::string &name : platform::names_in(folder_)) {
        if (!name.starts_with(shard_prefix)) continue;
        std::uint64_t shard = 0;
        std::from_chars(name.data() + shard_prefix.size(), name.data() + name.size(), shard);
        if (shard >= shards_) platform::try_remove(path_of(shard));
    }
    const std::string first = path_of(0);
    if (platform::File(first, platform::File::Mode::update, first).size() > slot_offset(slots_))
        platform::try_remove(first);
}

template <class Visit>
void Cache::for_each_block(std::uint64_t file, std::uint64_t offset, std::uint64_t size, Visit visit) {
    const std::uint64_t end = (offset + size + block_bytes - 1) / block_bytes;
    for (std::uint64_t first = offset / block_bytes; first < end;) {
        const std::uint64_t group = first / blocks_together;
        const std::uint64_t last = std::min(end, (group + 1) * blocks_together);
        const std::uint64_t number = shard_of(hash_of(file, group), shards_);
        try {
            const std::scoped_lock lock(locks_[static_cast<std::size_t>(number % locks_.size())]);
            Shard shard(path_of(number), slots_);
            for (; first < last; ++first) visit(shard, first);
        } catch (const Error &) {
            first = last;
        }
    }
}

Cache::Lookup Cache::read(std::uint64_t file, std::uint64_t offset, std::span<std::byte> into) {
    Lookup lookup;
    // The file's size as each block knew it, which differs if the file was once cut short. 0 for a missing one.
    std::vector<std::uint64_t> sizes((into.size() + block_bytes - 1) / block_bytes);
    CacheSlot slot{};
    for_each_block(file, offset, into.size(), [&](Shard &shard, std::uint64_t block) {
        if (!shard.read(tag_of(file, block), slot)) return;
        if (lookup.file_bytes == UINT64_MAX || lookup.file_bytes < slot.file_bytes) lookup.file_bytes = slot.file_bytes;
        const auto at = static_cast<std::size_t>((block * block_bytes) - offset);
        std::memcpy(&into[at], slot.bytes.data(), std::min(slot.bytes.size(), into.size() - at));
        sizes[at / block_bytes] = slot.file_bytes;
    });
    const std::uint64_t end = std::min(offset + into.size(), lookup.file_bytes);
    lookup.missing_from = lookup.missing_to = end;
    for (std::uint64_t at = offset; at < end; at += block_bytes) {
        if (sizes[static_cast<std::size_t>((at - offset) / block_bytes)] >= std::min(at + block_bytes, end)) continue;
        lookup.missing_from = std::min(lookup.missing_from, at);
        lookup.missing_to = std::min(at + block_bytes, end);
    }
    return lookup;
}

void Cache::write(std::uint64_t file, std::uint64_t file_bytes, std::uint64_t offset, format::ByteView bytes,
                  std::uint8_t lease) {
    for_each_block(file, offset, bytes.size(), [&](Shard &shard, std::uint64_t block) {
        CacheSlot slot{0, file_bytes, {}};
        const auto at = static_cast<std::size_t>((block * block_bytes) - offset);
        std::memcpy(slot.bytes.data(), &bytes[at], std::min(slot.bytes.size(), bytes.size() - at));
        shard.write(tag_of(file, block), slot, lease);
    });
}

void Cache::forget(std::uint64_t file, std::uint64_t offset, std::uint64_t size) {
    for_each_block(file, offset, size,
                   [file](Shard &shard, std::uint64_t block) { shard.forget(tag_of(file, block)); });
}

} // namespace ows::io::http
