#pragma once

#include "common/failure.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ows::tools::maps {

// Where a value was read.
struct Origin {
    std::shared_ptr<const std::string> file;
    size_t line = 0;
};

// A JSON value that knows its file and line, so that whatever is wrong with it can be said with its place.
//
// An object's members are in order of their keys, so the same content always gives the same text. A null member
// counts as absent.
class Node {
public:
    enum class Kind : uint8_t { null, flag, number, text, list, object, json };
    using Visit = std::function<void(const Node &)>;
    using Stream = std::function<void(const Visit &)>;

    Node() = default;
    static Node of_flag(bool value);
    static Node of(double value);
    static Node of(std::string value);
    static Node of_list(std::vector<Node> items = {});
    // A long list that is not kept, but read from its file each time that it is visited.
    static Node of_stream(Stream stream);
    // Of two members with one key, the later is kept.
    static Node of_object(std::vector<Node> members = {});
    // Text that is JSON already.
    static Node of_json(std::string json);

    [[nodiscard]] Node named(std::string key) &&;
    [[nodiscard]] Node at(Origin origin) &&;

    [[nodiscard]] bool is(Kind kind) const { return kind_ == kind; }
    [[nodiscard]] const std::string &key() const { return key_; }
    [[nodiscard]] const Origin &origin() const { return origin_; }
    [[nodiscard]] std::string place() const;
    [[nodiscard]] std::string json() const;

    template <class... Args>
    [[noreturn]] void fail(fmt::format_string<Args...> format, Args &&...args) const {
        refuse("{}: {}", place(), fmt::format(format, std::forward<Args>(args)...));
    }

    // These refuse a value of another kind. A number may be in quotes, and a flag may be 0 or 1.
    [[nodiscard]] bool flag() const;
    [[nodiscard]] double number() const;
    [[nodiscard]] int64_t integer(int64_t least = INT32_MIN, int64_t most = INT32_MAX) const;
    [[nodiscard]] const std::string &text() const;
    // Visits a list's items. Null has none.
    void each(const Visit &visit) const;
    [[nodiscard]] std::vector<Node> items() const;
    // An object's. Null has none.
    [[nodiscard]] std::span<const Node> members() const;

    // A member, or null.
    const Node &operator[](std::string_view key) const;
    [[nodiscard]] const Node &need(std::string_view key) const;
    [[nodiscard]] bool has(std::string_view key) const { return !(*this)[key].is(Kind::null); }
    [[nodiscard]] bool flag_or(std::string_view key, bool other) const;
    [[nodiscard]] double number_or(std::string_view key, double other) const;
    [[nodiscard]] int64_t integer_or(std::string_view key, int64_t other, int64_t least = INT32_MIN,
                                     int64_t most = INT32_MAX) const;
    [[nodiscard]] std::string text_or(std::string_view key, std::string_view other = "") const;
    // An object of those members that it has, or of all the others.
    [[nodiscard]] Node only(std::initializer_list<std::string_view> keys) const;
    [[nodiscard]] Node without(std::initializer_list<std::string_view> keys) const;

    // Setting null removes the member.
    void set(std::string_view key, Node value);
    void set(std::string_view key, double value) { set(key, of(value)); }
    void set(std::string_view key, std::string value) { set(key, of(std::move(value))); }
    // Takes every member of `other`, in place of its own.
    void overlay(const Node &other);
    void append(Node item) { children_.push_back(std::move(item)); }

private:
    explicit Node(Kind kind) : kind_(kind) {}
    [[noreturn]] void expected(std::string_view what) const;
    [[nodiscard]] Node filtered(std::initializer_list<std::string_view> keys, bool wanted) const;
    void write(std::string &json) const;

    Kind kind_ = Kind::null;
    double number_ = 0;
    std::string key_;
    std::string text_;
    std::vector<Node> children_;
    std::shared_ptr<const Stream> stream_;
    Origin origin_;
};

// Deeper nesting is refused, because walking a document recurses.
constexpr size_t max_nesting = 256;

// Parses a JSON file. The lists under `streamed_keys` cost no memory but the file's text, which they keep.
Node parse_json_file(const std::string &name, std::string bytes, std::span<const std::string_view> streamed_keys);

} // namespace ows::tools::maps
