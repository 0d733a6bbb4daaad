#pragma once

#include "grid/brick_costs.hpp"
#include "pack/read/index_cache.hpp"
#include "pack/read/pack.hpp"

namespace ows::pack {

// The stack of packs and the cache of their index blocks. For one thread. It never reads after mount: it names the
// blocks that it lacks, and its caller supplies them.
class Catalog {
public:
    explicit Catalog(BlockPool &pool) : cache_(pool) {}

    // Looks at the packs that are about to be mounted, in this order, so that assets which an update among them
    // deletes take no number from the others. Only before the first mount. Blocks.
    void foresee(std::span<const std::string> paths, io::FileSystem &files);
    // Lays `path`, or else `path`/index.ows, over the packs so far. Blocks. If it throws, discard the catalog.
    void mount(const std::string &path, io::FileSystem &files);
    void mount(io::MainFile main_file);
    // Takes packs that another catalog has mounted, in place of its own. The schema is the caller's to change.
    using Packs = std::vector<std::shared_ptr<const Pack>>;
    void set_packs(const Packs &packs);
    [[nodiscard]] Packs packs() const;
    // For a job, which may outlast the pack's place in the stack.
    [[nodiscard]] const std::shared_ptr<const Pack> &share(std::size_t place) const noexcept {
        return mounts_[place].pack;
    }

    [[nodiscard]] Schema &schema() noexcept { return schema_; }
    [[nodiscard]] const Schema &schema() const noexcept { return schema_; }
    [[nodiscard]] std::size_t pack_count() const noexcept { return mounts_.size(); }
    [[nodiscard]] const Pack &pack(std::size_t place) const noexcept { return *mounts_[place].pack; }

    // Fills `out` for any brick, later packs winning, and returns true; or leaves it alone, appends the blocks that
    // are needed first to `missing`, and returns false. Throws OWS_ERROR_CORRUPT for an index that lies.
    // `costs`, if given, is filled with `out`, by the world's numbers for the pools, and so is `bases`.
    bool locate(const Key &brick, std::span<Location, brick_cells> out, std::vector<IndexBlock> &missing,
                BrickCosts *costs = nullptr, DeltaBases *bases = nullptr);

    // Adds what an asset at `where` is made from, if it is a delta, to `bases`.
    void add_asset_bases(std::uint32_t asset, Location where, DeltaBases &bases) const;

    // Whether one pack has anything in a brick. Empty when it has appended to `missing`.
    std::optional<bool> has_page(std::size_t place, const Key &brick, std::vector<IndexBlock> &missing);

    // The first brick from `from` on, in the same grid, for which a pack has a page; end_order if there is none.
    // Empty when it has appended to `missing`.
    std::optional<Order> next_brick(const Order &from, std::vector<IndexBlock> &missing);

    // Verifies a block and copies it into the cache. Throws OWS_ERROR_CORRUPT or OWS_ERROR_NO_MEMORY.
    // A block that may have been garbled on its way from a server stays missing, so that it is read again.
    void supply(const IndexBlock &block, std::span<const std::byte> bytes);

    // Drops the least recently used blocks, until cached_bytes is within the limit.
    void trim(std::uint64_t limit_bytes) noexcept { cache_.trim(limit_bytes); }
    [[nodiscard]] std::uint64_t cached_bytes() const noexcept { return cache_.bytes(); }

private:
    // Where a walk down one pack's directory ended.
    struct Descent {
        bool complete = true;             // False when it needs a block first.
        std::optional<format::Link> page; // The brick's own, if it has one.
        Order next = end_order;           // The first later brick that has one.
    };
    struct Foreseen {
        std::string path;
        io::MainFile main_file;
        PackHead head;
    };
    struct Mount {
        std::shared_ptr<const Pack> pack;

        format::Link page_link; // With `page`, what the current locate found.
        format::ByteView page;
    };

    void refuse_other_cell_sizes(const format::Manifest &manifest, const std::string &path) const;
    Descent descend(std::size_t place, const Order &local, std::vector<IndexBlock> &missing);
    format::ByteView fetch(std::size_t place, const format::Link &link, std::vector<IndexBlock> &missing);
    void locate_assets(const Key &brick, std::span<Location, brick_cells> out, BrickCosts *costs,
                       DeltaBases *bases) const;
    void mount(io::MainFile main_file, PackHead head);

    Schema schema_;
    std::vector<Mount> mounts_;
    std::deque<Foreseen> foreseen_;
    IndexCache cache_;
};

} // namespace ows::pack
