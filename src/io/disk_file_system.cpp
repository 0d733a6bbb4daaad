#include "io/file_system.hpp"

#include "platform/file.hpp"

namespace ows::io {
namespace {

class DiskFile final : public Readable {
public:
    explicit DiskFile(const std::string &path) : file_(path, platform::File::Mode::read, path) {}

    [[nodiscard]] std::uint64_t size() const noexcept override { return file_.size(); }
    std::size_t read(std::uint64_t offset, std::span<std::byte> into) override { return file_.read(offset, into); }

private:
    platform::File file_;
};

class DiskFileSystem final : public FileSystem {
public:
    std::shared_ptr<Readable> open(const std::string &path) override { return std::make_shared<DiskFile>(path); }
};

} // namespace

std::unique_ptr<FileSystem> make_disk_file_system() { return std::make_unique<DiskFileSystem>(); }

} // namespace ows::io
