#include "replay/script/notes.hpp"

#include "common/text.hpp"

namespace ows::tools {
namespace {

// A route of a million waypoints has about a hundred megabytes, which parsing would multiply.
constexpr size_t max_note_bytes = size_t{16} << 20;
constexpr int max_note_depth = 64;
constexpr double longest_span_s = 86400;

nlohmann::json parse_note(std::string_view line, const Note &note) {
    const nlohmann::json::parser_callback_t limit_depth = [&](int depth, auto, const auto &) {
        if (depth > max_note_depth) refuse("{} nests more than {} deep.", note.place(), max_note_depth);
        return true;
    };
    // Watching the depth doubles the time, and a short line cannot nest deep.
    return nlohmann::json::parse(line, line.size() > 2 * size_t{max_note_depth} ? limit_depth : nullptr, false);
}

template <class Named>
const Named &named(const std::map<int64_t, Named> &all, const nlohmann::json &number, const char *noun) {
    const auto found = all.find(whole_in(number, 0, INT32_MAX));
    if (found == all.end()) refuse("no line before it names {} {}.", noun, number.dump());
    return found->second;
}

template <class Named>
std::vector<Named> named_between(const std::map<int64_t, Named> &all, int64_t first, int64_t last) {
    std::vector<Named> found;
    for (auto one = all.lower_bound(first); one != all.end() && one->first <= last; ++one) found.push_back(one->second);
    return found;
}

} // namespace

int64_t whole_in(const nlohmann::json &value, int64_t least, int64_t most) {
    const bool is_whole =
        value.is_number_integer() && (!value.is_number_unsigned() || value.get<uint64_t>() <= INT64_MAX);
    if (!is_whole || value.get<int64_t>() < least || value.get<int64_t>() > most)
        refuse("a value is not a whole number from {} to {}.", least, most);
    return value.get<int64_t>();
}

double Note::seconds(size_t index) const {
    // A host's own clock may step back.
    const double value = std::max(number(index), 0.0);
    if (value > longest_span_s) refuse("{} s is longer than the limit of a day.", value);
    return value;
}

uint64_t Note::whole(size_t index, uint64_t most) const {
    // The library writes all 64 bits of a handle as a signed number.
    if (most == UINT64_MAX) return static_cast<uint64_t>(whole_in((*this)[index], INT64_MIN, INT64_MAX));
    return static_cast<uint64_t>(whole_in((*this)[index], 0, static_cast<int64_t>(most)));
}

std::string Note::place() const { return fmt::format("{}, line {}", file_, line_); }

void check_setup_version(const Note &note) {
    if (note[1] != 1) refuse("its set-up is of a later version. Use a newer owstream.");
}

void for_each_note(const std::string &file, std::string_view text, Feedback &feedback,
                   const std::function<void(const Note &)> &visit) {
    nlohmann::json json;
    size_t number = 0;
    for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
        end = std::min(text.find('\n', start), text.size());
        const std::string_view line = text.substr(start, end - start);
        const Note note(json, file, ++number);
        if (!line.starts_with("#[")) continue;
        feedback.progress("Reading the set-up", start, text.size());
        if (line.size() > max_note_bytes)
            refuse("{} is longer than the limit of {}.", note.place(), bytes_text(max_note_bytes));
        json = parse_note(line.substr(1), note);
        if (json.is_discarded() && end == text.size()) return;
        if (json.is_discarded())
            refuse("{} is damaged: it is not JSON. Use the file as the game wrote it.", note.place());
        try {
            visit(note);
        } catch (const nlohmann::json::exception &) {
            refuse("{} is damaged: a value is missing, or of the wrong kind.", note.place());
        } catch (const Failure &failure) {
            if (std::string_view(failure.what()).starts_with(note.place())) throw;
            refuse("{}: {}", note.place(), failure.what());
        }
    }
}

void Naming::add_layer(const Note &note) {
    const nlohmann::json &layer = note[2];
    const std::string name = layer.at("name").get<std::string>();
    const auto cell_size = layer.at("cell_size").get<Vec3>();
    const auto lods = static_cast<uint32_t>(whole_in(layer.at("lods"), 1, OWS_MAX_LODS));
    // A later build of the packs may have cells of another size.
    const bool is_of_packs = own_assets_ == nullptr && layer.value("packed", false);
    layers_[whole_in(note[1], 0, OWS_MAX_LAYERS - 1)] =
        is_of_packs ? world_.find_layer(name) : world_.add_layer(name, cell_size, lods);
}

void Naming::add_asset(const Note &note) {
    Asset asset{note.text(2), std::nullopt};
    if (ows_key key{}; own_assets_ != nullptr) {
        asset.number = static_cast<int32_t>(own_assets_->size());
        own_assets_->push_back(asset.name);
    } else if (ows_asset_find(world_.get(), asset.name.c_str(), &key, nullptr) == OWS_OK) {
        asset.number = key.x;
    }
    assets_[whole_in(note[1], 0, INT32_MAX)] = std::move(asset);
}

bool Naming::take(const Note &note) {
    if (note.verb() == "layer") add_layer(note);
    if (note.verb() == "asset") add_asset(note);
    if (note.verb() == "space") spaces_[whole_in(note[1], 0, OWS_MAX_SPACES)] = world_.add_space(note.text(2));
    return is_one_of(note.verb(), {"asset", "space"});
}

uint8_t Naming::layer(const nlohmann::json &number) const { return named(layers_, number, "layer"); }
uint16_t Naming::space(const nlohmann::json &number) const { return named(spaces_, number, "space"); }
const std::string &Naming::asset_name(const nlohmann::json &number) const {
    return named(assets_, number, "asset").name;
}

std::vector<uint8_t> Naming::layers_between(int64_t first, int64_t last) const {
    return named_between(layers_, first, last);
}
std::vector<uint16_t> Naming::spaces_between(int64_t first, int64_t last) const {
    return named_between(spaces_, first, last);
}

std::optional<ows_key> Naming::key(const nlohmann::json &parts) const {
    if (parts.at(0) == int{OWS_ASSET_LAYER}) {
        const std::optional<int32_t> number = named(assets_, parts.at(3), "asset").number;
        return number ? std::optional(ows_key{*number, 0, 0, 0, OWS_ASSET_LAYER, 0}) : std::nullopt;
    }
    const auto along = [&](size_t index) {
        return static_cast<int32_t>(whole_in(parts.at(index), INT32_MIN, INT32_MAX));
    };
    return ows_key{along(3),           along(4),
                   along(5),           space(parts.at(1)),
                   layer(parts.at(0)), static_cast<uint8_t>(whole_in(parts.at(2), 0, OWS_MAX_LODS - 1))};
}

} // namespace ows::tools
