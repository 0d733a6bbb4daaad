#pragma once

#include "exec/executor.hpp"
#include "interest/bricks.hpp"
#include "save/journal.hpp"

namespace ows::content {

// Has the directories of the save's bricks read, on workers.
class SaveLocator {
public:
    SaveLocator(save::Journal &journal, save::Backend &backend, exec::Executor &executor) noexcept
        : journal_(journal), backend_(backend), executor_(executor) {}

    // What the save holds in a brick; empty if that must be read first. Throws, once, if it could not be.
    [[nodiscard]] std::optional<std::span<const save::SavedBricks::Cell>> find(const interest::Brick &brick,
                                                                               Urgency urgency);
    // Once every brick that waits has been tried. One that comes later must not hear of an old failure.
    void forget_failures() noexcept { journal_.saved_bricks().forget_failures(); }
    // Makes jobs for the bricks that `find` has missed.
    void make_jobs();
    // True if answers have come since the last `take_news`.
    [[nodiscard]] bool has_news() const noexcept { return has_news_; }
    bool take_news() noexcept { return std::exchange(has_news_, false); }

private:
    class DirectoryJob;
    struct Asked {
        Key key;
        std::uint64_t read;
        Urgency urgency;
        save::SavedBrick saved; // With the save's key.
        std::optional<Error> failure{};
    };

    save::Journal &journal_;
    save::Backend &backend_;
    exec::Executor &executor_;
    std::vector<Asked> asked_;
    bool has_news_ = false;
};

} // namespace ows::content
