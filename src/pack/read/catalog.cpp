#include "pack/read/catalog.hpp"

#include "base/messages.hpp"
#include "pack/read/update.hpp"

#include <utility>

namespace ows::pack {
namespace {

// Runs a step on the index block at `offset`, and says where it was if the block is malformed.
template <class Step>
auto at_block(const Pack &pack, std::uint64_t offset, Step step) {
    try {
        return step();
    } catch (const format::Malformed &cause) {
        throw pack.index_damage(offset, cause.what());
    }
}

} // namespace

void Catalog::foresee(std::span<const std::string> paths, io::FileSystem &files) {
    if (paths.size() < 2 || std::ranges::any_of(paths, &std::string::empty)) return;
    std::vector<const format::Manifest *> stack;
    std::size_t updated_count = 0;
    for (const std::string &path : paths) {
        const io::MainFile main_file = files.open_pack(path);
        foreseen_.push_back({path, main_file, read_pack_head(*main_file.file, main_file.path)});
        stack.push_back(&foreseen_.back().head.manifest);
        if (stack.back()->update) updated_count = stack.size();
    }
    number_updated_assets(std::span(stack).first(updated_count), schema_);
}

void Catalog::mount(const std::string &path, io::FileSystem &files) {
    require(!path.empty(), "The path of a pack must not be empty.");
    if (foreseen_.empty() || foreseen_.front().path != path) return mount(files.open_pack(path));
    mount(std::move(foreseen_.front().main_file), std::move(foreseen_.front().head));
    foreseen_.pop_front();
}

void Catalog::mount(io::MainFile main_file) {
    PackHead head = read_pack_head(*main_file.file, main_file.path);
    mount(std::move(main_file), std::move(head));
}

void Catalog::mount(io::MainFile main_file, PackHead head) {
    require(mounts_.size() <= OWS_MAX_PATCHES, "A world has at most 255 patches.");
    std::shared_ptr<const Pack> below = mounts_.empty() ? nullptr : mounts_.back().pack;
    if (head.manifest.update && (below != nullptr || !schema_.may_lack_base))
        refuse_other_base(*head.manifest.update, main_file.path, below.get());
    refuse_other_cell_sizes(head.manifest, main_file.path);
    auto mounted = std::make_shared<const Pack>(std::move(main_file), std::move(head), std::move(below), schema_);
    mounts_.emplace_back().pack = std::move(mounted);
}

void Catalog::set_packs(const Packs &packs) {
    mounts_.resize(packs.size());
    for (std::size_t place = 0; place < packs.size(); ++place) {
        const std::shared_ptr<const Pack> former = std::exchange(mounts_[place].pack, packs[place]);
        if (former != nullptr && former->content_id() != packs[place]->content_id()) cache_.trim(0);
    }
}

Catalog::Packs Catalog::packs() const {
    Packs packs;
    for (const Mount &mount : mounts_) packs.push_back(mount.pack);
    return packs;
}

void Catalog::refuse_other_cell_sizes(const format::Manifest &manifest, const std::string &path) const {
    for (const format::Manifest::Layer &layer : manifest.layers) {
        const std::optional<std::uint32_t> known = schema_.find_layer(layer.name);
        if (!known || schema_.layers[*known].cell_size == layer.cell_size) continue;
        for (const Mount &earlier : mounts_) {
            if (!earlier.pack->has_layer(*known)) continue;
            throw Error(OWS_ERROR_MISMATCH, "Layer " + in_quotes(layer.name) + " has cells of " +
                                                cell_size_text(schema_.layers[*known].cell_size) + " in " +
                                                in_quotes(earlier.pack->path()) + " but " +
                                                cell_size_text(layer.cell_size) + " in " + in_quotes(path) +
                                                ". Pack both with the same cell size.");
        }
    }
}

format::ByteView Catalog::fetch(std::size_t place, const format::Link &link, std::vector<IndexBlock> &missing) {
    const Mount &mount = mounts_[place];
    const IndexBlock block{mount.pack->index_offset() + link.offset, link.size, static_cast<std::uint8_t>(place)};
    const format::ByteView bytes = cache_.use(block);
    if (bytes.empty()) missing.push_back(block);
    return bytes;
}

Catalog::Descent Catalog::descend(std::size_t place, const Order &local, std::vector<IndexBlock> &missing) {
    const Pack &source = pack(place);
    format::Link link = source.root_link();
    for (format::ByteView bytes = source.root(); !bytes.empty(); bytes = fetch(place, link, missing)) {
        const format::Node node = at_block(source, link.offset, [&] { return format::Node(bytes, link); });
        const std::size_t count = node.count_up_to(local);
        if (count == 0) return {true, std::nullopt, link.first};
        link = node.child(count - 1);
        if (link.level == 0) return {true, link.first == local ? std::optional(link) : std::nullopt, link.limit};
    }
    return {false, std::nullopt, end_order};
}

bool Catalog::locate(const Key &brick, std::span<Location, brick_cells> out, std::vector<IndexBlock> &missing,
                     BrickCosts *costs, DeltaBases *bases) {
    if (costs != nullptr) costs->pools = 0;
    const std::size_t missing_before = missing.size();
    for (std::size_t place = 0; place < mounts_.size(); ++place) {
        Mount &mount = mounts_[place];
        mount.page = {};
        const std::optional<Order> local = mount.pack->local_order(brick);
        if (!local) continue;
        if (const std::optional<format::Link> link = descend(place, *local, missing).page) {
            mount.page_link = *link;
            mount.page = fetch(place, *link, missing);
        }
    }
    if (missing.size() != missing_before) return false;
    std::ranges::fill(std::as_writable_bytes(out), std::byte{0});
    if (bases != nullptr) bases->clear();
    if (brick.layer == asset_layer) locate_assets(brick, out, costs, bases);
    for (const Mount &mount : mounts_) {
        if (mount.page.empty()) continue;
        at_block(*mount.pack, mount.page_link.offset, [&] {
            const format::Page page(mount.page, mount.page_link);
            mount.pack->overlay(page, out, bases);
            if (costs != nullptr && (costs->pools != 0 || page.has_costs())) mount.pack->overlay(page, *costs);
        });
    }
    return true;
}

void Catalog::add_asset_bases(std::uint32_t asset, Location where, DeltaBases &bases) const {
    std::array<Location, OWS_MAX_PATCHES + 1> chain;
    std::size_t count = 0;
    while (where.is_delta()) chain.at(count++) = where = pack(where.pack).base_of_asset(asset);
    while (count > 0) bases.add(asset % brick_cells, chain[--count]);
}

void Catalog::locate_assets(const Key &brick, std::span<Location, brick_cells> out, BrickCosts *costs,
                            DeltaBases *bases) const {
    if (brick.x < 0 || brick.y != 0 || brick.z != 0 || brick.space != 0 || brick.lod != 0) return;
    const auto first = static_cast<std::size_t>(brick.x);
    for (std::size_t slot = 0; slot < brick_cells && first + slot < schema_.assets.size(); ++slot) {
        const AssetInfo &asset = schema_.assets[first + slot];
        out[slot] = asset.location;
        if (bases != nullptr && asset.location.is_delta())
            add_asset_bases(static_cast<std::uint32_t>(first + slot), asset.location, *bases);
        for (std::size_t pool = 0; costs != nullptr && pool < schema_.pools.size(); ++pool) {
            if (asset.costs[pool] != 0) costs->row(pool)[slot] = asset.costs[pool];
        }
    }
}

std::optional<bool> Catalog::has_page(std::size_t place, const Key &brick, std::vector<IndexBlock> &missing) {
    const std::optional<Order> local = pack(place).local_order(brick);
    if (!local) return false;
    const Descent descent = descend(place, *local, missing);
    return descent.complete ? std::optional(descent.page.has_value()) : std::nullopt;
}

std::optional<Order> Catalog::next_brick(const Order &from, std::vector<IndexBlock> &missing) {
    Order best = end_order;
    bool complete = true;
    for (std::size_t place = 0; place < mounts_.size(); ++place) {
        const Pack &source = pack(place);
        const std::optional<Order> origin = source.local_order(grid_origin(from.grid()));
        if (!origin) continue;
        const Order local = from.in_grid(origin->grid());
        const Descent descent = descend(place, local, missing);
        complete = complete && descent.complete;
        const Order found = descent.page ? local : descent.next;
        if (found.grid() != local.grid()) continue;
        at_block(source, 0, [&] { return source.brick_at(found); });
        best = std::min(best, found.in_grid(from.grid()));
    }
    return complete ? std::optional(best) : std::nullopt;
}

void Catalog::supply(const IndexBlock &block, std::span<const std::byte> bytes) {
    const Pack &source = pack(block.pack);
    const std::uint64_t offset = block.offset - source.index_offset();
    if (bytes.size() < block.size) throw source.index_damage(offset, "the file is cut short");
    bytes = bytes.first(block.size);
    try {
        format::check_block(bytes, source.content_id(), offset);
    } catch (const format::Malformed &cause) {
        if (source.main_file()->distrust(block.offset, block.size, bytes)) return;
        throw source.index_damage(offset, cause.what());
    }
    cache_.add(block, bytes);
}

} // namespace ows::pack
