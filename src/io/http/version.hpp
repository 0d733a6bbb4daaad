#pragma once

// Which version of a pack a URL leads to.

#include "format/header.hpp"
#include "io/http/cache.hpp"
#include "io/http/transfers.hpp"

#include <algorithm>

namespace ows::io::http {

// What all the URLs of one world share.
struct Client {
    Transfers &transfers;
    std::shared_ptr<Cache> cache; // May be null.
    double timeout_s;
};

struct Version {
    Url asked; // As the host gave it.
    Url url;   // Of the pack's main file.
    std::uint64_t file_bytes = 0;
    // The file's first bytes: at least its header, which holds a hash of all the rest.
    format::Bytes head{};
    Validator validator{};
    bool validator_is_firm = false;
    std::optional<Place> found_at{};  // Where `url` led, if the server has been asked.
    bool redirects_to_folder = false; // `url` leads to the folder that holds the main file.
    std::string offline{};            // If the version is the cache's for want of an answer, the cause.

    [[nodiscard]] format::ByteView header() const {
        return format::ByteView(head).first(std::min<std::size_t>(head.size(), format::header_bytes));
    }
};

// Blocks. Asks the server, and the cache if that gives no answer. Throws an Error.
[[nodiscard]] Version find_version(const Client &client, const Url &url);

// Notes in the cache that this is the version at its URL.
void note_version(Cache &cache, const Version &version, const Validator &validator);

// The sentence for a request that failed.
[[nodiscard]] std::string cannot_fetch(const Url &url, const Answer &answer);

// The cause when a URL that has given a pack gives something that has no pack's header.
constexpr const char *no_pack_cause =
    "what came is not the pack. Check whether the network wants a login, or a proxy changes what it passes on";

// What a world needs in order to open at all stays in the cache long after the chunks of its time.
constexpr std::uint8_t head_lease = 32;

} // namespace ows::io::http
