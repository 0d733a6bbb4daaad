#pragma once

#include "pack/read/catalog.hpp"
#include "pack/read/scanner.hpp"

namespace ows::pack {

// What a world's packs were when it opened them.
struct PackStack {
    PackStack() = default;
    // Before any layer or space is added to the catalog.
    explicit PackStack(const Catalog &catalog) noexcept;

    [[nodiscard]] bool may_have(const Key &key) const noexcept { return key.layer < layers && key.space < spaces; }

    std::uint64_t id = 0; // Of their content. Never 0.
    std::size_t layers = 0, spaces = 0;
};

// Blocking reads of a world's packs through a catalog of its own, since the world's belongs to the update thread.
// For one thread at a time.
class PackReader {
public:
    PackReader(const std::vector<std::string> &paths, io::FileSystem &files) : paths_(paths), files_(files) {}

    // Opens the packs the first time. Throws if they are no longer those of `stack`.
    [[nodiscard]] Scanner &scanner(const PackStack &stack);

private:
    struct Open {
        Open(const std::vector<std::string> &paths, io::FileSystem &files);

        BlockPool pool{{}, 1U << 16U};
        Catalog catalog{pool};
        Scanner scanner;
    };

    const std::vector<std::string> &paths_;
    io::FileSystem &files_;
    std::unique_ptr<Open> open_;
};

} // namespace ows::pack
