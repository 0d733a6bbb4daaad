#include "wire.hpp"

#include <utility> // Boost 1.74's Asio needs it first.

#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 11
#pragma GCC diagnostic ignored "-Wtsan" // Asio's fences guard nothing that its locks do not.
#endif
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/write.hpp>

#include <deque>

namespace asio = boost::asio;
using asio::ip::tcp;

namespace {

constexpr std::uint32_t most_message_bytes = 1U << 22U;

// Each message has its length in front. Reads and writes keep the stream alive until they end.
struct Stream : std::enable_shared_from_this<Stream> {
    explicit Stream(tcp::socket opened) : socket(std::move(opened)) {}

    // NOLINTBEGIN(misc-no-recursion): each only starts an operation, whose end starts the next.
    void read_length() {
        asio::async_read(socket, asio::buffer(&length, sizeof length), [self = shared_from_this()](auto failure, auto) {
            self->has_ended = failure || self->length == 0 || self->length > most_message_bytes;
            if (!self->has_ended) self->read_message();
        });
    }
    void read_message() {
        incoming.resize(length);
        asio::async_read(socket, asio::buffer(incoming), [self = shared_from_this()](auto failure, auto) {
            self->has_ended = static_cast<bool>(failure);
            if (self->has_ended) return;
            self->inbox.push_back({static_cast<std::uint8_t>(self->incoming[0]), self->incoming.substr(1)});
            self->read_length();
        });
    }
    void write_next() {
        if (!writing.empty()) return;
        boost::system::error_code ignored;
        if (waiting.empty() && is_dropped)
            socket.shutdown(tcp::socket::shutdown_send, ignored); // NOLINT(bugprone-unused-return-value,cert-err33-c)
        if (waiting.empty()) return;
        writing.swap(waiting);
        asio::async_write(socket, asio::buffer(writing), [self = shared_from_this()](auto failure, auto) {
            self->writing.clear();
            if (!failure) self->write_next();
        });
    }
    // NOLINTEND(misc-no-recursion)

    tcp::socket socket;
    std::uint32_t length = 0;
    std::string incoming, writing, waiting;
    std::deque<Link::Message> inbox;
    bool has_ended = false, is_dropped = false;
};

class TcpLink final : public Link {
public:
    explicit TcpLink(tcp::socket socket) : stream_(std::make_shared<Stream>(std::move(socket))) {
        stream_->socket.set_option(tcp::no_delay(true));
        stream_->read_length();
    }
    ~TcpLink() override { // NOLINT(bugprone-exception-escape): only for want of memory.
        stream_->is_dropped = true;
        stream_->write_next();
    }

    void send(std::uint8_t kind, std::string_view body) override {
        const auto length = static_cast<std::uint32_t>(body.size() + 1);
        stream_->waiting.append(bytes_of(length)).append(bytes_of(kind)).append(body);
        stream_->write_next();
    }
    std::optional<Message> receive() override {
        if (stream_->inbox.empty()) return std::nullopt;
        Message message = std::move(stream_->inbox.front());
        stream_->inbox.pop_front();
        return message;
    }
    [[nodiscard]] std::size_t backlog_bytes() const override {
        return stream_->writing.size() + stream_->waiting.size();
    }
    [[nodiscard]] bool is_open() const override { return !stream_->has_ended || !stream_->inbox.empty(); }

private:
    std::shared_ptr<Stream> stream_;
};

} // namespace

struct Network::State {
    asio::io_context events;
    tcp::acceptor door{events};
    asio::signal_set signals{events, SIGINT, SIGTERM};
    bool is_interrupted = false;
};

Network::Network() : state_(std::make_unique<State>()) {
    state_->signals.async_wait([this](auto failure, int) { state_->is_interrupted = !failure; });
}

Network::~Network() = default;

std::uint16_t Network::listen(std::uint16_t port) {
    state_->door = tcp::acceptor(state_->events, {asio::ip::address_v4::loopback(), port});
    state_->door.non_blocking(true);
    return state_->door.local_endpoint().port();
}

std::unique_ptr<Link> Network::accept() {
    boost::system::error_code nobody;
    tcp::socket socket = state_->door.accept(nobody);
    return nobody ? nullptr : std::make_unique<TcpLink>(std::move(socket));
}

std::unique_ptr<Link> Network::connect(std::uint16_t port) {
    tcp::socket socket(state_->events);
    boost::system::error_code refused;
    // NOLINTNEXTLINE(bugprone-unused-return-value,cert-err33-c): some versions of Asio return `refused` too.
    socket.connect({asio::ip::address_v4::loopback(), port}, refused);
    return refused ? nullptr : std::make_unique<TcpLink>(std::move(socket));
}

// What is ready is done even if the time is up already.
void Network::run_until(std::chrono::steady_clock::time_point end) {
    state_->events.poll();
    state_->events.run_until(end);
}

bool Network::is_interrupted() const { return state_->is_interrupted; }
