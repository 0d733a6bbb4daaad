#include "io/http/served_pack.hpp"

#include "base/messages.hpp"
#include "format/checksum.hpp"
#include "io/http/response.hpp"

#include <algorithm>
#include <utility>

namespace ows::io::http {
namespace {

constexpr int most_disagreements = 4;
constexpr double down_pause_s = 1;
constexpr double news_pause_s = 0.02;
// A loading screen waits this long to hear that a chunk is corrupt.
constexpr double longest_doubt_s = 3;

std::uint64_t text_hash(const std::string &text, std::uint64_t seed) {
    return format::checksum(std::as_bytes(std::span(text)), seed);
}

// The URL is part of it, so that one server can never fill the cache for another.
std::uint64_t cache_id(const Version &version) {
    return text_hash(version.url.shown(), format::checksum(version.header(), version.file_bytes));
}

bool fits_size(const Answer &answer, std::uint64_t file_bytes) {
    return answer.file_bytes == file_bytes || answer.file_bytes == unknown_size;
}

// An ETag that stays while the date changes is not made from that date, so it is firm however young the file seems.
bool outlasts_date(const Validator &a, const Validator &b) { return a.matches(b) && a.modified != b.modified; }

} // namespace

ServedPack::ServedPack(Client client, Version version)
    : client_(std::move(client)), version_(std::move(version)),
      main_(std::make_shared<Part>(version_.url, cache_id(version_), false, version_.file_bytes)),
      copy_(client_.cache, version_, *main_), redirects_(client_.transfers, main_),
      suspects_(std::min(client_.timeout_s, longest_doubt_s)) {
    if (version_.found_at) {
        redirects_.note_main(*version_.found_at);
        if (version_.validator_is_firm) known_.add(*version_.found_at, version_.validator);
    }
    if (!version_.offline.empty()) {
        const std::string failure = cannot_fetch(version_.url, {Outcome::unreachable, version_.offline});
        health_.note_failure({OWS_ERROR_UNAVAILABLE, failure}, 0, 0);
    }
}

std::shared_ptr<Part> ServedPack::slice(const std::string &name, std::uint64_t content_id) const {
    // The version of the index is no part of its id, so a slice that the next version keeps is not fetched again.
    const Url url = version_.url.beside(name);
    return std::make_shared<Part>(url, text_hash(url.shown(), content_id), true, unknown_size);
}

void ServedPack::start(Read read) {
    const auto progress = std::make_shared<Progress>(Progress{std::move(read)});
    const Read &wanted = progress->read;
    progress->advice = suspects_.advise(progress->range(), wanted.blocks);
    if (copy_.look_up(*progress)) return progress->finish();
    if (wanted.cache_only) {
        progress->failure.emplace(OWS_ERROR_UNAVAILABLE, "There is no time to ask the server.");
    } else if (progress->advice.is_hopeless) {
        const char *cause =
            "its bytes keep arriving garbled, each time in another way. Check the network and any proxy";
        progress->failure.emplace(OWS_ERROR_UNAVAILABLE, cannot_fetch(wanted.part->url, {Outcome::failed, cause}));
    }
    if (progress->failure || ask_if_up(progress)) progress->finish();
}

bool ServedPack::ask_if_up(const std::shared_ptr<Progress> &progress) {
    if (std::optional<Error> refusal = progress->read.blocks ? std::nullopt : health_.refusal(client_.timeout_s)) {
        if (!health_.expects_news()) {
            progress->failure = std::move(refusal);
            return true;
        }
        client_.transfers.pause(news_pause_s, then(progress, &ServedPack::on_pause));
        return false;
    }
    progress->successes_before = health_.successes();
    progress->patience_s = health_.is_down() ? 0 : client_.timeout_s;
    ask_for_bytes(progress);
    return false;
}

bool ServedPack::on_pause(const std::shared_ptr<Progress> &progress, Answer answer) {
    progress->has_waited = true;
    return answer.outcome == Outcome::unchanged ? ask_if_up(progress) : fail(*progress, version_.url, answer);
}

void ServedPack::ask_for_bytes(const std::shared_ptr<Progress> &progress) {
    const std::shared_ptr<Part> &part = progress->read.part;
    if (part->is_slice) progress->beside_main = redirects_.beside_main(*part);
    ask(progress, part,
        {.place = {},
         .offset = progress->missing_from,
         .size = progress->missing_to - progress->missing_from,
         .delay_s = std::exchange(progress->advice.delay_s, 0)},
        &ServedPack::on_bytes);
}

void ServedPack::ask(const std::shared_ptr<Progress> &progress, const std::shared_ptr<Part> &part, Request request,
                     Step next) {
    request.timeout_s = client_.timeout_s;
    request.patience_s = progress->patience_s;
    request.interruptible = progress->read.interruptible;
    request.distrusts_caches = progress->advice.must_fetch;
    request.enters_folders = version_.redirects_to_folder && !part->is_slice;
    redirects_.ask(part, std::move(request), then(progress, next));
}

Transfers::Done ServedPack::then(const std::shared_ptr<Progress> &progress, Step next) {
    return [self = shared_from_this(), progress, next](Answer answer) {
        try {
            if (!((*self).*next)(progress, std::move(answer))) return;
        } catch (const std::bad_alloc &) {
            return progress->read.done({OWS_ERROR_NO_MEMORY});
        }
        progress->finish();
    };
}

bool ServedPack::on_bytes(const std::shared_ptr<Progress> &progress, Answer answer) {
    const Part &part = *progress->read.part;
    const Answer &fetched = progress->fetched = std::move(answer);
    if (fetched.outcome == Outcome::bytes) {
        const bool is_of_version =
            part.is_slice || (fits_size(fetched, version_.file_bytes) && known_.has(fetched.place, fetched.validator));
        if (is_of_version && !progress->advice.must_fetch) return accept(*progress);
    } else if (!part.is_slice || (fetched.outcome != Outcome::absent && fetched.outcome != Outcome::denied)) {
        return fail(*progress, part.url, fetched);
    }
    // The header also tells whether a slice is gone because the world has been replaced.
    ask(progress, main_, {.place = part.is_slice ? Place{} : fetched.place, .size = format::header_bytes},
        &ServedPack::on_header);
    return false;
}

bool ServedPack::on_header(const std::shared_ptr<Progress> &progress, Answer answer) {
    if (answer.outcome != Outcome::bytes) return fail(*progress, version_.url, answer);
    if (!sound_header(answer.body)) return fail(*progress, version_.url, {Outcome::intercepted, no_pack_cause});
    if (!fits_size(answer, version_.file_bytes) || !std::ranges::equal(answer.body, version_.header()))
        return fail_as_replaced(*progress);
    const Answer &fetched = progress->fetched;
    const Part &part = *progress->read.part;
    redirects_.note_main(answer.place);
    if (answer.validator_is_firm || outlasts_date(answer.validator, version_.validator) ||
        (!part.is_slice && outlasts_date(answer.validator, fetched.validator))) {
        known_.add(answer.place, answer.validator);
    }
    if (part.is_slice) return fetched.outcome == Outcome::bytes ? accept(*progress) : on_refused_slice(progress);
    const bool agrees = answer.validator.matches(fetched.validator) || known_.has(fetched.place, fetched.validator);
    if (agrees && fits_size(fetched, version_.file_bytes)) return accept(*progress);
    if (++progress->disagreements == most_disagreements) {
        return fail(*progress, part.url, {Outcome::failed, "the server's answers disagree about the file's version"});
    }
    ask_for_bytes(progress);
    return false;
}

bool ServedPack::on_refused_slice(const std::shared_ptr<Progress> &progress) {
    const Part &part = *progress->read.part;
    // Asking for the header may have found the pack in a new place, or under a new signature.
    if (!redirects_.beside_main(part).is_same_as(progress->beside_main) && progress->disagreements++ == 0) {
        ask_for_bytes(progress);
        return false;
    }
    health_.note_success();
    const Answer &refusal = progress->fetched;
    progress->failure.emplace(refusal.outcome == Outcome::absent ? OWS_ERROR_ABSENT : OWS_ERROR_UNAVAILABLE,
                              cannot_fetch(part.url, refusal));
    return true;
}

bool ServedPack::accept(Progress &progress) {
    Part &part = *progress.read.part;
    const Answer &fetched = progress.fetched;
    health_.note_success();
    if (!part.is_slice) redirects_.note_main(fetched.place);
    if (progress.advice.must_fetch) suspects_.note_fetch(progress.range(), progress.read.blocks);
    if (fetched.file_bytes != unknown_size) part.size = fetched.file_bytes;
    // A file whose size nobody has told is at least as long as what has come of it.
    const std::uint64_t file_bytes = part.size;
    const std::uint64_t known_bytes = file_bytes != unknown_size ? file_bytes : progress.missing_to;
    copy_.keep(part, known_bytes, progress.missing_from, fetched.body);
    std::ranges::copy(fetched.body, progress.bytes.data() + (progress.missing_from - progress.start));
    progress.end_at(file_bytes);
    return true;
}

bool ServedPack::fail(Progress &progress, const Url &url, const Answer &answer) {
    progress.failure.emplace(answer.outcome == Outcome::no_ranges ? OWS_ERROR_UNSUPPORTED : OWS_ERROR_UNAVAILABLE,
                             cannot_fetch(url, answer));
    if (answer.outcome != Outcome::cancelled)
        health_.note_failure(*progress.failure, progress.successes_before,
                             std::max(down_pause_s, answer.retry_after_s));
    return true;
}

bool ServedPack::fail_as_replaced(Progress &progress) {
    progress.failure.emplace(OWS_ERROR_MISMATCH, in_quotes(version_.url.shown()) +
                                                     " has been replaced on the server since the world was opened. "
                                                     "Open the world again to get the new version.");
    health_.note_failure(*progress.failure, health_.successes(), down_pause_s);
    // The next to open it must not take the server's word that nothing has changed.
    if (has_cache()) note_version(*client_.cache, version_, {});
    return true;
}

bool ServedPack::distrust(Part &part, std::uint64_t offset, std::uint64_t size, format::ByteView got) {
    if (part.is_slice) {
        // These came with the bytes, so they may be as wrong.
        part.size = unknown_size;
        redirects_.forget(part);
    } else if (records_offset() == 0 || offset + size > version_.file_bytes) {
        return false; // Opening has settled that the file is no pack, or where it is cut short.
    }
    copy_.forget(part, offset, size);
    return suspects_.note_damage({part.id, offset, size}, got);
}

} // namespace ows::io::http
