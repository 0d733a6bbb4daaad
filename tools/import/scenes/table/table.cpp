// Imports a table of objects, in two passes: the first learns what only the whole file tells, and the second places.

#include "common/table/decimal_survey.hpp"
#include "common/text.hpp"
#include "import/scenes/object_writer.hpp"
#include "import/scenes/scene.hpp"
#include "import/scenes/table/extras.hpp"
#include "import/scenes/table/placing.hpp"

#include <unordered_map>

namespace ows::tools::scenes {
namespace {

constexpr std::string_view replacement_character = "\xEF\xBF\xBD";

bool is_utf8(const std::string &text) {
    if (std::ranges::all_of(text, [](char c) { return static_cast<unsigned char>(c) < 0x80; })) return true;
    return json_string(replace_all(text, replacement_character, "?")).find(replacement_character) == std::string::npos;
}

class TableImporter {
public:
    TableImporter(const ImportRequest &request, PackWriter &writer, Feedback &feedback)
        : request_(request), writer_(writer), feedback_(feedback), assets_(request, writer), rows_(request, feedback),
          columns_(rows_.columns()), extras_(rows_), default_mesh_(request.options.text("--mesh")),
          mark_(decimal_option(request.options)) {}

    void run();

private:
    void survey();
    void set_look(const ObjectRow &row, Object &object);
    void set_id(const ObjectRow &row, Object &object) const;
    const Model *model_of(const std::string &written, size_t place);
    void doubt_up_axis(const Box &extent, const Vec3 &cell_size) const;

    const ImportRequest &request_;
    PackWriter &writer_;
    Feedback &feedback_;
    AssetStore assets_;
    ObjectRows rows_;
    const ObjectColumns &columns_;
    RowExtras extras_;
    std::string default_mesh_;
    DecimalMark mark_;
    bool is_flat_ = true;                  // No row has a third coordinate.
    std::vector<uint64_t> repeated_names_; // Their ids, sorted.
    std::unordered_map<std::string, const Model *> models_as_written_;
    std::unordered_map<std::string, const Model *> models_by_name_;
};

void TableImporter::survey() {
    DecimalSurvey decimals;
    std::deque<uint64_t> names;
    uint64_t count = 0;
    rows_.for_each([&](const ObjectRow &row) {
        feedback_.progress("Reading the table", count++, 0);
        if (rows_.delimiter() != 0 && !std::ranges::all_of(row.fields, is_utf8))
            rows_.fail(row.place, "this is not UTF-8. Save the file as UTF-8.");
        for (Use use = Use::x; use <= Use::distance && !decimals.is_settled(); use = use + 1)
            if (const auto field = row.field(columns_[use]);
                !field.empty() && use != Use::position && read_vector(field).size() < 3)
                decimals.note(row.place, static_cast<size_t>(use), field);
        is_flat_ = is_flat_ && !columns_[Use::z] && read_vector(row.field(columns_[Use::position])).size() < 3;
        if (const auto name = row.field(columns_[Use::name]); !name.empty() && row.field(columns_[Use::id]).empty())
            names.push_back(derived_id(0, name));
        extras_.note(row);
    });
    if (count == 0) refuse("{} has no objects. {}", rows_.file(), columns_.advice(rows_.names()));
    if (mark_ == DecimalMark::unknown)
        mark_ = decimals.mark(rows_.delimiter(),
                              [&](size_t place) { return rows_.file() + ", " + rows_.place_text(place); });
    std::ranges::sort(names);
    for (size_t i = 1; i < names.size(); ++i)
        if (names[i] == names[i - 1] && (repeated_names_.empty() || repeated_names_.back() != names[i]))
            repeated_names_.push_back(names[i]);
}

// Null for a file that is missing.
const Model *TableImporter::model_of(const std::string &written, size_t place) {
    if (const auto known = models_as_written_.find(written); known != models_as_written_.end()) return known->second;
    const std::string file = file_beside(request_.input, written);
    const auto [entry, is_new] = models_by_name_.try_emplace(assets_.name_of(file));
    if (std::error_code ignored; is_new && std::filesystem::exists(to_path(file), ignored))
        entry->second = &read_model(file, assets_, feedback_);
    else if (is_new)
        feedback_.warn(fmt::format("{}, {}: the mesh {} is missing, so its objects have no asset and no bounds.",
                                   rows_.file(), rows_.place_text(place), json_string(file)));
    return models_as_written_[written] = entry->second;
}

void TableImporter::set_look(const ObjectRow &row, Object &object) {
    std::string mesh(row.field(columns_[Use::mesh]));
    const std::string_view type = row.field(columns_[Use::type]);
    if (mesh.empty()) mesh = default_mesh_.empty() || is_gltf_name(type) ? type : default_mesh_;
    if (mesh.empty() && !columns_.has(Use::mesh, Use::type)) mesh = object.name;
    if (mesh.empty())
        rows_.fail_with_advice(row.place, "it has no mesh and no type. --mesh gives one to all such objects.");
    object.type = type.empty() ? mesh : type;
    if (is_gltf_name(mesh) && mesh.find('\0') == std::string::npos)
        object.model = model_of(mesh, row.place);
    else if (mesh != object.type)
        object.mesh = std::move(mesh);
}

// Never the row's number, which would change whenever a row above it came or went.
void TableImporter::set_id(const ObjectRow &row, Object &object) const {
    if (const auto given = row.field(columns_[Use::id]); !given.empty()) return set_given_id(object, given);
    object.id = derived_id(0, object.name);
    if (!object.name.empty() && !std::ranges::binary_search(repeated_names_, object.id)) return;
    const auto [x, y, z] = object.transform.origin;
    object.id = derived_id(derived_id(object.id, object.type),
                           fmt::format("{:.17g} {:.17g} {:.17g}", x + 0.0, y + 0.0, z + 0.0));
    object.id_may_repeat = true;
}

void TableImporter::doubt_up_axis(const Box &extent, const Vec3 &cell_size) const {
    const double along_y = extent.max[1] - extent.min[1];
    const double along_z = extent.max[2] - extent.min[2];
    if (request_.cell_size.size() == 3 || cell_size[2] == 0 || along_y <= 4 * std::max(along_z, cell_size[2])) return;
    feedback_.warn(fmt::format("{}: the objects spread {:.0f} along Y, which was taken for up, and {:.0f} along Z. If "
                               "Z is up, give --cell-size {},{},0.",
                               rows_.file(), along_y, along_z, cell_size[0], cell_size[2]));
}

void TableImporter::run() {
    if (!std::ranges::all_of(rows_.names(), is_utf8))
        refuse("{}: the header is not UTF-8. Save the file as UTF-8.", rows_.file());
    survey();
    const Vec3 cell_size = object_cell_size(request_, is_flat_ ? 1 : 2);
    RowPlacer placer(rows_, request_.options, mark_, cell_size);
    ObjectWriter objects(request_, cell_size, [&](size_t place) { return rows_.place_text(place); }, feedback_);
    rows_.for_each([&](const ObjectRow &row) {
        Object object;
        object.place = row.place;
        object.name = row.field(columns_[Use::name]);
        object.extras = extras_.json(row, mark_);
        placer.place(row, object);
        set_look(row, object);
        set_id(row, object);
        objects.add(object);
    });
    placer.tell_assumptions(feedback_);
    doubt_up_axis(objects.extent(), cell_size);
    objects.write(writer_);
}

} // namespace

void import_table(const ImportRequest &request, PackWriter &writer, Feedback &feedback) {
    TableImporter(request, writer, feedback).run();
}

} // namespace ows::tools::scenes
