#pragma once

#include "base/paged_vector.hpp"
#include "grid/key.hpp"
#include "io/payload.hpp"

namespace ows::content {

// One version of a chunk: a reference to its bytes, and what the host's prepare made of them. Either may be null.
struct Version {
    io::Payload *payload = nullptr;
    void *prepared = nullptr;
};

// Versions that nothing needs any more. Freeing many takes time, and the host's dispose must run on its own thread, so
// they wait here for whoever can see to that.
class Trash {
public:
    using Dispose = void (*)(void *user, const ows_key *key, void *prepared);

    Trash(io::Payloads &payloads, Dispose give_back, void *user) noexcept
        : payloads_(payloads), dispose_(give_back), user_(user) {}
    Trash(const Trash &) = delete;
    Trash &operator=(const Trash &) = delete;
    ~Trash() {
        while (dispose_some()) {
        }
    }

    // Empties `version`. If it throws, that still has what the trash does not.
    void add(const Key &key, Version &version) {
        if (version.prepared != nullptr) prepared_.emplace_back(key, version.prepared);
        version.prepared = nullptr;
        if (version.payload != nullptr) doomed_.push_back(version.payload);
        version.payload = nullptr;
    }
    // Lets go of it now. For the thread that is calling the world.
    void destroy(const Key &key, const Version &version) noexcept {
        payloads_.release(version.payload);
        dispose(key, version.prepared);
    }
    void dispose(const Key &key, void *prepared) const noexcept {
        if (prepared != nullptr && dispose_ != nullptr) dispose_(user_, &key, prepared);
    }

    [[nodiscard]] bool has_bytes() const noexcept { return !doomed_.empty(); }
    // These do a few microseconds' work, and give false if there was none.
    bool free_some() noexcept {
        constexpr std::size_t most = 64;
        if (doomed_.empty()) return false;
        // A large block goes back to the system, which takes far longer.
        const std::size_t count = std::min(doomed_.size(), doomed_.back()->size > 4096 ? 2 : most);
        payloads_.release(std::span(doomed_).last(count));
        doomed_.resize(doomed_.size() - count);
        return true;
    }
    bool dispose_some() noexcept {
        const bool any = !prepared_.empty();
        for (int count = 0; count < 8 && !prepared_.empty(); ++count) {
            const auto [key, prepared] = prepared_.back();
            prepared_.pop_back();
            dispose(key, prepared);
        }
        return any;
    }
    void free_all() noexcept {
        while (free_some()) {
        }
    }

    [[nodiscard]] std::size_t bytes() const noexcept { return bytes_of(doomed_) + bytes_of(prepared_); }

private:
    io::Payloads &payloads_;
    const Dispose dispose_;
    void *const user_;
    std::vector<io::Payload *> doomed_;
    std::vector<std::pair<Key, void *>> prepared_;
};

} // namespace ows::content
