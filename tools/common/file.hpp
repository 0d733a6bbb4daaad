#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace ows::tools {

// File names are UTF-8 everywhere but in the calls that reach the system.
std::filesystem::path to_path(std::string_view name);
std::string to_name(const std::filesystem::path &path);

// Refuses to write `output` if that would replace `input`.
void protect_input(const std::string &input, const std::string &output);

// Of a file, or of a folder's files.
uint64_t bytes_on_disk(const std::string &name);

// A file that is read at any offset. A failure throws a Failure that names it.
class InputFile {
public:
    explicit InputFile(std::string name);

    [[nodiscard]] const std::string &name() const { return name_; }
    [[nodiscard]] uint64_t size() const { return size_; }

    // Returns fewer than `size` bytes only at the end of the file.
    size_t read_some(uint64_t offset, void *buffer, size_t size);
    void read(uint64_t offset, void *buffer, size_t size);
    std::string read(uint64_t offset, size_t size);

private:
    std::string name_;
    std::ifstream stream_;
    uint64_t size_ = 0;
};

// A file that is written from its start. A failure throws a Failure that names it.
class OutputFile {
public:
    explicit OutputFile(std::string name);

    void write(std::string_view bytes);
    void close();

private:
    void check_stream() const;

    std::string name_;
    std::ofstream stream_;
};

// All of a file or a pipe; "-" is standard input.
std::string read_whole(const std::string &name, uint64_t most_bytes);

} // namespace ows::tools
