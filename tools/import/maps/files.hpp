#pragma once

#include "import/importer.hpp"
#include "import/maps/node.hpp"

#include <filesystem>
#include <map>

namespace ows::tools::maps {

// The files that an input refers to. Each is named by its path from the input's folder, which for a picture is also
// the name of its asset.
class MapFiles {
public:
    MapFiles(const ImportRequest &request, Feedback &feedback);

    [[nodiscard]] const std::string &input() const { return input_; }
    // The name of the file that `holder` refers to as `written`.
    [[nodiscard]] static std::string resolve(const std::string &holder, const std::string &written);
    // As the user knows it.
    [[nodiscard]] std::string path(const std::string &name) const;
    // If it is missing or empty, warns at `reference` with what it is and what follows from that.
    bool exists(const std::string &name, const Node &reference, std::string_view what, std::string_view outcome) const;
    [[nodiscard]] std::string read(const std::string &name) const;

    // Makes an asset of the picture whose path is the text of `reference`, and returns its name. A missing one gets
    // one warning and no asset.
    std::string add_picture(const std::string &holder, const Node &reference);
    // For one that lies inside `holder`.
    std::string add_embedded_picture(const std::string &holder, std::string bytes);
    [[nodiscard]] bool has_picture(const std::string &name) const;
    // Its width and height, if it is a PNG.
    [[nodiscard]] std::optional<std::array<int64_t, 2>> picture_size(const std::string &name) const;
    void write_pictures(PackWriter &writer) const;

private:
    struct Picture {
        bool exists = false;
        std::string embedded;
    };

    std::filesystem::path folder_;
    std::string input_;
    std::string output_;
    Feedback &feedback_;
    std::map<std::string, Picture> pictures_;
    std::map<std::string, size_t> last_embedded_; // By holder.
};

} // namespace ows::tools::maps
