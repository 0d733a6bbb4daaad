#include "common/strict_json.hpp"

#include "common/failure.hpp"
#include "common/file.hpp"
#include "common/text.hpp"

#include <cmath>
#include <set>

namespace ows::tools {
namespace {

constexpr size_t max_strict_depth = 16;

// Finds what the parser lets pass: a repeated key, of which it keeps one, and nesting without end.
class StrictScreen final : public JsonKeyVisitor {
public:
    explicit StrictScreen(const std::string &file) : file_(file) {}

    bool start_array(size_t size) override { return start_object(size); }
    bool end_array() override { return end_object(); }

    bool start_object(size_t) override {
        if (keys_.size() == max_strict_depth) refuse("{} nests more than {} deep.", file_, max_strict_depth);
        keys_.emplace_back();
        return true;
    }

    bool end_object() override {
        keys_.pop_back();
        return true;
    }

    bool key(string_t &name) override {
        if (!keys_.back().insert(name).second) refuse("{}: {} is given twice in one object.", file_, excerpt(name));
        return true;
    }

    bool parse_error(size_t, const std::string &, const nlohmann::json::exception &error) override {
        const std::string_view text = error.what();
        refuse("{} is not valid JSON: {}.", file_, text.substr(text.find("] ") + 2, 300));
    }

private:
    const std::string &file_;
    std::vector<std::set<std::string>> keys_;
};

} // namespace

nlohmann::json read_strict_json(const std::string &file, uint64_t most_bytes) {
    const std::string text = without_utf16(read_whole(file, most_bytes));
    StrictScreen screen(file);
    nlohmann::json::sax_parse(text, &screen, nlohmann::json::input_format_t::json, true, true);
    return nlohmann::json::parse(text, nullptr, true, true);
}

void StrictValue::expect(bool holds, std::string_view what) const {
    if (!holds)
        refuse("{}: expected {}, and found {}.", place, what,
               json.is_string() ? excerpt(json.get<std::string>()) : json.dump(-1, ' ', true).substr(0, 60));
}

void StrictValue::allow(const std::vector<std::string> &known) const {
    for (const std::string &key : keys())
        if (std::ranges::count(known, key) == 0) refuse_key(key, known);
}

void StrictValue::refuse_key(const std::string &key, const std::vector<std::string> &known) const {
    refuse("{}: {} is not known. Choose from: {}.", place, excerpt(key), listed(known, known.size()));
}

StrictValue StrictValue::at(const std::string &key) const {
    if (!has(key)) refuse("{}: {} is missing.", place, excerpt(key));
    return {json.at(key), fmt::format("{}, {}", place, excerpt(key))};
}

std::vector<std::string> StrictValue::keys() const {
    expect(json.is_object(), "an object");
    std::vector<std::string> names;
    for (const auto &item : json.items()) names.push_back(item.key());
    return names;
}

std::vector<StrictValue> StrictValue::items(size_t most) const {
    expect(json.is_array(), "an array");
    if (json.size() > most)
        refuse("{} has {}, and the limit is {}.", place, counted(json.size(), "item"), grouped(most));
    std::vector<StrictValue> values;
    for (const auto &item : json) values.push_back({item, fmt::format("{}, item {}", place, values.size() + 1)});
    return values;
}

std::string StrictValue::text() const {
    std::string name = json.is_string() ? json.get<std::string>() : "";
    expect(!name.empty() && name.find('\0') == std::string::npos, "a name in quotes");
    return name;
}

double StrictValue::number() const {
    expect(json.is_number(), "a number");
    return json.get<double>();
}

uint64_t StrictValue::whole_number(uint64_t least, uint64_t most) const {
    std::optional<double> value;
    if (json.is_number()) value = number();
    if (json.is_string()) value = to_number(trim(json.get_ref<const std::string &>()));
    expect(value && *value == std::floor(*value) && *value >= static_cast<double>(least) &&
               *value <= static_cast<double>(most),
           fmt::format("a whole number from {} to {}", least, most));
    return static_cast<uint64_t>(value.value_or(0));
}

bool StrictValue::flag() const {
    expect(json.is_boolean(), "true or false");
    return json.get<bool>();
}

} // namespace ows::tools
