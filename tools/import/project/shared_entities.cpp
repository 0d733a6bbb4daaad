#include "import/project/shared_entities.hpp"

#include "common/text.hpp"

namespace ows::tools::project {

void SharedEntities::add(const Input &input, const ows_entity &entity) {
    sorter_.add(entity);
    ids_.emplace_back(entity.id, &input);
}

void SharedEntities::refuse_shared_ids() {
    std::ranges::sort(ids_);
    const auto twice =
        std::ranges::adjacent_find(ids_, [](const auto &a, const auto &b) { return a.first == b.first; });
    if (twice != ids_.end())
        refuse(R"({}: one of its entities has the id {}, and so has one of the input {}. Give either input another )"
               R"("id-base".)",
               twice[1].second->place, twice->first, excerpt(twice->second->name));
    ids_.clear();
}

void SharedEntities::write(const std::string &project, const SharedLayers &layers, PackWriter &writer,
                           Feedback &feedback) {
    refuse_shared_ids();
    std::map<uint8_t, std::string> places;
    sorter_.drain(feedback, [&](EntitySorter::Cell &cell) {
        std::string &place = places[cell.key.layer];
        if (place.empty()) place = project + ", " + layers.describe(cell.key.layer);
        // The cell's bytes then do not depend on the order of the inputs.
        std::ranges::sort(cell.entities, {}, &ows_entity::id);
        at_place(place, [&] { writer.add_entities(cell.key, cell.entities); });
    });
}

} // namespace ows::tools::project
