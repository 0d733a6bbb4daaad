#include "save/renumbering.hpp"

#include "base/messages.hpp"

#include <algorithm>
#include <map>

namespace ows::save {

Renumbering::Renumbering(const SavedNames &from, const std::string &path, SavedNames &into) {
    for (const SavedNames::Layer &layer : from.layers) {
        auto own = std::ranges::find(into.layers, layer.name, &SavedNames::Layer::name);
        if (own == into.layers.end()) own = into.layers.insert(own, layer);
        if (own->cell_size != layer.cell_size || own->format != layer.format || own->parameters != layer.parameters) {
            throw Error(OWS_ERROR_MISMATCH, in_quotes(path) + " has the layer " + in_quotes(layer.name) +
                                                " with another cell size, kind or grid than the save.");
        }
        layers_.push_back(static_cast<std::uint8_t>(own - into.layers.begin()));
    }
    std::map<std::string, std::size_t> numbers;
    for (std::size_t number = 0; number < into.spaces.size(); ++number) numbers.emplace(into.spaces[number], number);
    for (const std::string &space : from.spaces) {
        const auto [own, is_new] = numbers.emplace(space, into.spaces.size());
        if (is_new) into.spaces.push_back(space);
        spaces_.push_back(static_cast<std::uint16_t>(own->second));
    }
    require(into.layers.size() <= OWS_MAX_LAYERS && into.spaces.size() <= OWS_MAX_SPACES,
            "A save can know at most 255 layers and 65535 spaces over its whole history.");
}

bool Renumbering::changes_nothing() const noexcept {
    const auto counts_up = [](const auto &numbers) {
        return numbers.empty() || (std::ranges::is_sorted(numbers) && numbers.back() + 1U == numbers.size());
    };
    return counts_up(layers_) && counts_up(spaces_);
}

} // namespace ows::save
