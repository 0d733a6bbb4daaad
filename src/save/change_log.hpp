#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

namespace ows::save {

// Changes of one kind on their way into the save, kept so that sealing a frame takes no time however large it is.
//
// The owner describes each change here as it is made, and remembers the newest change to each thing. It may alter that
// one while it is open. Sealing closes them all, and hands them to a worker as they are. The rest is done in small
// steps by `tidy`.
template <class Change>
class ChangeLog {
    struct Batch {
        std::deque<Change> changes; // Whose addresses never change.
        std::size_t concluded = 0;
        bool is_durable = false;
    };

public:
    // All that was not durable at one moment. It repeats what earlier ones hold, so it is whole even if they fail. Made
    // and freed on the update thread.
    class Sealed {
    public:
        // Oldest first. For any thread.
        template <class Visit>
        void for_each(Visit &&visit) const {
            for (const std::shared_ptr<Batch> &batch : batches_) std::ranges::for_each(batch->changes, std::ref(visit));
        }
        [[nodiscard]] std::size_t size() const noexcept {
            std::size_t sum = 0;
            for (const std::shared_ptr<Batch> &batch : batches_) sum += batch->changes.size();
            return sum;
        }
        // Lets go of what an earlier commit has made durable since.
        void drop_durable() noexcept {
            std::erase_if(batches_, [](const std::shared_ptr<Batch> &batch) { return batch->is_durable; });
        }
        void note_durable() const noexcept {
            for (const std::shared_ptr<Batch> &batch : batches_) batch->is_durable = true;
        }

    private:
        friend class ChangeLog;
        std::vector<std::shared_ptr<Batch>> batches_;
    };

    // `Change` has a member `batch` for the log's use.
    Change &add(Change change = {}) {
        change.batch = open_batch_;
        Change &added = open_.emplace_back(std::move(change));
        ++size_;
        return added;
    }
    [[nodiscard]] bool is_open(const Change *change) const noexcept {
        return change != nullptr && change->batch == open_batch_;
    }

    [[nodiscard]] Sealed seal() {
        if (!open_.empty()) {
            sealed_.push_back(std::make_shared<Batch>());
            sealed_.back()->changes.swap(open_);
            ++open_batch_;
        }
        Sealed sealed;
        std::ranges::copy_if(sealed_, std::back_inserter(sealed.batches_),
                             [](const std::shared_ptr<Batch> &batch) { return !batch->is_durable; });
        return sealed;
    }

    // Does a few microseconds of work, or gives false. In the order of the changes, `conclude` is called for each that
    // has become durable. Once no frame uses a change, `release` is called for it, but first `retry` if it is not
    // durable: that moves the change into the log again, unless a newer one has taken its place.
    template <class Conclude, class Retry, class Release>
    bool tidy(Conclude &&conclude, Retry &&retry, Release &&release) {
        constexpr std::size_t most_changes = 64;
        if (const auto found = std::ranges::find_if(sealed_, is_unconcluded); found != sealed_.end()) {
            Batch &batch = **found;
            for (std::size_t count = 0; count < most_changes && batch.concluded < batch.changes.size(); ++count)
                conclude(batch.changes[batch.concluded++]);
            return true;
        }
        const auto unused = std::ranges::find(sealed_, 1, [](const auto &batch) { return batch.use_count(); });
        if (unused == sealed_.end()) return false;
        Batch &batch = **unused;
        for (std::size_t count = 0; count < most_changes && !batch.changes.empty(); ++count, --size_) {
            if (!batch.is_durable) retry(batch.changes.front());
            release(batch.changes.front());
            batch.changes.pop_front();
        }
        if (batch.changes.empty()) sealed_.erase(unused);
        return true;
    }
    [[nodiscard]] bool is_concluding() const noexcept { return std::ranges::any_of(sealed_, is_unconcluded); }

    // Visits the changes that `tidy` has not concluded, oldest first.
    template <class Visit>
    void for_each_unconcluded(Visit &&visit) const {
        for (const std::shared_ptr<Batch> &batch : sealed_) {
            for (std::size_t at = batch->concluded; at < batch->changes.size(); ++at) visit(batch->changes[at]);
        }
        std::ranges::for_each(open_, std::ref(visit));
    }

    [[nodiscard]] std::size_t size() const noexcept { return size_; }

private:
    static bool is_unconcluded(const std::shared_ptr<Batch> &batch) noexcept {
        return batch->is_durable && batch->concluded < batch->changes.size();
    }

    std::deque<Change> open_;
    std::vector<std::shared_ptr<Batch>> sealed_;
    std::uint32_t open_batch_ = 1;
    std::size_t size_ = 0;
};

} // namespace ows::save
