#pragma once

#include <filesystem>
#include <random>
#include <string>

namespace ows::test {

// A fresh folder that is removed with all its files.
class TempDir {
public:
    TempDir() {
        std::random_device random;
        do {
            root_ = std::filesystem::temp_directory_path() / ("owstream-test-" + std::to_string(random()));
        } while (!std::filesystem::create_directory(root_));
    }
    TempDir(const TempDir &) = delete;
    TempDir &operator=(const TempDir &) = delete;
    ~TempDir() {
        std::error_code ignored;
        std::filesystem::remove_all(root_, ignored);
    }

    [[nodiscard]] std::string path(const std::string &name = "") const {
        const std::u8string text = (root_ / std::u8string(name.begin(), name.end())).generic_u8string();
        return {text.begin(), text.end()};
    }

private:
    std::filesystem::path root_;
};

} // namespace ows::test
