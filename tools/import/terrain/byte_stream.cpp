#include "import/terrain/byte_stream.hpp"

#include "common/failure.hpp"
#include "common/file.hpp"
#include "common/text.hpp"

#include <minizip/unzip.h>
#include <zlib.h>

namespace ows::tools {
namespace {

class PlainStream final : public ByteStream {
public:
    explicit PlainStream(const std::string &name) : file_(name) {}

    [[nodiscard]] uint64_t size() const override { return file_.size(); }

    void read(std::span<unsigned char> bytes) override {
        file_.read(std::exchange(offset_, offset_ + bytes.size()), bytes.data(), bytes.size());
    }

private:
    InputFile file_;
    uint64_t offset_ = 0;
};

class GzipStream final : public ByteStream {
public:
    GzipStream(const std::string &name, Feedback &feedback) : name_(name), file_(open(to_path(name)), gzclose) {
        if (!file_) refuse("{} cannot be opened.", name);
        std::vector<unsigned char> block(65536);
        while (const size_t count = read_some(block)) {
            size_ += count;
            feedback.progress("Inflating", size_, 0);
        }
        gzrewind(file_.get());
    }

    [[nodiscard]] uint64_t size() const override { return size_; }

    void read(std::span<unsigned char> bytes) override {
        if (read_some(bytes) != bytes.size()) refuse("{} changed while it was being read.", name_);
    }

private:
    static gzFile open(const std::filesystem::path &path) {
#ifdef _WIN32
        return gzopen_w(path.c_str(), "rb");
#else
        return gzopen(path.c_str(), "rb");
#endif
    }

    size_t read_some(std::span<unsigned char> bytes) {
        const size_t count = gzfread(bytes.data(), 1, bytes.size(), file_.get());
        int status = Z_OK;
        const std::string_view message = gzerror(file_.get(), &status); // It starts with the file's path.
        if (status == Z_MEM_ERROR) throw std::bad_alloc();
        if (status != Z_OK) refuse("{} is damaged: {}.", name_, trim(message.substr(message.rfind(':') + 1)));
        return count;
    }

    std::string name_;
    std::unique_ptr<gzFile_s, decltype(&gzclose)> file_;
    uint64_t size_ = 0;
};

class ZipStream final : public ByteStream {
public:
    ZipStream(const std::string &name, std::string_view extension, Feedback &feedback)
        : name_(name), archive_(open(to_path(name)), unzClose) {
        if (!archive_) refuse("{} is a zip archive that is cut short or damaged: its directory is missing.", name);
        go_to_member(extension, feedback);
        const std::string member = read_entry();
        const bool is_encrypted = (entry_.flag & 1U) != 0;
        const bool is_known = entry_.compression_method == 0 || entry_.compression_method == Z_DEFLATED;
        // On 64-bit systems, minizip 1.1 gives the mark of a ZIP64 size for the size itself.
        if (is_encrypted || !is_known || size() == UINT32_MAX)
            refuse("{}: {} is encrypted, has a ZIP64 size, or is compressed by another method than deflate. Unzip it "
                   "first.",
                   name, excerpt(member));
        expect(unzOpenCurrentFile(archive_.get()) == UNZ_OK, "a member's header does not agree with its directory");
    }

    [[nodiscard]] uint64_t size() const override { return entry_.uncompressed_size; }

    void read(std::span<unsigned char> bytes) override {
        const int count = unzReadCurrentFile(archive_.get(), bytes.data(), static_cast<unsigned>(bytes.size()));
        expect(count >= 0, "it cannot be inflated");
        expect(static_cast<size_t>(count) == bytes.size(), "it holds less than it says");
        if (unzeof(archive_.get()) == 1) expect(unzCloseCurrentFile(archive_.get()) == UNZ_OK, "its checksum is wrong");
    }

private:
    static unzFile open(const std::filesystem::path &path) {
        zlib_filefunc64_def calls{};
        fill_fopen64_filefunc(&calls);
#ifdef _WIN32
        calls.zopen64_file = [](voidpf, const void *wide, int) -> voidpf {
            return _wfopen(static_cast<const wchar_t *>(wide), L"rb");
        };
#endif
        return unzOpen2_64(path.c_str(), &calls);
    }

    void expect(bool holds, const char *cause) const {
        if (!holds) refuse("{} is damaged: {}.", name_, cause);
    }

    // Reads the directory's entry for the current member, and returns its name.
    std::string read_entry() {
        std::array<char, 4096> name{};
        const int status =
            unzGetCurrentFileInfo64(archive_.get(), &entry_, name.data(), name.size() - 1, nullptr, 0, nullptr, 0);
        expect(status == UNZ_OK, "its directory cannot be read");
        return name.data();
    }

    void go_to_member(std::string_view extension, Feedback &feedback) {
        unz64_file_pos wanted{};
        size_t matches = 0;
        std::vector<std::string> others;
        int status = unzGoToFirstFile(archive_.get());
        for (; status == UNZ_OK; status = unzGoToNextFile(archive_.get())) {
            const std::string member = read_entry();
            if (member.ends_with('/') || member.starts_with("__MACOSX/")) continue;
            if (lower(member).ends_with(extension)) {
                unzGetFilePos64(archive_.get(), &wanted);
                ++matches;
            } else {
                others.push_back(excerpt(member));
            }
        }
        expect(status == UNZ_END_OF_LIST_OF_FILE, "its directory cannot be read");
        if (matches != 1)
            refuse("{} is a zip archive with {} {} files, and pack takes one. Unzip it first.", name_, matches,
                   extension);
        if (!others.empty()) feedback.warn(fmt::format("{}: left out {}.", name_, listed(others)));
        expect(unzGoToFilePos64(archive_.get(), &wanted) == UNZ_OK, "its directory cannot be read");
    }

    std::string name_;
    std::unique_ptr<std::remove_pointer_t<unzFile>, decltype(&unzClose)> archive_;
    unz_file_info64 entry_{};
};

} // namespace

std::unique_ptr<ByteStream> open_plain(const std::string &name) { return std::make_unique<PlainStream>(name); }

std::unique_ptr<ByteStream> open_gzip(const std::string &name, Feedback &feedback) {
    return std::make_unique<GzipStream>(name, feedback);
}

std::unique_ptr<ByteStream> open_zip_member(const std::string &name, std::string_view extension, Feedback &feedback) {
    return std::make_unique<ZipStream>(name, extension, feedback);
}

} // namespace ows::tools
