#pragma once

#include <owstream/pack.h>

#include "pack/read/scanner.hpp"
#include "support/forge.hpp"
#include "support/temp_dir.hpp"

#include <doctest/doctest.h>

#include <map>
#include <utility>

namespace ows::test {

using Names = std::vector<std::string>;
using PoolCosts = std::vector<ows_pool_cost>;

// Writes a pack through the C API. Each call returns its status, and leaves its message in `error`.
class Writer {
public:
    explicit Writer(const std::string &path, ows_pack_desc desc = {}) {
        desc.struct_size = sizeof(desc);
        desc.path = path.c_str();
        created = ows_pack_create(&desc, &pack, &error);
    }
    Writer(const Writer &) = delete;
    Writer &operator=(const Writer &) = delete;
    ~Writer() { ows_pack_discard(pack); }

    ows_status layer(const std::string &name, const Vec3 &cell_size, ows_pack_layer_desc desc = {}) {
        desc.struct_size = sizeof(desc);
        desc.name = name.c_str();
        std::ranges::copy(cell_size, desc.cell_size);
        return ows_pack_add_layer(pack, &desc, nullptr, &error);
    }
    ows_status chunk(const Key &key, std::string_view bytes, const Names &assets = {}, std::uint32_t flags = 0,
                     const PoolCosts &costs = {}) {
        const auto names = pointers(assets);
        const ows_pack_chunk_desc desc{sizeof(desc),
                                       flags,
                                       key,
                                       bytes.data(),
                                       bytes.size(),
                                       names.data(),
                                       static_cast<std::uint32_t>(names.size()),
                                       0,
                                       costs.data(),
                                       costs.size()};
        return ows_pack_add_chunk(pack, &desc, &error);
    }
    ows_status asset(const std::string &name, std::string_view bytes, const Names &needs = {}, std::uint32_t flags = 0,
                     const PoolCosts &costs = {}) {
        const auto names = pointers(needs);
        const ows_pack_asset_desc desc{sizeof(desc),
                                       flags,
                                       name.c_str(),
                                       bytes.data(),
                                       bytes.size(),
                                       names.data(),
                                       static_cast<std::uint32_t>(names.size()),
                                       0,
                                       costs.data(),
                                       costs.size()};
        return ows_pack_add_asset(pack, &desc, &error);
    }
    ows_status finish() { return ows_pack_finish(std::exchange(pack, nullptr), &error); }
    [[nodiscard]] std::string message() const { return error.message; }

    ows_pack *pack = nullptr;
    ows_status created = OWS_OK;
    ows_error error{};

private:
    static std::vector<const char *> pointers(const Names &names) {
        std::vector<const char *> result;
        result.reserve(names.size());
        for (const std::string &name : names) result.push_back(name.c_str());
        return result;
    }
};

inline ows_pack_desc sliced_by(std::uint32_t cells) {
    ows_pack_desc desc{};
    desc.slice_cells = cells;
    return desc;
}

inline Key cell(std::int32_t x, std::int32_t y = 0, std::int32_t z = 0) { return {x, y, z, 0, 0, 0}; }

inline std::string text_of(format::ByteView bytes) {
    return {reinterpret_cast<const char *>(bytes.data()), bytes.size()};
}

inline bool mentions(const std::string &message, const std::string &part) {
    return message.find(part) != std::string::npos;
}

// The files under a folder, hidden ones too, by their paths from it.
using Snapshot = std::map<std::string, Bytes>;

inline Snapshot snapshot(const std::string &folder) {
    Snapshot files;
    for (const auto &entry : std::filesystem::recursive_directory_iterator(folder)) {
        const std::string name = entry.path().lexically_relative(folder).generic_string();
        files[name] = entry.is_directory() ? Bytes{} : read_file(entry.path().string());
    }
    return files;
}

// Serves a snapshot, and counts what is read.
class MemoryFiles final : public io::FileSystem {
public:
    explicit MemoryFiles(Snapshot initial) : files(std::move(initial)) {}

    std::shared_ptr<io::Readable> open(const std::string &path) override {
        const auto found = files.find(path);
        if (found == files.end()) throw Error(OWS_ERROR_ABSENT, "There is no file " + path + ".");
        return std::make_shared<File>(*this, found->second);
    }

    Snapshot files;
    std::uint64_t reads = 0, read_bytes = 0;

private:
    class File final : public io::Readable {
    public:
        File(MemoryFiles &owner, const Bytes &bytes) : owner_(owner), bytes_(bytes) {}
        [[nodiscard]] std::uint64_t size() const noexcept override { return bytes_.size(); }
        std::size_t read(std::uint64_t offset, std::span<std::byte> into) override {
            const auto rest = format::ByteView(bytes_).subspan(static_cast<std::size_t>(std::min(offset, size())));
            const std::size_t count = std::min(rest.size(), into.size());
            std::copy_n(rest.begin(), count, into.begin());
            ++owner_.reads;
            owner_.read_bytes += count;
            return count;
        }

    private:
        MemoryFiles &owner_;
        const Bytes &bytes_;
    };
};

// A stack of packs, mounted.
struct Mounted {
    explicit Mounted(const Names &paths, io::FileSystem *from = nullptr) : scanner(catalog, from ? *from : *disk) {
        for (const std::string &path : paths) catalog.mount(path, from ? *from : *disk);
    }

    std::vector<pack::Listed> list_all(std::size_t step = 1000) {
        std::vector<pack::Listed> all;
        std::vector<pack::Listed> part;
        do {
            scanner.list(all.empty() ? std::nullopt : std::optional(all.back().key), step, part);
            all.insert(all.end(), part.begin(), part.end());
        } while (!part.empty());
        return all;
    }
    std::string text(const Key &key) {
        const auto content = scanner.read(key);
        return content ? text_of(content->bytes) : "(absent)";
    }
    Names damage() {
        Names messages;
        const auto count = scanner.verify([&](const Key *, const std::string &text) { messages.push_back(text); }, {});
        CHECK(count == messages.size());
        return messages;
    }

    std::unique_ptr<io::FileSystem> disk = io::make_disk_file_system();
    BlockPool pool{{}, 1U << 20U};
    pack::Catalog catalog{pool};
    pack::Scanner scanner;
};

struct Failure {
    ows_status status = OWS_OK;
    std::string message;
};

template <class Body>
Failure failure_of(Body body) {
    try {
        body();
        return {};
    } catch (const Error &error) {
        return {error.status(), error.what()};
    }
}

inline Failure mount_failure(const Names &paths, io::FileSystem *from = nullptr) {
    return failure_of([&] { const Mounted world(paths, from); });
}

} // namespace ows::test
