#pragma once

#include <array>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>

namespace ows::io {

class Readable;

// Keeps files open between reads, under one cap for all its users. For any thread.
//
// The least recently used file is closed first, but never while a caller holds it, so the cap is passed only while more
// files than that are being read at once. Files are opened and closed outside the lock: a slow one holds up only the
// callers who want that file.
class FilePool {
public:
    // Under the usual limit of 1,024 file descriptors, with room left for the game.
    static constexpr std::size_t most_open_files = 256;

    struct Key {
        std::uintptr_t user = 0;  // Who closes the file in the end, with `close_all`.
        std::uintptr_t group = 0; // Which of that user's files share an allowance.
        std::array<std::int32_t, 4> file{};

        friend auto operator<=>(const Key &, const Key &) = default;
    };
    using Open = std::function<std::shared_ptr<Readable>()>;

    // The file, or null if it is not open.
    [[nodiscard]] std::shared_ptr<Readable> find(const Key &key);
    // The file, from `open` if need be, after which its group keeps at most `allowance` files. Throws what `open` does.
    [[nodiscard]] std::shared_ptr<Readable> find_or_open(const Key &key, std::size_t allowance, const Open &open);
    // No call with this user's keys may be under way.
    void close_all(std::uintptr_t user) noexcept;

private:
    struct Entry {
        std::shared_ptr<Readable> file; // Null while a thread opens or closes the file.
        std::uint64_t last_use = 0;
    };
    using Entries = std::map<Key, Entry>;
    using Lock = std::unique_lock<std::mutex>;

    [[nodiscard]] Entries::iterator next_to_close(const Key &opening, std::size_t allowance) noexcept;
    void close(Entries::iterator entry, Lock &lock) noexcept;

    std::mutex mutex_;
    std::condition_variable settled_; // An entry has got its file, or has gone.
    Entries entries_;
    std::uint64_t uses_ = 0;
};

} // namespace ows::io
