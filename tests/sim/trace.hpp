#pragma once

#include "sim/random.hpp"
#include "support/api.hpp"

#include <bit>
#include <map>
#include <sstream>
#include <unordered_map>
#include <vector>

namespace ows::test::sim {

inline std::uint64_t digest(const Id &id) {
    const auto pair = [](int a, int b) {
        return (std::uint64_t{static_cast<std::uint32_t>(a)} << 32U) | static_cast<std::uint32_t>(b);
    };
    return mix(pair(id.x, id.y), pair(id.z, (id.space << 16) | (id.layer << 8) | id.lod));
}
inline std::uint64_t digest(double value) { return std::bit_cast<std::uint64_t>(value); }
inline std::uint64_t digest(std::integral auto value) { return static_cast<std::uint64_t>(value); }

template <class... Values>
std::string words(const Values &...values) {
    std::ostringstream out;
    out.precision(15);
    ((out << values << ' '), ...);
    return out.str();
}

// All that a run does and sees. There is one, so that a signal handler can say where the run was.
//
// Handles and spawned ids stay out of it: the library takes those from the real clocks.
class Trace {
public:
    // `replay` is the command that repeats the run. It ends the process if the run crashes, or takes over `limit_s`.
    void begin(std::uint64_t seed, const std::string &replay, unsigned limit_s);
    // Returns a hash of all that was noted.
    std::uint64_t end() const;

    // `what` is a literal.
    template <class... Values>
    void note(const char *what, const Values &...values) {
        ++counts_[what];
        hash_ = mix(hash_, static_cast<std::uint64_t>(what[0]));
        ((hash_ = mix(hash_, digest(values))), ...);
        if (keeps) kept.push_back({what, step, hash_});
        if (prints) print(words(what, values...));
    }
    // Ends the process, since most checks are in callbacks, where the library would catch an exception.
    [[noreturn]] void fail(const std::string &message) const;

    // How often each thing has been noted, in all runs.
    [[nodiscard]] std::map<std::string, std::uint64_t> counts() const;

    // One note, with the hash of all so far.
    struct Note {
        const char *what;
        std::uint64_t step, hash;
        bool operator==(const Note &) const = default;
    };
    // Fails at the first note of `kept` that is not that of `before`.
    void expect_same(const std::vector<Note> &before) const;

    bool prints = false, keeps = false;
    std::vector<Note> kept;
    std::uint64_t step = 0;
    std::string folder; // Is removed after a failure.

private:
    void print(const std::string &line) const;

    std::uint64_t seed_ = 0;
    std::uint64_t hash_ = 0;
    std::string replay_;
    std::unordered_map<const char *, std::uint64_t> counts_;
};

inline Trace trace;

template <class... Values>
void expect(bool holds, const Values &...message) {
    if (!holds) [[unlikely]]
        trace.fail(words(message...));
}

} // namespace ows::test::sim
