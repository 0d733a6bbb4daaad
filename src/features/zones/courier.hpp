#pragma once

#include "exec/executor.hpp"
#include "save/journal.hpp"

namespace ows::zones {

// Carries a server's dealings with the store to a worker and back: the renewal of its leases, and one survey at a time.
// A file has no other servers, so there every survey is answered at once.
class Courier {
public:
    struct Errand {
        save::Survey survey;                    // With the save's keys.
        std::vector<std::string> new_records{}; // They are read whether they have changed or not.
        bool wants_ids = false;

        // The answer.
        struct Record {
            std::string name;
            save::SavedRecords::Bytes bytes{};
            bool is_damaged = false;
        };
        // Each with the tombstone that hides the packs' record of that name.
        std::vector<std::array<Record, 2>> records{};
        std::optional<save::IdBlock> ids{};
    };

    // `leases` is null for a file.
    Courier(save::Leases *leases, double lease_s, exec::Executor &executor) noexcept
        : leases_(leases), lease_s_(lease_s), executor_(executor) {}

    // Starts a renewal if one is due. The server needs no news from before `oldest`.
    void renew(const save::Cursor &oldest);

    // True from `send` until the answer has been taken, or the errand has failed.
    [[nodiscard]] bool is_busy() const noexcept { return is_away_ || answer_; }
    [[nodiscard]] bool has_failed() const noexcept { return has_failed_; }
    void send(Errand errand);
    [[nodiscard]] std::optional<Errand> take_answer() { return std::exchange(answer_, std::nullopt); }
    // Why the server has lost its leases, once it has.
    [[nodiscard]] const std::optional<Error> &loss() const noexcept { return loss_; }

private:
    class RenewalJob;
    class SurveyJob;

    void note_outcome(const exec::Job &job);

    save::Leases *const leases_;
    const double lease_s_;
    exec::Executor &executor_;
    std::optional<Errand> answer_;
    std::optional<Error> loss_;
    platform::Deadline renewal_due_{0};
    bool is_away_ = false, is_renewing_ = false, has_failed_ = false;
};

} // namespace ows::zones
