#include "features/zones/courier.hpp"

#include "content/records.hpp"

namespace ows::zones {
namespace {

// So that a lease outlasts several renewals that fail or come late.
constexpr double renewals_in_a_lease = 5;

Courier::Errand::Record fetch_record(save::Leases &leases, const std::string &name) {
    try {
        const std::optional<format::Bytes> bytes = leases.read_record(name);
        return {name, bytes ? save::shared_copy(*bytes) : nullptr};
    } catch (const Error &failure) {
        if (failure.status() != OWS_ERROR_CORRUPT) throw;
        return {name, save::shared_copy({}), true};
    }
}

} // namespace

class Courier::RenewalJob final : public exec::Job {
public:
    RenewalJob(Courier &courier, save::Cursor oldest) noexcept : courier_(courier), oldest_(std::move(oldest)) {
        lane = exec::Lane::leases;
    }

    bool run(exec::Executor &executor, bool) override {
        const platform::Zone zone = executor.zone("owstream leases");
        courier_.leases_->renew(oldest_);
        return true;
    }
    void finish() override {
        courier_.is_renewing_ = false;
        courier_.note_outcome(*this);
    }

private:
    Courier &courier_;
    save::Cursor oldest_;
};

class Courier::SurveyJob final : public exec::Job {
public:
    SurveyJob(Courier &courier, Errand &&errand) noexcept : courier_(courier), errand_(std::move(errand)) {
        lane = exec::Lane::leases;
    }

    bool run(exec::Executor &executor, bool) override {
        const platform::Zone zone = executor.zone("owstream leases");
        save::Leases &leases = *courier_.leases_;
        leases.survey(errand_.survey);
        for (const save::Survey::Item &item : errand_.survey.items) {
            const std::string &name = item.what.record;
            if (name.empty() || !(item.has_changed || std::ranges::binary_search(errand_.new_records, name))) continue;
            errand_.records.push_back(
                {fetch_record(leases, name), fetch_record(leases, content::record_tombstone(name))});
        }
        if (errand_.wants_ids) errand_.ids = leases.take_ids(0);
        return true;
    }
    void finish() override {
        courier_.is_away_ = false;
        courier_.has_failed_ = status != OWS_OK;
        if (status == OWS_OK) courier_.answer_ = std::move(errand_);
        courier_.note_outcome(*this);
    }

private:
    Courier &courier_;
    Errand errand_;
};

// Any other failure needs no telling: it is tried again, and a commit that fails for the same cause tells the host.
void Courier::note_outcome(const exec::Job &job) {
    if (job.status == OWS_ERROR_LOCKED && !loss_) loss_.emplace(job.status, job.failure);
}

// By the real clock, since that is what the store goes by.
void Courier::renew(const save::Cursor &oldest) {
    if (leases_ == nullptr || loss_ || is_renewing_ || !renewal_due_.passed()) return;
    auto *job = executor_.make<RenewalJob>(0, *this, oldest);
    if (job == nullptr) return;
    is_renewing_ = true;
    renewal_due_ = platform::Deadline(lease_s_ / renewals_in_a_lease);
    executor_.add(*job, true);
}

void Courier::send(Errand errand) {
    if (leases_ == nullptr) {
        for (save::Survey::Item &item : errand.survey.items) item.is_own = item.wish == save::Survey::Wish::take;
        answer_ = std::move(errand);
        return;
    }
    auto *job = executor_.make<SurveyJob>(0, *this, std::move(errand));
    is_away_ = job != nullptr;
    has_failed_ = has_failed_ || !is_away_;
    if (is_away_) executor_.add(*job, true);
}

} // namespace ows::zones
