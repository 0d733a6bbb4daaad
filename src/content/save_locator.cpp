#include "content/save_locator.hpp"

namespace ows::content {

class SaveLocator::DirectoryJob final : public exec::Job {
public:
    DirectoryJob(SaveLocator &locator, std::vector<Asked> &&bricks) noexcept
        : locator_(locator), bricks_(std::move(bricks)) {}

    bool run(exec::Executor &executor, bool) override {
        const platform::Zone zone = executor.zone("owstream read save");
        const std::unique_ptr<save::Reader> reader = locator_.backend_.store().read();
        for (Asked &brick : bricks_) {
            try {
                brick.saved = reader->brick(brick.saved.key, brick.saved.shape);
            } catch (const Error &error) {
                brick.failure = error;
            }
        }
        return true;
    }

    void finish() override {
        save::SavedBricks &known = locator_.journal_.saved_bricks();
        for (Asked &brick : bricks_) {
            if (status != OWS_OK)
                brick.failure = Error(OWS_ERROR_UNAVAILABLE,
                                      failure.empty() ? "There was no memory for the save's index." : failure);
            brick.failure ? known.fail(brick.key, brick.read, *brick.failure)
                          : known.answer(brick.key, brick.read, brick.saved);
        }
        locator_.has_news_ = true;
    }

private:
    SaveLocator &locator_;
    std::vector<Asked> bricks_;
};

std::optional<std::span<const save::SavedBricks::Cell>> SaveLocator::find(const interest::Brick &brick,
                                                                          Urgency urgency) {
    if (!journal_.may_hold(brick.key.layer)) return std::span<const save::SavedBricks::Cell>();
    save::SavedBricks &known = journal_.saved_bricks();
    const save::SavedBricks::Entry *entry = known.find(brick.key);
    if (entry == nullptr)
        asked_.push_back(
            {brick.key, known.ask(brick.key), urgency, {journal_.numbering().to_save(brick.key), brick.shape}});
    if (entry == nullptr || entry->awaited_read != 0) return std::nullopt;
    known.note_used(brick.key);
    if (!entry->failure) return entry->cells;
    const Error failure = *entry->failure;
    known.forget(brick.key);
    throw Error(failure);
}

void SaveLocator::make_jobs() {
    constexpr std::size_t most_bricks = 4;
    for (std::span<Asked> rest = asked_; !rest.empty();) {
        const std::span<Asked> some = rest.first(std::min(rest.size(), most_bricks));
        rest = rest.subspan(some.size());
        auto *job = executor_.make<DirectoryJob>(0, *this, std::vector(some.begin(), some.end()));
        if (job == nullptr) {
            for (const Asked &brick : some)
                journal_.saved_bricks().fail(brick.key, brick.read,
                                             Error(OWS_ERROR_NO_MEMORY, "The allocator has no memory for the index."));
            has_news_ = true;
            continue;
        }
        job->lane = exec::Lane::save;
        executor_.add(*job, need_of(std::ranges::min(some, {}, &Asked::urgency).urgency) <= Need::wanted);
    }
    asked_.clear();
}

} // namespace ows::content
