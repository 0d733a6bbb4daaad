// Streaming from a URL, with a cache. The server is a process of the test's own, on the loopback address.

#include "faults/host.hpp"

#include <arpa/inet.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>

namespace ows::faults {
namespace {

void serve_one(int client, const State &files) {
    std::array<char, 2048> request{};
    std::array<char, 256> name{};
    std::size_t first = 0, last = 0;
    const char *range =
        recv(client, request.data(), request.size() - 1, 0) > 0 ? std::strstr(request.data(), "bytes=") : nullptr;
    if (std::strstr(request.data(), "If-None-Match") != nullptr) {
        const std::string_view unchanged = "HTTP/1.1 304 Not Modified\r\nConnection: close\r\nETag: \"1\"\r\n\r\n";
        send(client, unchanged.data(), unchanged.size(), MSG_NOSIGNAL);
        return;
    }
    if (range == nullptr || std::sscanf(range, "bytes=%zu-%zu", &first, &last) != 2 ||
        std::sscanf(request.data(), "GET /%255s", name.data()) != 1 || !files.contains(name.data())) {
        return;
    }
    const std::string &file = files.at(name.data());
    const std::string body = file.substr(first, last + 1 - first);
    const std::string answer =
        "HTTP/1.1 206 Partial Content\r\nConnection: close\r\nETag: \"1\"\r\nContent-Range: bytes " +
        std::to_string(first) + "-" + std::to_string(first + body.size() - 1) + "/" + std::to_string(file.size()) +
        "\r\n\r\n" + body;
    send(client, answer.data(), answer.size(), MSG_NOSIGNAL);
}

// Returns the URL of the folder "world". The server ends with this process.
std::string start_server() {
    setenv("no_proxy", "127.0.0.1", 1);
    const int listener = socket(AF_INET, SOCK_STREAM, 0);
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    socklen_t size = sizeof address;
    auto *any = reinterpret_cast<sockaddr *>(&address);
    if (bind(listener, any, size) != 0 || listen(listener, 64) != 0 || getsockname(listener, any, &size) != 0) {
        complain("the server cannot listen");
        std::exit(1);
    }
    if (fork() == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        for (const State files = files_at("world");;) {
            const int client = accept(listener, nullptr, nullptr);
            serve_one(client, files);
            close(client);
        }
    }
    close(listener);
    return "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port)) + "/";
}

// A server that has failed is left alone for a while on the real clock, so this does not wait for a recovery.
void look_at(ows_world *world, const Host &host) {
    auto desc = sized<ows_observer_desc>();
    desc.position[0] = 4 * cell_side;
    desc.radius = 1;
    ows_observer observer = 0;
    if (!OWS_DOES(ows_observer_add, world, &desc, &observer)) return;
    for (int waits = 0, after_failure = 0; waits < 10000 && after_failure < 3; ++waits) {
        if (OWS_DOES(ows_observer_wait, world, observer, 0.002)) break;
        after_failure += is_excused() ? 1 : 0;
    }
    if (!is_excused() && !host.has(text_of({4, 0, 0, 0, ground, 0}))) complain("nothing came from the server");
    const ows_key far{0, 1, 0, 0, ground, 0};
    const void *data = nullptr;
    std::uint64_t size = 0;
    if (OWS_DOES(ows_chunk_read, world, &far, &data, &size) &&
        std::string(static_cast<const char *>(data), size) != packed_bytes(far)) {
        complain("a chunk from the server has wrong bytes");
    }
}

void visit(const std::string &url) {
    Host host;
    auto http = sized<ows_http_desc>();
    http.cache = "cache";
    http.cache_bytes = 4 << 20;
    ows_world_desc desc = host.describe(false, false);
    desc.path = url.c_str();
    desc.http = &http;
    desc.workers = OWS_NONE;
    ows_world *world = nullptr;
    if (!OWS_DOES(ows_world_open, &desc, &world)) return host.check_balance(false);
    look_at(world, host);
    let_up();
    const bool closed = OWS_DOES(ows_world_close, world, 30.0);
    if (!closed) abandon(world);
    host.check_balance(!closed);
}

} // namespace

std::uint64_t stream_from_url(const Plan &plan) {
    static const std::string url = start_server();
    std::filesystem::remove_all("cache");
    arm(plan);
    visit(url);
    const std::uint64_t calls = disarm();
    // Whatever the failures left in the cache must do no harm.
    if (has_failed()) visit(url);
    return calls;
}

} // namespace ows::faults
