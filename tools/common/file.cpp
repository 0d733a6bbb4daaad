#include "common/file.hpp"

#include "common/failure.hpp"
#include "common/text.hpp"

#include <array>
#include <cerrno>
#include <iostream>
#include <system_error>

namespace ows::tools {
namespace {

void refuse_folder(const std::filesystem::path &path, const std::string &name) {
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored)) refuse("{} is a folder, not a file.", name);
}

void open_input(std::ifstream &stream, const std::filesystem::path &path, const std::string &name) {
    stream.open(path, std::ios::binary);
    if (!stream) refuse("{} cannot be opened: {}.", name, std::generic_category().message(errno));
}

} // namespace

std::filesystem::path to_path(std::string_view name) {
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    // Every name that a file gives comes through here, so this keeps a fuzzer in its folder.
    if (name.starts_with('/') || name.find("..") != std::string_view::npos) refuse("{} leads out of the folder.", name);
#endif
    return std::u8string(name.begin(), name.end());
}

std::string to_name(const std::filesystem::path &path) {
    const std::u8string name = path.generic_u8string();
    return {name.begin(), name.end()};
}

void protect_input(const std::string &input, const std::string &output) {
    std::error_code ignored;
    if (std::filesystem::equivalent(to_path(input), to_path(output), ignored))
        refuse("{} is an input, and would be overwritten. Give the output another name.", output);
}

uint64_t bytes_on_disk(const std::string &name) {
    const std::filesystem::path path = to_path(name);
    if (!std::filesystem::is_directory(path)) return std::filesystem::file_size(path);
    uint64_t bytes = 0;
    for (const auto &entry : std::filesystem::directory_iterator(path))
        if (entry.is_regular_file()) bytes += entry.file_size();
    return bytes;
}

InputFile::InputFile(std::string name) : name_(std::move(name)) {
    const std::filesystem::path path = to_path(name_);
    std::error_code error;
    size_ = std::filesystem::file_size(path, error);
    if (error) refuse("{} cannot be opened: {}.", name_, error.message());
    // Some systems give a folder the size 0, and no error.
    if (size_ == 0) refuse_folder(path, name_);
    stream_.rdbuf()->pubsetbuf(nullptr, 0); // Each read seeks, which would discard a buffer.
    open_input(stream_, path, name_);
}

size_t InputFile::read_some(uint64_t offset, void *buffer, size_t size) {
    stream_.clear();
    stream_.seekg(static_cast<std::streamoff>(offset));
    stream_.read(static_cast<char *>(buffer), static_cast<std::streamsize>(size));
    if (stream_.bad()) refuse("{} cannot be read: {}.", name_, std::generic_category().message(errno));
    return static_cast<size_t>(stream_.gcount());
}

void InputFile::read(uint64_t offset, void *buffer, size_t size) {
    if (read_some(offset, buffer, size) != size) refuse("{} is cut short, at {}.", name_, counted(size_, "byte"));
}

std::string InputFile::read(uint64_t offset, size_t size) {
    if (size > size_) refuse("{} is cut short, at {}.", name_, counted(size_, "byte"));
    std::string bytes(size, '\0');
    read(offset, bytes.data(), size);
    return bytes;
}

OutputFile::OutputFile(std::string name) : name_(std::move(name)), stream_(to_path(name_), std::ios::binary) {
    check_stream();
}

void OutputFile::write(std::string_view bytes) {
    stream_ << bytes;
    check_stream();
}

void OutputFile::close() {
    stream_.close();
    check_stream();
}

void OutputFile::check_stream() const {
    if (!stream_) refuse("{} cannot be written: {}.", name_, std::generic_category().message(errno));
}

std::string read_whole(const std::string &name, uint64_t most_bytes) {
    const auto limit = [&](uint64_t size) {
        if (size > most_bytes) refuse("{} is larger than the limit of {}.", name, bytes_text(most_bytes));
    };
    std::string bytes;
    std::ifstream file;
    if (name != "-") {
        const std::filesystem::path path = to_path(name);
        refuse_folder(path, name);
        open_input(file, path, name);
        std::error_code error;
        if (const uint64_t size = std::filesystem::file_size(path, error); !error) {
            limit(size);
            bytes.reserve(static_cast<size_t>(size));
        }
    }
    std::istream &stream = name == "-" ? std::cin : file;
    std::array<char, 16384> block;
    while (stream.read(block.data(), block.size()).gcount() > 0) {
        limit(bytes.size() + static_cast<size_t>(stream.gcount()));
        bytes.append(block.data(), static_cast<size_t>(stream.gcount()));
    }
    if (stream.bad()) refuse("{} cannot be read: {}.", name, std::generic_category().message(errno));
    return bytes;
}

} // namespace ows::tools
