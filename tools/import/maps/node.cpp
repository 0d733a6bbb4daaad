#include "import/maps/node.hpp"

#include "common/text.hpp"

#include <cmath>

namespace ows::tools::maps {
namespace {

bool key_before(const Node &member, std::string_view key) { return member.key() < key; }

} // namespace

Node Node::of_flag(bool value) {
    Node node(Kind::flag);
    node.number_ = value ? 1 : 0;
    return node;
}

Node Node::of(double value) {
    Node node(Kind::number);
    node.number_ = value + 0.0; // Never -0.
    return node;
}

Node Node::of(std::string value) {
    Node node(Kind::text);
    node.text_ = std::move(value);
    return node;
}

Node Node::of_list(std::vector<Node> items) {
    Node node(Kind::list);
    node.children_ = std::move(items);
    return node;
}

Node Node::of_stream(Stream stream) {
    Node node(Kind::list);
    node.stream_ = std::make_shared<const Stream>(std::move(stream));
    return node;
}

Node Node::of_object(std::vector<Node> members) {
    Node node(Kind::object);
    if (std::ranges::adjacent_find(members, std::greater_equal(), &Node::key_) == members.end()) {
        node.children_ = std::move(members);
        return node;
    }
    std::vector<Node *> order;
    order.reserve(members.size());
    for (Node &member : members) order.push_back(&member);
    std::sort(order.begin(), order.end(),
              [](const Node *a, const Node *b) { return a->key_ != b->key_ ? a->key_ < b->key_ : a > b; });
    node.children_.reserve(members.size());
    for (Node *member : order)
        if (node.children_.empty() || node.children_.back().key_ != member->key_) node.append(std::move(*member));
    return node;
}

Node Node::of_json(std::string json) {
    Node node = of(std::move(json));
    node.kind_ = Kind::json;
    return node;
}

Node Node::named(std::string key) && {
    key_ = std::move(key);
    return std::move(*this);
}

Node Node::at(Origin origin) && {
    origin_ = std::move(origin);
    return std::move(*this);
}

std::string Node::place() const {
    return origin_.file ? fmt::format("{}, line {}", *origin_.file, origin_.line) : "The input";
}

std::string Node::json() const {
    std::string json;
    write(json);
    return json;
}

void Node::write(std::string &json) const {
    if (is(Kind::null)) json += "null";
    if (is(Kind::flag)) json += flag() ? "true" : "false";
    if (is(Kind::number)) json += std::isfinite(number_) ? fmt::format("{}", number_) : "null";
    if (is(Kind::text)) json += json_string(text_);
    if (is(Kind::json)) json += text_;
    if (!is(Kind::list) && !is(Kind::object)) return;
    json += is(Kind::list) ? '[' : '{';
    const size_t start = json.size();
    const Visit write_child = [&](const Node &child) {
        if (json.size() > start) json += ',';
        if (is(Kind::object)) json.append(json_string(child.key_)).append(":");
        child.write(json);
    };
    if (stream_) (*stream_)(write_child);
    for (const Node &child : children_) write_child(child);
    json += is(Kind::list) ? ']' : '}';
}

void Node::expected(std::string_view what) const {
    std::string found = is(Kind::list) ? "a list" : "an object";
    if (!is(Kind::list) && !is(Kind::object)) found = is(Kind::text) ? excerpt(text_) : json();
    if (key_.empty()) fail("expected {}, and found {}.", what, found);
    fail("{} must be {}, not {}.", excerpt(key_), what, found);
}

bool Node::flag() const {
    if (is(Kind::flag) || (is(Kind::number) && (number_ == 0 || number_ == 1))) return number_ != 0;
    const std::string word = lower(trim(text_));
    if (!is_one_of(word, {"0", "1", "false", "true"})) expected("true or false");
    return is_one_of(word, {"1", "true"});
}

double Node::number() const {
    if (is(Kind::number)) return number_;
    const auto value = to_number(trim(text_));
    if (!value) expected("a number");
    return *value;
}

int64_t Node::integer(int64_t least, int64_t most) const {
    const double value = number();
    if (value != std::floor(value) || value < static_cast<double>(least) || value > static_cast<double>(most))
        expected(fmt::format("a whole number from {} to {}", least, most));
    return static_cast<int64_t>(value);
}

const std::string &Node::text() const {
    if (!is(Kind::text)) expected("text in quotes");
    return text_;
}

void Node::each(const Visit &visit) const {
    if (!is(Kind::list) && !is(Kind::null)) expected("a list");
    if (stream_) (*stream_)(visit);
    for (const Node &item : children_) visit(item);
}

std::vector<Node> Node::items() const {
    std::vector<Node> all;
    each([&](const Node &item) { all.push_back(item); });
    return all;
}

std::span<const Node> Node::members() const {
    if (!is(Kind::object) && !is(Kind::null)) expected("an object");
    return children_;
}

const Node &Node::operator[](std::string_view key) const {
    static const Node absent;
    const auto all = members();
    const auto found = std::lower_bound(all.begin(), all.end(), key, key_before);
    return found != all.end() && found->key_ == key ? *found : absent;
}

const Node &Node::need(std::string_view key) const {
    if (!has(key)) fail("{} is missing.", excerpt(key));
    return (*this)[key];
}

bool Node::flag_or(std::string_view key, bool other) const { return has(key) ? (*this)[key].flag() : other; }

double Node::number_or(std::string_view key, double other) const { return has(key) ? (*this)[key].number() : other; }

int64_t Node::integer_or(std::string_view key, int64_t other, int64_t least, int64_t most) const {
    return has(key) ? (*this)[key].integer(least, most) : other;
}

std::string Node::text_or(std::string_view key, std::string_view other) const {
    return has(key) ? (*this)[key].text() : std::string(other);
}

Node Node::filtered(std::initializer_list<std::string_view> keys, bool wanted) const {
    Node node = of_object().named(key_).at(origin_);
    node.children_.reserve(wanted ? keys.size() : children_.size());
    for (const Node &member : members())
        if (is_one_of(member.key_, keys) == wanted && !member.is(Kind::null)) node.append(member);
    return node;
}

Node Node::only(std::initializer_list<std::string_view> keys) const { return filtered(keys, true); }

Node Node::without(std::initializer_list<std::string_view> keys) const { return filtered(keys, false); }

void Node::set(std::string_view key, Node value) {
    if (!is(Kind::object)) expected("an object");
    const auto found = std::lower_bound(children_.begin(), children_.end(), key, key_before);
    const bool is_there = found != children_.end() && found->key_ == key;
    if (value.is(Kind::null)) {
        if (is_there) children_.erase(found);
        return;
    }
    if (!value.origin_.file) value.origin_ = origin_;
    value.key_ = key;
    if (is_there)
        *found = std::move(value);
    else
        children_.insert(found, std::move(value));
}

void Node::overlay(const Node &other) {
    for (const Node &member : other.members()) append(member);
    *this = of_object(std::move(children_)).named(key_).at(origin_);
}

} // namespace ows::tools::maps
