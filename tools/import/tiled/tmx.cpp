// Reads Tiled's XML into the shape of its JSON, so that one importer serves both.

#include "common/text.hpp"
#include "common/xml.hpp"
#include "import/tiled/document.hpp"

#include <map>

namespace ows::tools::tiled {
namespace {

bool is_number_attribute(std::string_view name) {
    static const std::vector<std::string_view> names =
        split("columns compressionlevel duration firstgid gid height hexsidelength id margin nextlayerid nextobjectid "
              "offsetx offsety opacity parallaxoriginx parallaxoriginy parallaxx parallaxy pixelsize probability "
              "rotation skewx skewy spacing tile tilecount tileheight tileid tilewidth width x y",
              ' ');
    return std::binary_search(names.begin(), names.end(), name);
}

bool is_flag_attribute(std::string_view name) {
    return is_one_of(name, {"bold", "hflip", "infinite", "italic", "kerning", "locked", "preferuntransformed",
                            "repeatx", "repeaty", "rotate", "strikeout", "underline", "vflip", "visible", "wrap"});
}

bool is_text_node(const pugi::xml_node &node) {
    return node.type() == pugi::node_pcdata || node.type() == pugi::node_cdata;
}

// The XML parser lets any bytes pass.
void check_utf8(const std::string &text, const maps::Origin &at) {
    constexpr std::string_view replacement = "\xEF\xBF\xBD";
    if (std::all_of(text.begin(), text.end(), [](char c) { return static_cast<unsigned char>(c) < 0x80; })) return;
    if (json_string(replace_all(text, replacement, "?")).find(replacement) != std::string::npos)
        Node().at(at).fail("{} is not UTF-8. Save the file as UTF-8.", excerpt(text));
}

// The streamed lists that it makes hold a copy of it, and so keep the file.
class TmxReader {
public:
    TmxReader(const std::string &name, std::string bytes)
        : file_(std::make_shared<const XmlFile>(name, std::move(bytes))),
          name_(std::make_shared<const std::string>(name)) {}

    [[nodiscard]] Node read_root() const {
        std::optional<Node> root;
        for (const pugi::xml_node &element : file_->document()) {
            if (element.type() != pugi::node_element) continue;
            if (root) refuse("{}: there is a second root element.", file_->place(element));
            root = read(element, 0);
            root->set("type", element.name());
        }
        if (!root) refuse("{} has no XML element.", *name_);
        return std::move(*root);
    }

private:
    [[nodiscard]] maps::Origin origin(const pugi::xml_node &node) const { return {name_, file_->line(node)}; }

    [[nodiscard]] std::string element_text(const pugi::xml_node &element) const {
        std::string text;
        for (const pugi::xml_node &child : element)
            if (is_text_node(child)) text += child.value();
        check_utf8(text, origin(element));
        return text;
    }

    [[nodiscard]] Node attributes(const pugi::xml_node &element) const {
        const maps::Origin at = origin(element);
        std::vector<Node> members;
        for (const pugi::xml_attribute &attribute : element.attributes()) {
            Node value = Node::of(attribute.value()).named(attribute.name()).at(at);
            check_utf8(value.text(), at);
            if (is_number_attribute(value.key()))
                value = Node::of(value.number());
            else if (is_flag_attribute(value.key()))
                value = Node::of_flag(value.flag());
            members.push_back(std::move(value).named(attribute.name()).at(at));
        }
        const size_t count = members.size();
        Node node = Node::of_object(std::move(members)).at(at);
        if (node.members().size() != count) node.fail("<{}> has an attribute twice.", element.name());
        return node;
    }

    void limit(const pugi::xml_node &element, size_t depth) const {
        if (depth >= maps::max_nesting / 2)
            refuse("{}: the file nests more than {} deep.", file_->place(element), maps::max_nesting / 2);
    }

    // Or an item of a list.
    [[nodiscard]] Node read_property(const pugi::xml_node &element, size_t depth) const {
        limit(element, depth);
        Node property = attributes(element);
        const std::string type = property.text_or("type");
        Node value = Node::of(property.text_or("value", element_text(element))).named("value").at(property.origin());
        std::vector<Node> parts;
        if (type == "class") {
            for (const pugi::xml_node &child : element.child("properties").children("property")) {
                const Node member = read_property(child, depth + 2);
                parts.push_back(Node(member["value"]).named(member.need("name").text()));
            }
            value = Node::of_object(std::move(parts));
        } else if (type == "list") {
            for (const pugi::xml_node &item : element.children("item")) parts.push_back(read_property(item, depth + 1));
            value = Node::of_list(std::move(parts));
        } else if (type == "bool") {
            value = Node::of_flag(!value.text().empty() && value.flag());
        } else if (is_one_of(type, {"int", "float", "object"})) {
            value = Node::of(value.text().empty() ? 0 : value.number());
        }
        property.set("value", std::move(value));
        return property;
    }

    // Visits the numbers of a text, which has commas or blanks between them.
    static void visit_numbers(std::string_view text, maps::Origin at, const Node::Visit &visit) {
        bool after_comma = false;
        for (size_t next = 0; next < text.size();) {
            const size_t end = std::min(text.find_first_of(", \t\r\n", next), text.size());
            const std::string_view word = text.substr(next, end - next);
            const bool comma = end < text.size() && text[end] == ',';
            if (!word.empty() || (comma && after_comma)) {
                const auto whole = to_integer(word);
                visit((whole ? Node::of(static_cast<double>(*whole)) : Node::of(std::string(word))).at(at));
            }
            after_comma = comma || (after_comma && word.empty());
            if (end < text.size() && text[end] == '\n') ++at.line;
            next = end + 1;
        }
    }

