#pragma once

#include "format/entity_cell.hpp"
#include "pack/schema.hpp"

#include <algorithm>
#include <string>
#include <unordered_map>

namespace ows::entities {

// A type and its assets, shared by all the entities that have them. Only a mount changes more than its count.
struct Look {
    std::string type;
    std::vector<std::uint32_t> numbers; // Of the assets that the world has.
    std::vector<const char *> names;    // Of those.
    // All that it was given: a patch that removes an asset must not strip the name from saved entities.
    std::vector<std::string> given;
    std::uint32_t users = 0;

    [[nodiscard]] bool misses_assets() const noexcept { return numbers.size() < given.size(); }
};

class Looks {
public:
    explicit Looks(const pack::Schema &schema) noexcept : schema_(schema) {}

    // For a tool or a client, which may have no assets but their names. It holds for looks that are made later.
    void name_all_assets() noexcept { names_all_ = true; }

    // Counts the caller as a user.
    Look *use(const View &entity) {
        key_.assign(entity.type);
        for (const std::string_view name : entity.assets) key_.append(1, '\0').append(name);
        const auto [found, is_new] = looks_.try_emplace(key_);
        Look &look = found->second;
        if (is_new) {
            look.type = entity.type;
            look.given.assign(entity.assets.begin(), entity.assets.end());
            find_assets(look);
        }
        ++look.users;
        return &look;
    }

    // An edit that gives back the list which the host was shown keeps the names that were left out of that. The result
    // may point into `names`.
    [[nodiscard]] static View with_missing_assets(View edited, const Look &look, std::vector<std::string_view> &names) {
        if (!look.misses_assets() || !std::ranges::equal(edited.assets, look.names)) return edited;
        names.assign(look.given.begin(), look.given.end());
        edited.assets = names;
        return edited;
    }

    // The world has other assets now. True if that changes any look.
    bool renumber() {
        bool any = false;
        for (auto &[key, look] : looks_) {
            const std::vector<std::uint32_t> former = std::exchange(look.numbers, {});
            look.names.clear();
            find_assets(look);
            any = any || former != look.numbers;
        }
        return any;
    }

    // Forgets the unused ones, once there are enough to matter.
    void sweep() {
        if (looks_.size() < sweep_at_) return;
        std::erase_if(looks_, [](const auto &entry) { return entry.second.users == 0; });
        sweep_at_ = 1024 + (2 * looks_.size());
    }

    [[nodiscard]] std::size_t bytes() const noexcept { return looks_.size() * 2 * sizeof(Look); }

private:
    void find_assets(Look &look) const {
        for (const std::string &name : look.given) {
            const std::optional<std::uint32_t> number = schema_.find_asset(name);
            if (number) look.numbers.push_back(*number);
            if (number || names_all_)
                look.names.push_back(number ? schema_.assets[*number].name.c_str() : name.c_str());
        }
    }

    const pack::Schema &schema_;
    std::unordered_map<std::string, Look> looks_;
    std::string key_;
    std::size_t sweep_at_ = 1024;
    bool names_all_ = false;
};

} // namespace ows::entities
