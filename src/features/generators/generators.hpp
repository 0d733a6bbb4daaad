#pragma once

#include "features/generators/pristine_cache.hpp"
#include "world/chunks.hpp"
#include "world/feature.hpp"

#include <owstream/generators.h>

namespace ows::scopes {

// One layer's generator, checked.
struct Recipe {
    ows_generate_fn generate = nullptr;
    void *user = nullptr;
    std::uint32_t max_chunk_bytes = 0;
    std::vector<ows_generator_input> inputs{};
    bool has_entity_keys = false;
};

using content::Commission;

// A world's generators, and the chunks that they read: each as the packs have it or as it is generated.
class Generators final : public world::Feature, public content::Generator {
public:
    Generators(ows_world &handle, const pack::Schema &schema, content::Origins &origins, std::uint64_t seed,
               std::uint64_t cache_bytes, const pack::CurrentStack &stack, io::FileSystem &files)
        : handle_(handle), schema_(schema), origins_(origins), seed_(seed), cache_(cache_bytes), packs_(stack, files) {}

    // Before any job. `check` throws if the recipe cannot be added.
    void check(std::uint32_t layer, const Recipe &recipe) const;
    // With `keeps`, what is generated is saved. It fills in the engine's rules for the layer.
    void add(std::uint32_t layer, Recipe recipe, bool keeps, residency::Layer &rules);

    void on_invalidate() override { cache_.clear(); }
    void on_mount(std::span<const pack::AssetChange> /*assets*/) override { cache_.clear(); }
    [[nodiscard]] world::MemoryUse memory() const noexcept override { return {sizeof(*this) + cache_.bytes()}; }
    void add_statistics(ows_stats &stats) const noexcept override {
        stats.generated_chunks = runs_;
        stats.generator_cache_bytes = cache_.bytes();
    }

    // ---- For any thread.
    [[nodiscard]] std::shared_ptr<const content::LooseChunk> make(const Key &key,
                                                                  const Commission &commission) override;
    [[nodiscard]] std::shared_ptr<const content::LooseChunk> read_input(const Key &key, const Commission &commission);
    [[nodiscard]] const Recipe &recipe_of(std::uint32_t layer) const noexcept { return recipes_[layer]; }
    [[nodiscard]] ows_world &handle() const noexcept { return handle_; }
    [[nodiscard]] const pack::Schema &schema() const noexcept { return schema_; }
    [[nodiscard]] std::uint64_t seed() const noexcept { return seed_; }

private:
    [[nodiscard]] content::LooseChunk generate(const Key &key, const Commission &commission);
    // Empty if the packs leave the cell to a generator.
    [[nodiscard]] std::optional<content::LooseChunk> read_packs(const Key &key);
    // The most generators in a row from `layer` down, if `added` had `recipe`. Throws if they lead back to `added`.
    [[nodiscard]] int chain_from(std::uint32_t layer, std::uint32_t added, const Recipe &recipe,
                                 std::array<int, 256> &known) const;

    ows_world &handle_;
    const pack::Schema &schema_;
    content::Origins &origins_;
    const std::uint64_t seed_;

    std::array<Recipe, 256> recipes_;
    PristineCache cache_;
    std::atomic<std::uint64_t> runs_ = 0;

    std::mutex packs_mutex_;
    pack::PackReader packs_;
};

} // namespace ows::scopes
