#include "import/maps/files.hpp"

#include "common/file.hpp"
#include "common/text.hpp"

#include <system_error>

namespace ows::tools::maps {
namespace {

constexpr uint64_t max_map_file_bytes = uint64_t{1} << 30U;

} // namespace

MapFiles::MapFiles(const ImportRequest &request, Feedback &feedback)
    : folder_(to_path(request.input).parent_path()), input_(to_name(to_path(request.input).filename())),
      output_(request.output), feedback_(feedback) {}

std::string MapFiles::resolve(const std::string &holder, const std::string &written) {
    return to_name((to_path(holder).parent_path() / to_path(replace_all(written, "\\", "/"))).lexically_normal());
}

std::string MapFiles::path(const std::string &name) const { return to_name(folder_ / to_path(name)); }

bool MapFiles::exists(const std::string &name, const Node &reference, std::string_view what,
                      std::string_view outcome) const {
    std::error_code error;
    const uint64_t size = std::filesystem::file_size(to_path(path(name)), error);
    if (!error && size > 0) return true;
    feedback_.warn(fmt::format("{}: the {} {} is {}{}.", reference.place(), what, json_string(path(name)),
                               error ? "missing" : "empty", outcome));
    return false;
}

std::string MapFiles::read(const std::string &name) const {
    protect_input(path(name), output_);
    return read_whole(path(name), max_map_file_bytes);
}

std::string MapFiles::add_picture(const std::string &holder, const Node &reference) {
    std::string name = resolve(holder, reference.text());
    if (const auto [entry, is_new] = pictures_.try_emplace(name); is_new)
        entry->second.exists = exists(name, reference, "picture", "");
    return name;
}

std::string MapFiles::add_embedded_picture(const std::string &holder, std::string bytes) {
    for (size_t &number = last_embedded_[holder];;) {
        std::string name = fmt::format("{}#{}", holder, ++number);
        if (pictures_.contains(name)) continue;
        pictures_[name] = {true, std::move(bytes)};
        return name;
    }
}

bool MapFiles::has_picture(const std::string &name) const {
    const auto found = pictures_.find(name);
    return found != pictures_.end() && found->second.exists;
}

std::optional<std::array<int64_t, 2>> MapFiles::picture_size(const std::string &name) const {
    if (!has_picture(name)) return std::nullopt;
    std::string head = pictures_.at(name).embedded.substr(0, 24);
    if (head.empty()) {
        head.resize(24);
        head.resize(InputFile(path(name)).read_some(0, head.data(), head.size()));
    }
    if (head.size() < 24 || !head.starts_with("\x89PNG")) return std::nullopt;
    std::array<int64_t, 2> size{};
    for (size_t i = 0; i < 8; ++i) size[i / 4] = size[i / 4] << 8U | static_cast<unsigned char>(head[16 + i]);
    return size;
}

void MapFiles::write_pictures(PackWriter &writer) const {
    for (const auto &[name, picture] : pictures_) {
        feedback_.progress("Reading pictures", writer.totals().assets, pictures_.size());
        if (picture.exists) writer.add_asset(name, picture.embedded.empty() ? read(name) : picture.embedded, {}, false);
    }
}

} // namespace ows::tools::maps
