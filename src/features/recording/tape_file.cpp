#include "features/recording/tape_file.hpp"

namespace ows::recording {

class TapeFile::Append final : public exec::Job {
public:
    Append(TapeFile &file, Sealed &&given) noexcept : sealed(std::move(given)), file_(file) { lane = exec::Lane::save; }

    bool run(exec::Executor &, bool) override {
        const std::string text = sealed.tape.text();
        sealed.output->file.write(sealed.output->bytes, std::as_bytes(std::span(text)));
        sealed.output->bytes += text.size();
        return true;
    }
    void finish() override { file_.collect(*this); }

    Sealed sealed;

private:
    TapeFile &file_;
};

std::shared_ptr<TapeFile::Output> TapeFile::create(const std::string &path, std::string_view header) {
    if (platform::kind_of(path) == platform::PathKind::file) platform::try_remove(path);
    std::shared_ptr<Output> output(new Output{{path, platform::File::Mode::create, path}, header.size()});
    output->file.write(0, std::as_bytes(std::span(header)));
    return output;
}

void TapeFile::switch_to(std::shared_ptr<Output> output) {
    seal();
    output_ = std::move(output);
}

void TapeFile::seal() {
    if (output_ != nullptr && !tape_.empty()) {
        sealed_.push_back({output_, std::exchange(tape_, std::exchange(spare_, {}))});
        sealed_bytes_ += sealed_.back().tape.bytes();
    }
    tape_.clear();
    write_next();
}

// One at a time, since a tape's place in the file is known only once the one before it is text.
void TapeFile::write_next() {
    if (!is_stuck()) return;
    auto *job = executor_.make<Append>(0, *this, std::move(sealed_.front()));
    if (job == nullptr) return;
    sealed_.erase(sealed_.begin());
    is_writing_ = true;
    executor_.add(*job, false);
}

void TapeFile::collect(Append &job) {
    is_writing_ = false;
    sealed_bytes_ -= job.sealed.tape.bytes();
    if (job.sealed.tape.bytes() <= 4 * full_bytes) spare_ = std::move(job.sealed.tape);
    spare_.clear();
    if (job.status != OWS_OK) {
        notices_.push_back({.kind = OWS_EVENT_RECORDING_FAILED,
                            .status = job.status,
                            .text = job.failure.empty() ? "There is not enough memory for recording." : job.failure});
        std::erase_if(sealed_, [&](const Sealed &sealed) {
            if (sealed.output == job.sealed.output) sealed_bytes_ -= sealed.tape.bytes();
            return sealed.output == job.sealed.output;
        });
        if (output_ == job.sealed.output) output_.reset();
    }
    write_next();
}

} // namespace ows::recording
