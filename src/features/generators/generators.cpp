#include "features/generators/generators.hpp"

#include "features/generators/generator_scope.hpp"
#include "format/entity_levels.hpp"

namespace ows::scopes {

using content::LooseChunk;

int Generators::chain_from(std::uint32_t layer, std::uint32_t added, const Recipe &recipe,
                           std::array<int, 256> &known) const {
    constexpr int being_followed = -1;
    const Recipe &own = layer == added ? recipe : recipes_[layer];
    if (own.generate == nullptr || known[layer] > 0) return known[layer];
    if (known[layer] == being_followed) {
        throw Error(OWS_ERROR_ARGUMENT, "The inputs of layer \"" + schema_.layers[added].name +
                                            "\" lead back to it. A generator can read only earlier layers.");
    }
    known[layer] = being_followed;
    int longest = 0;
    for (const ows_generator_input &input : own.inputs)
        longest = std::max(longest, chain_from(input.layer, added, recipe, known));
    return known[layer] = longest + 1;
}

void Generators::check(std::uint32_t layer, const Recipe &recipe) const {
    const std::deque<pack::LayerInfo> &layers = schema_.layers;
    require(!origins_.layer(layer).fills_gaps(), "That layer has a generator, a source or a server already.");
    const auto refuse_by_bounds = [](const pack::LayerInfo &info) {
        require(!entities::is_by_bounds(info.format, info.parameters),
                "A generator can neither make nor read a layer that streams by bounds.");
    };
    refuse_by_bounds(layers[layer]);
    for (const ows_generator_input &input : recipe.inputs) {
        require(input.layer < layers.size(), "An input's layer is not one of this world's.");
        refuse_by_bounds(layers[input.layer]);
        require(input.reach <= OWS_MAX_GENERATOR_REACH, "An input's reach is at most 16 cells.");
        require(origins_.layer(input.layer).source == nullptr, "A layer with a source cannot be an input.");
        require(origins_.layer(input.layer).feed == nullptr, "A layer that a server sends cannot be an input.");
        for (std::size_t axis = 0; axis < 3; ++axis) {
            require(
                layers[layer].cell_size[axis] > 0 || layers[input.layer].cell_size[axis] == 0,
                "An input cannot be sliced on an axis where the generator's layer is not: its reach would be endless.");
        }
    }
    std::array<int, 256> known{};
    for (std::uint32_t from = 0; from < layers.size(); ++from) {
        require(chain_from(from, layer, recipe, known) <= OWS_MAX_GENERATOR_CHAIN,
                "At most 16 generators may read each other in a row.");
    }
}

void Generators::add(std::uint32_t layer, Recipe recipe, bool keeps, residency::Layer &rules) {
    for (const ows_generator_input &input : recipe.inputs) origins_.layer(input.layer).is_input = true;
    content::LayerOrigin &origin = origins_.layer(layer);
    origin.is_generated = true;
    origin.keeps = keeps;
    origins_.set_generator(*this);
    origins_.set_endless();
    // In a cell of rows it is laid out as one, and what is saved is a copy.
    const std::uint64_t of_rows = content::StoredCell::row_bytes(recipe.max_chunk_bytes) +
                                  content::StoredCell::overrides_bytes(recipe.max_chunk_bytes) +
                                  (keeps ? recipe.max_chunk_bytes : 0);
    rules.source_bytes = origin.has_rows ? static_cast<std::uint32_t>(of_rows) : recipe.max_chunk_bytes;
    recipes_[layer] = std::move(recipe);
}

std::shared_ptr<const LooseChunk> Generators::make(const Key &key, const Commission &commission) {
    const auto run = [&] { return generate(key, commission); };
    return origins_.layer(key.layer).is_input ? cache_.get(key, run) : std::make_shared<const LooseChunk>(run());
}

std::shared_ptr<const LooseChunk> Generators::read_input(const Key &key, const Commission &commission) {
    return cache_.get(key, [&] {
        if (std::optional<LooseChunk> packed = read_packs(key)) return std::move(*packed);
        return recipes_[key.layer].generate != nullptr ? generate(key, commission) : LooseChunk{};
    });
}

std::optional<LooseChunk> Generators::read_packs(const Key &key) {
    if (!packs_.may_have(key)) return std::nullopt;
    const std::scoped_lock lock(packs_mutex_);
    pack::Scanner &scanner = packs_.scanner();
    const auto content = scanner.read(key);
    if (!content) return scanner.locate(key).deleted ? std::optional(LooseChunk{}) : std::nullopt;
    LooseChunk chunk = copy_chunk(content->bytes, content->assets);
    if (const char *damage = origins_.has_rows(key) ? entities::check_cell(view_of(chunk).bytes) : nullptr)
        throw Error(OWS_ERROR_CORRUPT, "The entities of cell " + cell_text(key) + " are corrupt: " + damage + ".");
    return chunk;
}

LooseChunk Generators::generate(const Key &key, const Commission &commission) {
    const Recipe &recipe = recipes_[key.layer];
    GeneratorScope scope(*this, key, commission);
    ++runs_;
    const ows_status status = recipe.generate(recipe.user, &scope, &key, seed_);
    // Its scope has been refusing calls, so what it made may be only a part.
    if (scope.is_cancelled()) throw Error(OWS_ERROR_CANCELLED, "The chunk is no longer wanted.");
    LooseChunk made = scope.finish();
    if (status == OWS_OK && made.bytes.size() <= recipe.max_chunk_bytes) return made;

    const std::string who =
        "The generator of layer \"" + schema_.layers[key.layer].name + "\" failed on cell " + cell_text(key) + ". ";
    if (status != OWS_OK)
        throw Error(status == OWS_ERROR_CORRUPT ? status : OWS_ERROR_UNAVAILABLE, who + scope.explain(status));
    throw Error(OWS_ERROR_CORRUPT, who + "It made " + std::to_string(made.bytes.size()) +
                                       " bytes, and its max_chunk_bytes is " + std::to_string(recipe.max_chunk_bytes) +
                                       ".");
}

} // namespace ows::scopes
