#pragma once

#include "import/importer.hpp"
#include "import/names/pattern.hpp"

namespace ows::tools {

// Reads the places of a folder's files from their paths: by the request's patterns, of which the first that matches
// counts, or by the usual namings if it has none.
class FileNames {
public:
    explicit FileNames(const ImportRequest &request);

    [[nodiscard]] const std::vector<NamePattern> &patterns() const { return patterns_; }

    [[nodiscard]] std::optional<NameMatch> of_chunk(std::string_view path) const;
    [[nodiscard]] std::optional<NameMatch> of_terrain_tile(std::string_view path) const;

private:
    using ReadName = std::optional<NamedCell> (*)(std::string_view name);

    [[nodiscard]] std::optional<NameMatch> read(std::string_view path, ReadName read_usual) const;

    std::string folder_;
    std::vector<NamePattern> patterns_;
};

} // namespace ows::tools
