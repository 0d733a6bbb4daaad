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
// A loading screen waits this long to hear that a chunk is corrupt.
constexpr double longest_doubt_s = 3;
// The index is read once and then held in memory, so it looks older than the chunks that it leads to.
constexpr std::uint8_t index_lease = 2;

std::uint64_t text_hash(const std::string &text, std::uint64_t seed) {
    return format::checksum(std::as_bytes(std::span(text)), seed);
}

// The URL is part of it, so that one server can never fill the cache for another.
std::uint64_t cache_id(const Version &version) {
    return text_hash(version.url.shown(), format::checksum(version.header(), version.file_bytes));
}

// Whether the header at the start of a file agrees with its size.
bool has_size(format::ByteView start, std::uint64_t file_bytes) {
    const std::optional<format::Header> header = sound_header(start);
    return header && header->file_bytes == file_bytes;
}

bool fits_size(const Answer &answer, std::uint64_t file_bytes) {
    return answer.file_bytes == file_bytes || answer.file_bytes == unknown_size;
}

// An ETag that stays while the date changes is not made from that date, so it is firm however young the file seems.
bool outlasts_date(const Validator &a, const Validator &b) { return a.matches(b) && a.modified != b.modified; }

} // namespace

struct ServedPack::Progress {
    Read read;
    std::uint64_t start = 0; // Of `bytes`, in the file.
    format::Bytes bytes{};
    std::uint64_t missing_from = 0, missing_to = 0;
    Answer fetched{};
    std::uint64_t successes_before = 0;
    double patience_s = 0;
    int disagreements = 0;
    Suspects::Advice advice{};
    Place beside_main{}; // Where a slice was expected when it was asked for.
    std::optional<Error> failure{};

    [[nodiscard]] Suspects::Range range() const noexcept { return {read.part->id, read.offset, read.needed}; }

    // The pack's client may be gone after this.
    void finish() const {
        if (failure) return read.done({failure->status(), {}, failure->what()});
        const auto skipped = static_cast<std::size_t>(std::min<std::uint64_t>(read.offset - start, bytes.size()));
        const auto size = static_cast<std::size_t>(std::min<std::uint64_t>(read.size, bytes.size() - skipped));
        read.done({OWS_OK, format::ByteView(bytes).subspan(skipped, size), {}, fetched.took_one_trip});
    }

    void end_at(std::uint64_t offset) {
        const std::uint64_t size = std::max(offset, start) - start;
        if (size < bytes.size()) bytes.resize(static_cast<std::size_t>(size));
    }
};

ServedPack::ServedPack(Client client, Version version)
    : client_(std::move(client)), version_(std::move(version)),
      main_(std::make_shared<Part>(version_.url, cache_id(version_), false, version_.file_bytes)),
      redirects_(client_.transfers, main_), suspects_(std::min(client_.timeout_s, longest_doubt_s)) {
    if (version_.found_at) {
        redirects_.note_main(*version_.found_at);
        if (version_.validator_is_firm) known_.add(*version_.found_at, version_.validator);
    }
    if (!version_.offline.empty()) {
        const std::string failure = cannot_fetch(version_.url, {Outcome::unreachable, version_.offline});
        health_.note_failure({OWS_ERROR_UNAVAILABLE, failure}, 0, 0);
    }
    const std::optional<format::Header> header = sound_header(version_.header());
    if (!header) return; // The pack's reader will say what is wrong.
    index_offset_ = header->index_offset();
    records_offset_ = header->records_offset();
    if (!has_cache()) return;
    if (version_.head.size() > format::header_bytes) keep(*main_, version_.file_bytes, 0, version_.head);
    note_version(*client_.cache, version_, version_.validator);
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
    if (look_up(*progress)) return progress->finish();
    if (wanted.cache_only) {
        progress->failure.emplace(OWS_ERROR_UNAVAILABLE, "There is no time to ask the server.");
    } else if (progress->advice.is_hopeless) {
        const char *cause =
            "its bytes keep arriving garbled, each time in another way. Check the network and any proxy";
        progress->failure.emplace(OWS_ERROR_UNAVAILABLE, cannot_fetch(wanted.part->url, {Outcome::failed, cause}));
    } else if (!wanted.blocks) {
        progress->failure = health_.refusal(client_.timeout_s);
    }
    if (progress->failure) return progress->finish();
    progress->successes_before = health_.successes();
    progress->patience_s = health_.is_down() ? 0 : client_.timeout_s;
    ask_for_bytes(progress);
}

