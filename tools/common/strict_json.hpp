#pragma once

#include <nlohmann/json.hpp>

#include <limits>
#include <string>
#include <string_view>
#include <vector>

// JSON that people write by hand, in which a slip must not pass: a folder's manifest, or a project.
namespace ows::tools {

// Reads a whole file, which may have comments. Refuses a repeated key, and nesting more than 16 deep.
nlohmann::json read_strict_json(const std::string &file, uint64_t most_bytes);

// For a walk through JSON that looks at its keys and its nesting, and passes over all else.
class JsonKeyVisitor : public nlohmann::json_sax<nlohmann::json> {
public:
    bool null() override { return true; }
    bool boolean(bool) override { return true; }
    bool number_integer(number_integer_t) override { return true; }
    bool number_unsigned(number_unsigned_t) override { return true; }
    bool number_float(number_float_t, const string_t &) override { return true; }
    bool string(string_t &) override { return true; }
    bool binary(binary_t &) override { return true; }
};

// A value in such a file, and its place for messages. Each method refuses a value of another kind.
struct StrictValue {
    const nlohmann::json &json;
    std::string place;

    // `what` completes "expected ...".
    void expect(bool holds, std::string_view what) const;
    // Refuses an object with any other key.
    void allow(const std::vector<std::string> &known) const;
    [[noreturn]] void refuse_key(const std::string &key, const std::vector<std::string> &known) const;

    [[nodiscard]] bool has(const std::string &key) const { return json.contains(key); }
    [[nodiscard]] StrictValue at(const std::string &key) const;
    [[nodiscard]] std::vector<std::string> keys() const;
    [[nodiscard]] std::vector<StrictValue> items(size_t most = std::numeric_limits<size_t>::max()) const;

    // It is not empty.
    [[nodiscard]] std::string text() const;
    [[nodiscard]] double number() const;
    // It may be written as 3, 3.0 or "3". `most` is below 2^53.
    [[nodiscard]] uint64_t whole_number(uint64_t least, uint64_t most) const;
    [[nodiscard]] bool flag() const;
};

} // namespace ows::tools
