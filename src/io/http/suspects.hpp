#pragma once

#include "format/bytes.hpp"
#include "platform/clock.hpp"

#include <map>
#include <mutex>

namespace ows::io::http {

// Tells bytes that were garbled on the way from bytes that are damaged on the server. For any thread.
//
// A range that proves damaged is fetched again. The damage is the server's once the same wrong bytes have come three
// times, and for streaming have also kept coming for a while. Wrong bytes that differ each time are the network's.
class Suspects {
public:
    struct Range {
        std::uint64_t file = 0;
        std::uint64_t offset = 0;
        std::uint64_t size = 0;
    };
    struct Advice {
        bool must_fetch = false;  // No copy of the range that is at hand may be used.
        bool is_hopeless = false; // It keeps coming garbled, so this read should fail.
        double delay_s = 0;
    };

    explicit Suspects(double patience_s) noexcept : patience_s_(patience_s) {}

    // Returns whether the range should be read again.
    [[nodiscard]] bool note_damage(const Range &range, format::ByteView got);
    // For a read that is about to start. One that `blocks` a caller is never delayed.
    [[nodiscard]] Advice advise(const Range &range, bool blocks);
    // Such a read has fetched the range anew, from what is known to be the pack's server.
    void note_fetch(const Range &range, bool blocks);

private:
    struct Suspect {
        std::uint64_t size = 0;
        std::uint64_t hash = 0;   // Of the wrong bytes.
        int repeats = 0;          // How often they have been fetched again.
        int changes = 0;          // How often other wrong bytes have come.
        bool was_fetched = false; // Since it last proved damaged.
        platform::Deadline benefit_of_doubt{0};
        platform::Deadline expiry{0};
    };

    template <class Visit>
    void for_each_in(const Range &range, Visit visit);

    const double patience_s_;
    std::mutex mutex_;
    std::map<std::pair<std::uint64_t, std::uint64_t>, Suspect> suspects_; // By file and offset.
    bool is_pack_damaged_ = false; // Then patience with more damage would only hold up the sound chunks.
};

} // namespace ows::io::http