// Returns whether the read needs no request.
bool ServedPack::look_up(Progress &progress) const {
    const Read &read = progress.read;
    Part &part = *read.part;
    const std::uint64_t file_bytes = part.size;
    const std::uint64_t end = std::min(read.offset + read.size, file_bytes);
    progress.start = read.offset;
    if (end <= read.offset) return true;
    if (!part.is_slice && trusts_head_ && end <= version_.head.size()) {
        progress.bytes.assign(version_.head.data() + read.offset, version_.head.data() + end);
        return true;
    }
    const std::uint64_t unit = has_cache() ? Cache::block_bytes : 1;
    progress.missing_from = progress.start = read.offset / unit * unit;
    progress.missing_to = std::min((end + unit - 1) / unit * unit, file_bytes);
    progress.bytes.resize(static_cast<std::size_t>(progress.missing_to - progress.start));
    if (!has_cache() || progress.advice.must_fetch) return false;
    const Cache::Lookup found = client_.cache->read(part.id, progress.start, progress.bytes);
    // A slice that was cut short may have been mended since. Its size is certain only in the block with its header.
    if (read.offset > 0 && found.file_bytes < std::min(read.offset + read.needed, file_bytes)) return false;
    if (read.offset == 0 && found.missing_from > 0) part.size = found.file_bytes;
    progress.missing_from = found.missing_from;
    progress.missing_to = found.missing_to;
    if (found.missing_from != found.missing_to && found.missing_from < read.offset + read.needed) return false;
    progress.end_at(found.missing_from);
    return true;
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
    redirects_.ask(part, std::move(request), [self = shared_from_this(), progress, next](Answer answer) {
        try {
            if (!((*self).*next)(progress, std::move(answer))) return;
        } catch (const std::bad_alloc &) {
            return progress->read.done({OWS_ERROR_NO_MEMORY});
        }
        progress->finish();
    });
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
    if (has_cache()) keep(part, known_bytes, progress.missing_from, fetched.body);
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

void ServedPack::keep(const Part &part, std::uint64_t file_bytes, std::uint64_t offset, format::ByteView bytes) const {
    // The last block of a slice whose size has changed may be cut where the file now goes on.
    if (offset + bytes.size() != file_bytes) bytes = bytes.first(bytes.size() - (bytes.size() % Cache::block_bytes));
    if (part.is_slice && offset == 0 && !has_size(bytes, file_bytes)) return;
    std::uint8_t lease = 0;
    if (!part.is_slice && offset < records_offset_) lease = offset < index_offset_ ? head_lease : index_lease;
    client_.cache->write(part.id, file_bytes, offset, bytes, lease);
}

bool ServedPack::distrust(Part &part, std::uint64_t offset, std::uint64_t size, format::ByteView got) {
    if (part.is_slice) {
        // These came with the bytes, so they may be as wrong.
        part.size = unknown_size;
        redirects_.forget(part);
    } else {
        // Opening has settled that the file is no pack, or where it is cut short.
        if (records_offset_ == 0 || offset + size > version_.file_bytes) return false;
        if (offset < version_.head.size()) trusts_head_ = false;
    }
    if (has_cache()) client_.cache->forget(part.id, offset, size);
    return suspects_.note_damage({part.id, offset, size}, got);
}

} // namespace ows::io::http
