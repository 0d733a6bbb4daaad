#include "fuzz/harness.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

namespace ows::fuzz {
namespace {

namespace fs = std::filesystem;

volatile std::size_t touched = 0;

bool stays_inside(std::string_view name) {
    const auto is_plain = [](char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '-' && c <= '9') || c == '_';
    };
    return !name.empty() && name.size() < 100 && name[0] != '/' && name.find("..") == std::string_view::npos &&
           std::ranges::all_of(name, is_plain);
}

// The working folder, from now on. So libFuzzer must be given absolute paths.
class Folder {
public:
    Folder() : path_((fs::temp_directory_path() / "owstream-fuzz-XXXXXX").string()) {
        if (::mkdtemp(path_.data()) == nullptr) fault("Cannot make " + path_);
        fs::current_path(path_);
    }
    Folder(const Folder &) = delete;
    Folder &operator=(const Folder &) = delete;
    ~Folder() {
        std::error_code ignored;
        fs::remove_all(path_, ignored);
    }

    void clear() const {
        for (const fs::directory_entry &entry : fs::directory_iterator(path_)) fs::remove_all(entry.path());
    }

private:
    std::string path_;
};

} // namespace

void fault(std::string_view what) {
    std::fprintf(stderr, "FAULT: %.*s\n", static_cast<int>(what.size()), what.data());
    std::abort();
}

void touch(const void *data, std::uint64_t size) {
    const auto *bytes = static_cast<const unsigned char *>(data);
    if (size != 0) touched = bytes[0] ^ bytes[size - 1];
}

void touch(const char *text) { touched = std::strlen(text); }

std::vector<File> split_files(std::string_view input) {
    constexpr std::string_view mark = "\n>>>";
    constexpr std::size_t max_files = 32;
    std::vector<File> files;
    for (std::size_t at = input.find(mark); at != std::string_view::npos && files.size() < max_files;) {
        const std::size_t name_at = at + mark.size();
        const std::size_t name_end = input.find('\n', name_at);
        if (name_end == std::string_view::npos) break;
        at = input.find(mark, name_end + 1);
        const std::string_view name = input.substr(name_at, name_end - name_at);
        if (stays_inside(name)) files.push_back({std::string(name), input.substr(name_end + 1, at - name_end - 1)});
    }
    return files;
}

void write_file(const std::string &name, std::string_view bytes) {
    std::error_code ignored;
    if (name.find('/') != std::string::npos) fs::create_directories(fs::path(name).parent_path(), ignored);
    std::FILE *file = std::fopen(name.c_str(), "wb");
    if (file == nullptr) return;
    if (!bytes.empty()) std::fwrite(bytes.data(), 1, bytes.size(), file);
    if (std::fclose(file) != 0) fault("Cannot write " + name);
}

std::string read_file(const std::string &name) {
    std::string bytes(static_cast<std::size_t>(fs::file_size(name)), '\0');
    std::FILE *file = std::fopen(name.c_str(), "rb");
    if (file == nullptr || std::fread(bytes.data(), 1, bytes.size(), file) != bytes.size())
        fault("Cannot read " + name);
    std::fclose(file);
    return bytes;
}

const std::string &sample_world() {
    static const std::string bytes = read_file(OWS_SAMPLE_WORLD);
    return bytes;
}

} // namespace ows::fuzz

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size) {
    static const ows::fuzz::Folder folder;
    ows::fuzz::run({reinterpret_cast<const char *>(data), size});
    folder.clear();
    return 0;
}