    [[nodiscard]] Node read_points(const pugi::xml_node &element) const {
        std::vector<double> numbers;
        const Node source = attributes(element);
        visit_numbers(source.text_or("points"), source.origin(), [&](const Node &n) { numbers.push_back(n.number()); });
        if (numbers.size() % 2 != 0) source.fail("the points of <{}> must be x,y pairs.", element.name());
        Node points = Node::of_list();
        for (size_t i = 0; i < numbers.size(); i += 2)
            points.append(Node::of_object({Node::of(numbers[i]).named("x"), Node::of(numbers[i + 1]).named("y")}));
        return points;
    }

    // Of a layer's <data>, or of a <chunk> in it.
    [[nodiscard]] Node read_gids(const pugi::xml_node &element, bool base64) const {
        if (base64) return Node::of(element_text(element)).at(origin(element));
        const auto stream = [reader = *this, element](const Node::Visit &visit) {
            for (const pugi::xml_node &child : element) {
                if (is_text_node(child))
                    visit_numbers(child.value(), reader.origin(child), visit);
                else if (std::string_view(child.name()) == "tile")
                    visit(Node::of(child.attribute("gid").as_string("0")).named("gid").at(reader.origin(child)));
            }
        };
        return Node::of_stream(stream).at(origin(element));
    }

    void add_data(const pugi::xml_node &data, Node &layer) const {
        if (layer.has("data") || layer.has("chunks")) refuse("{}: the layer has <data> twice.", file_->place(data));
        layer.overlay(attributes(data).only({"encoding", "compression"}));
        const bool base64 = layer.text_or("encoding") == "base64";
        if (data.child("chunk").empty()) return layer.set("data", read_gids(data, base64));
        layer.set("chunks", Node::of_stream([reader = *this, data, base64](const Node::Visit &visit) {
                      for (const pugi::xml_node &element : data.children("chunk")) {
                          Node chunk = reader.attributes(element);
                          chunk.set("data", reader.read_gids(element, base64));
                          visit(chunk);
                      }
                  }));
    }

    void add_image(const pugi::xml_node &element, Node &owner) const {
        const Node image = attributes(element);
        owner.set("image", image["source"]);
        if (const pugi::xml_node data = element.child("data"); !data.empty())
            owner.set("image", Node::of("data:;base64," + element_text(data)).at(origin(data)));
        owner.set("imagewidth", image["width"]);
        owner.set("imageheight", image["height"]);
        if (const std::string colour = image.text_or("trans"); !colour.empty())
            owner.set("transparentcolor", colour.starts_with('#') ? colour : "#" + colour);
    }

    [[nodiscard]] Node read_list(const pugi::xml_node &element, size_t depth) const {
        Node list = Node::of_list();
        for (const pugi::xml_node &child : element)
            if (child.type() == pugi::node_element)
                list.append(std::string_view(child.name()) == "property" ? read_property(child, depth + 1)
                                                                         : read(child, depth + 1));
        return list;
    }

    // Returns false for a child that may be repeated, and so belongs in a list.
    bool add_single(const pugi::xml_node &child, size_t depth, Node &owner) const {
        const std::string_view name = child.name();
        const std::string_view parent = child.parent().name();
        if (name == "data") {
            add_data(child, owner);
        } else if (name == "image") {
            add_image(child, owner);
        } else if (is_one_of(name, {"ellipse", "point", "capsule"})) {
            owner.set(name, Node::of_flag(true));
        } else if (is_one_of(name, {"polygon", "polyline"})) {
            owner.set(name, read_points(child));
        } else if (is_one_of(name, {"properties", "animation", "wangsets", "terraintypes"})) {
            owner.set(name == "terraintypes" ? "terrains" : name, read_list(child, depth));
        } else if (is_one_of(name, {"text", "tileoffset", "grid", "transformations", "editorsettings"}) ||
                   is_one_of(parent, {"template", "tile"})) {
            owner.set(name, read(child, depth));
        } else {
            return name == "object" && parent == "objectgroup";
        }
        return true;
    }

    [[nodiscard]] Node read(const pugi::xml_node &element, size_t depth) const {
        limit(element, depth);
        const std::string_view own_name = element.name();
        Node node = attributes(element);
        if (own_name == "text") node.set("text", element_text(element));
        if (own_name == "objectgroup")
            node.set("objects", Node::of_stream([reader = *this, element, depth](const Node::Visit &visit) {
                         for (const pugi::xml_node &object : element.children("object"))
                             visit(reader.read(object, depth + 1));
                     }));
        if (own_name == "wangtile" && node.text_or("wangid").find(',') != std::string::npos) {
            Node ids = Node::of_list();
            visit_numbers(node.text_or("wangid"), node.origin(), [&](const Node &id) { ids.append(id); });
            node.set("wangid", std::move(ids));
        }
        std::map<std::string, Node> lists;
        for (const pugi::xml_node &child : element) {
            if (child.type() != pugi::node_element || add_single(child, depth + 1, node)) continue;
            const std::string name = child.name();
            const bool is_layer = is_one_of(name, {"layer", "objectgroup", "imagelayer", "group"});
            Node item = read(child, depth + 1);
            if (is_layer) item.set("type", name == "layer" ? "tilelayer" : name);
            const std::string key = is_layer ? "layers" : (name == "wangcolor" ? "colors" : name + "s");
            lists.try_emplace(key, Node::of_list()).first->second.append(std::move(item));
        }
        for (auto &[key, list] : lists) node.set(key, std::move(list));
        return node;
    }

    std::shared_ptr<const XmlFile> file_;
    std::shared_ptr<const std::string> name_;
};

} // namespace

Node parse_tmx(const std::string &name, std::string bytes) { return TmxReader(name, std::move(bytes)).read_root(); }

} // namespace ows::tools::tiled
