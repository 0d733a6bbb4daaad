#pragma once

#include "features/generators/pristine_cache.hpp"
#include "runtime/save_edits.hpp"

#include <owstream/generators.h>

namespace ows::scopes {

// One layer's generator, checked.
struct Recipe {
    ows_generate_fn generate = nullptr;
    void *user = nullptr;
    std::uint32_t max_chunk_bytes = 0;
    std::vector<ows_generator_input> inputs{};
};

// What a run of a generator is for. The runs for its inputs share it.
struct Commission {
    const runtime::Item &item;
    const std::string &space;
};

// A world's generators, and the chunks that they read: each as the packs have it or as it is generated.
class Generators final : public runtime::Generator {
public:
    Generators(runtime::Parts &parts, const pack::PackStack &stack);

    // Before any job. `check` throws if the recipe cannot be added.
    void check(std::uint32_t layer, const Recipe &recipe) const;
    void add(std::uint32_t layer, Recipe recipe);

    // ---- For any thread.
    [[nodiscard]] std::shared_ptr<const runtime::LooseChunk> make(const runtime::Item &item,
                                                                  const std::string &space) override;
    void forget() override { cache_.clear(); }
    [[nodiscard]] std::uint64_t runs() const noexcept override { return runs_; }
    [[nodiscard]] std::uint64_t cached_bytes() const noexcept override { return cache_.bytes(); }

    [[nodiscard]] std::shared_ptr<const runtime::LooseChunk> read_input(const Key &key, const Commission &commission);
    [[nodiscard]] const Recipe &recipe_of(std::uint32_t layer) const noexcept { return recipes_[layer]; }
    [[nodiscard]] runtime::Parts &parts() const noexcept { return parts_; }

private:
    [[nodiscard]] runtime::LooseChunk generate(const Key &key, const Commission &commission);
    // Empty if the packs leave the cell to a generator.
    [[nodiscard]] std::optional<runtime::LooseChunk> read_packs(const Key &key);
    // The most generators in a row from `layer` down, if `added` had `recipe`. Throws if they lead back to `added`.
    [[nodiscard]] int chain_from(std::uint32_t layer, std::uint32_t added, const Recipe &recipe,
                                 std::array<int, 256> &known) const;

    runtime::Parts &parts_;

    std::array<Recipe, 256> recipes_;
    PristineCache cache_;
    std::atomic<std::uint64_t> runs_ = 0;
    const pack::PackStack stack_;
    std::mutex packs_mutex_;
    pack::PackReader packs_;
};

} // namespace ows::scopes
