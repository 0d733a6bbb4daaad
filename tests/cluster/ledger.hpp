#pragma once

#include "save/game.hpp"

namespace ows::test {

// The bytes of every chest, purse and entity in the simulation. Each write raises the version by one.
struct Holding {
    std::uint64_t coins = 0, version = 0;

    static Holding of(std::string_view bytes);
    [[nodiscard]] std::string bytes() const { return {reinterpret_cast<const char *>(this), sizeof *this}; }
};

// Which version of each thing its next owner must find. A server that has died may have taken some with it.
class Ledger {
public:
    // A server that may change the thing has read it.
    void note_read(const std::string &thing, std::uint64_t version, int server);
    void note_write(const std::string &thing, std::uint64_t version, int server);
    void note_flush(int server);
    void note_death(int server);
    // Of the save, while servers run.
    void check_saved(const std::string &thing, std::uint64_t version) const;
    // How often a server has found what another one wrote.
    [[nodiscard]] std::uint64_t changes_of_hands() const noexcept { return changes_of_hands_; }

private:
    struct Entry {
        std::uint64_t newest = 0, flushed = 0;
        int writer = -1; // Of the newest, unless that is known to be saved, or its writer has died.
        bool is_certain = true;
    };
    std::map<std::string, Entry> entries_;
    std::uint64_t changes_of_hands_ = 0;
};

} // namespace ows::test
