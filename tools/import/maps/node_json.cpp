// Builds nodes from JSON text.

#include "common/source_text.hpp"
#include "common/text.hpp"
#include "import/maps/node.hpp"
#include "import/maps/watched_iterator.hpp"

#include <nlohmann/json.hpp>

namespace ows::tools::maps {
namespace {

struct JsonSource {
    SourceText text;
    std::shared_ptr<const std::string> name;
};

class NodeBuilder final : public nlohmann::json_sax<nlohmann::json> {
public:
    // With `visit`, the text is a list, whose items are handed over and not kept.
    NodeBuilder(std::shared_ptr<const JsonSource> source, std::span<const std::string_view> streamed_keys,
                const Node::Visit *visit)
        : source_(std::move(source)), streamed_keys_(streamed_keys), visit_(visit) {}

    Node parse(std::string_view text) {
        using Iterator = WatchedIterator<NodeBuilder>;
        last_ = text.data();
        nlohmann::json::sax_parse(Iterator{last_, this}, Iterator{last_ + text.size(), this}, this,
                                  nlohmann::json::input_format_t::json, true, true);
        return std::move(root_);
    }

    void saw(const char *at) { last_ = at; }

    bool null() override { return skipping() || add(Node(), here()); }
    bool boolean(bool value) override { return skipping() || add(Node::of_flag(value), here()); }
    bool number_integer(number_integer_t value) override { return add_number(static_cast<double>(value)); }
    bool number_unsigned(number_unsigned_t value) override { return add_number(static_cast<double>(value)); }
    bool number_float(number_float_t value, const string_t &) override { return add_number(value); }
    bool string(string_t &value) override { return skipping() || add(Node::of(std::move(value)), here()); }
    bool binary(binary_t &) override { return false; }
    bool start_object(size_t) override { return open(false); }

    bool start_array(size_t) override {
        return open(!open_.empty() && std::count(streamed_keys_.begin(), streamed_keys_.end(), open_.back().key) > 0);
    }

    bool key(string_t &name) override {
        if (!skipping()) open_.back().key = name;
        return true;
    }

    bool end_object() override {
        if (skipping()) return --skipped_depth_ > 0;
        Open ended = close();
        std::vector<const Node *> order;
        order.reserve(ended.children.size());
        for (const Node &member : ended.children) order.push_back(&member);
        std::sort(order.begin(), order.end(), [](const Node *a, const Node *b) { return a->key() < b->key(); });
        for (size_t i = 1; i < order.size(); ++i)
            if (order[i - 1]->key() == order[i]->key())
                std::max(order[i - 1], order[i])->fail("{} is given twice in one object.", excerpt(order[i]->key()));
        return add(Node::of_object(std::move(ended.children)), ended.origin);
    }

    bool end_array() override {
        const bool streamed = skipping();
        if (streamed && --skipped_depth_ > 0) return true;
        Open ended = close();
        if (!streamed) return add(Node::of_list(std::move(ended.children)), ended.origin);
        const auto stream = [source = source_, text = std::string_view(ended.start, last_ + 1)](
                                const Node::Visit &visit) { NodeBuilder(source, {}, &visit).parse(text); };
        return add(Node::of_stream(stream), ended.origin);
    }

    bool parse_error(size_t, const std::string &, const nlohmann::json::exception &error) override {
        // The text starts with the error's id in brackets, and for a fault of syntax goes on with its place.
        const std::string_view text = error.what();
        const size_t start = text.find(text.find(".parse_error.") != std::string_view::npos ? ": " : "] ") + 2;
        Node().at(here()).fail("this is not valid JSON: {}.", text.substr(start, 200));
    }

private:
    struct Open {
        const char *start;
        Origin origin;
        std::string key; // Of the member that comes next.
        std::vector<Node> children;
    };

    [[nodiscard]] bool skipping() const { return skipped_depth_ > 0; }

    [[nodiscard]] Origin here() const {
        return {source_->name, source_->text.line(static_cast<size_t>(last_ - source_->text.text().data()))};
    }

    bool open(bool streamed) {
        if (open_.size() + skipped_depth_ >= max_nesting)
            Node().at(here()).fail("the file nests more than {} deep.", max_nesting);
        if (!skipping()) open_.push_back({last_, here(), {}, {}});
        if (skipping() || streamed) ++skipped_depth_;
        return true;
    }

    Open close() {
        Open ended = std::move(open_.back());
        open_.pop_back();
        return ended;
    }

    bool add_number(double value) { return skipping() || add(Node::of(value), here()); }

    bool add(Node &&value, Origin origin) {
        Node placed = std::move(value).at(std::move(origin));
        if (open_.empty())
            root_ = std::move(placed);
        else if (visit_ != nullptr && open_.size() == 1)
            (*visit_)(placed);
        else
            open_.back().children.push_back(std::move(placed).named(open_.back().key));
        return true;
    }

    std::shared_ptr<const JsonSource> source_;
    std::span<const std::string_view> streamed_keys_;
    const Node::Visit *visit_;
    const char *last_ = nullptr;
    std::vector<Open> open_;
    size_t skipped_depth_ = 0;
    Node root_;
};

} // namespace

Node parse_json_file(const std::string &name, std::string bytes, std::span<const std::string_view> streamed_keys) {
    const auto source = std::make_shared<const JsonSource>(
        JsonSource{SourceText(name, std::move(bytes)), std::make_shared<const std::string>(name)});
    return NodeBuilder(source, streamed_keys, nullptr).parse(source->text.text());
}

} // namespace ows::tools::maps
