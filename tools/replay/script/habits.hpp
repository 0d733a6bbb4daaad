#pragma once

#include "replay/key_map.hpp"

#include <array>
#include <map>
#include <optional>
#include <vector>

namespace ows::tools {

// Something that a game does with a chunk that it has been given.
struct Reaction {
    enum Kind : uint8_t { upload, cost, pool_cost };

    Kind kind = upload;
    bool is_at_once = false; // It follows the load, or the reaction before it, with no update between them.
    double delay_s = 0;      // Otherwise, how much later it comes.
    uint32_t detail = 0;     // The flags of a cost, or the pool.
    uint64_t bytes = 0;
    uint64_t order = 0; // Among those that are due together.
};

// What a chunk cost the game from one load to its evict.
struct Stay {
    double load_s = 0, evict_s = 0; // In callbacks.
    std::vector<Reaction> reactions;
};

// One answer of a source or a generator.
struct Making {
    std::optional<uint32_t> size; // Nothing for an absent chunk.
    double took_s = 0;
};

// What a recorded game did with each chunk, and what each cost it.
//
// A replay of the same game meets the same chunks equally often, and gets the recorded answers in their order. One with
// other options also meets chunks that the game did not, and each of those behaves as another of its layer did.
class Habits {
public:
    Stay &add_stay(const ows_key &key, uint32_t size);
    [[nodiscard]] Stay *last_stay(const ows_key &key);
    void add_making(const ows_key &key, const Making &making);
    void add_callback(const ows_key &key, uint32_t kind, double took_s) {
        chunks_[key].callbacks[kind].push_back(took_s);
    }
    void add_prepares(uint8_t layer, uint64_t count, double took_s);
    // Every chunk of the layer that has no stay of its own gets this one.
    void set_usual_stay(uint8_t layer, Stay stay) { layers_[layer].usual = std::move(stay); }

    // `count` is how often this has been asked for that key before.
    [[nodiscard]] const Stay &stay(const ows_key &key, uint32_t count) const;
    // For a layer without a source or a generator, the chunks that the game loaded, with no delay.
    [[nodiscard]] Making making(const ows_key &key, uint32_t count, bool is_kept) const;
    // The same, where the packs have the other chunks.
    [[nodiscard]] Making own_making(const ows_key &key, uint32_t count) const;
    [[nodiscard]] double callback_s(const ows_key &key, uint32_t kind, uint32_t count) const;
    [[nodiscard]] double prepare_s(uint8_t layer) const;
    [[nodiscard]] bool has_stays(const ows_key &key) const { return !find(key).stays.empty(); }
    [[nodiscard]] bool has_makings(const ows_key &key) const { return !find(key).makings.empty(); }
    [[nodiscard]] bool has_callbacks(const ows_key &key) const { return !find(key).callbacks.empty(); }
    [[nodiscard]] bool spends_on_callbacks() const;
    // Of any layer's loads and makings.
    [[nodiscard]] uint32_t largest_made_bytes() const { return largest_bytes_; }
    // 0 if the game loaded nothing of it.
    [[nodiscard]] uint32_t largest_bytes(uint8_t layer) const { return layers_[layer].largest_bytes; }

private:
    struct Chunk {
        std::vector<Stay> stays;
        std::vector<Making> makings;
        std::map<uint32_t, std::vector<double>> callbacks; // Of other kinds of event.
        uint32_t size = 0;
    };
    struct Layer {
        std::vector<ows_key> loaded, made;
        std::optional<Stay> usual;
        uint32_t largest_bytes = 0;
        uint64_t prepares = 0;
        double prepare_s = 0;
    };

    [[nodiscard]] const Chunk &find(const ows_key &key) const;

    KeyMap<Chunk> chunks_;
    std::vector<Layer> layers_{256};
    uint32_t largest_bytes_ = 1;
};

} // namespace ows::tools
