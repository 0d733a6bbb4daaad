#pragma once

// The lines of a recording that are not samples. docs/recordings.md has their format.

#include "common/feedback.hpp"
#include "common/world.hpp"

#include <nlohmann/json.hpp>

#include <map>

namespace ows::tools {

// One line: a verb, and then its values, which are counted from 1.
class Note {
public:
    Note(const nlohmann::json &json, const std::string &file, size_t line) : json_(json), file_(file), line_(line) {}

    [[nodiscard]] const std::string &verb() const { return text(0); }
    [[nodiscard]] const nlohmann::json &operator[](size_t index) const { return json_.at(index); }
    [[nodiscard]] const std::string &text(size_t index) const { return json_.at(index).get_ref<const std::string &>(); }
    [[nodiscard]] double number(size_t index) const { return json_.at(index).get<double>(); }
    // From 0 to a day.
    [[nodiscard]] double seconds(size_t index) const;
    [[nodiscard]] uint64_t whole(size_t index, uint64_t most = UINT64_MAX) const;
    [[nodiscard]] std::string place() const;
    [[nodiscard]] size_t line() const { return line_; }

private:
    const nlohmann::json &json_;
    const std::string &file_;
    size_t line_;
};

// A whole number from `least` to `most`. Refuses any other value.
int64_t whole_in(const nlohmann::json &value, int64_t least, int64_t most);

// Refuses a "setup" note that a later release has written.
void check_setup_version(const Note &note);

// Calls visit(note) for each. What that refuses, or a value of the wrong kind, is refused with the file and the line.
// A last line that a crash has cut is left out.
void for_each_note(const std::string &file, std::string_view text, Feedback &feedback,
                   const std::function<void(const Note &)> &visit);

// Turns a recording's numbers for layers, spaces and assets into those of a world, by their names. The world gets the
// layers and spaces that the game added.
class Naming {
public:
    // With `assets`, the recording's own are added to that list, for a world that has no packs.
    explicit Naming(World &world, std::vector<std::string> *assets = nullptr) : world_(world), own_assets_(assets) {}

    // False for a note that names nothing. A layer's note has more in it than its name.
    bool take(const Note &note);

    [[nodiscard]] uint8_t layer(const nlohmann::json &number) const;
    [[nodiscard]] uint16_t space(const nlohmann::json &number) const;
    [[nodiscard]] std::vector<uint8_t> layers_between(int64_t first, int64_t last) const;
    [[nodiscard]] std::vector<uint16_t> spaces_between(int64_t first, int64_t last) const;
    [[nodiscard]] const std::string &asset_name(const nlohmann::json &number) const;
    // Nothing for an asset that the world lacks.
    [[nodiscard]] std::optional<ows_key> key(const nlohmann::json &parts) const;

private:
    struct Asset {
        std::string name;
        std::optional<int32_t> number;
    };

    void add_layer(const Note &note);
    void add_asset(const Note &note);

    World &world_;
    std::vector<std::string> *own_assets_;
    std::map<int64_t, uint8_t> layers_;
    std::map<int64_t, uint16_t> spaces_;
    std::map<int64_t, Asset> assets_;
};

} // namespace ows::tools
