#pragma once

// Whole messages over TCP on 127.0.0.1, with Boost.Asio, all on the caller's thread.

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

// One connection. Dropping it closes that, once all that was sent has gone out.
class Link {
public:
    Link() = default;
    Link(const Link &) = delete;
    Link &operator=(const Link &) = delete;
    virtual ~Link() = default;

    virtual void send(std::uint8_t kind, std::string_view body) = 0;
    struct Message {
        std::uint8_t kind;
        std::string body;
    };
    // The oldest that has come, if any has.
    virtual std::optional<Message> receive() = 0;
    // What was sent, and is still waiting for the other side to take it.
    [[nodiscard]] virtual std::size_t backlog_bytes() const = 0;
    // False once the other side has gone, and all that it sent has been received.
    [[nodiscard]] virtual bool is_open() const = 0;
};

class Network {
public:
    Network();
    Network(const Network &) = delete;
    Network &operator=(const Network &) = delete;
    ~Network();

    // With 0 the system chooses the port. Returns it.
    std::uint16_t listen(std::uint16_t port);
    // Null if nobody is waiting to be let in.
    std::unique_ptr<Link> accept();
    // Null if nobody listens there.
    std::unique_ptr<Link> connect(std::uint16_t port);

    // Sends and receives until then.
    void run_until(std::chrono::steady_clock::time_point end);
    // True after Ctrl-C, or a request to terminate.
    [[nodiscard]] bool is_interrupted() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

template <class Struct>
std::string_view bytes_of(const Struct &value) {
    return {reinterpret_cast<const char *>(&value), sizeof value};
}

// Empty if the size is wrong.
template <class Struct>
std::optional<Struct> struct_in(std::string_view bytes) {
    Struct value;
    if (bytes.size() != sizeof value) return std::nullopt;
    bytes.copy(reinterpret_cast<char *>(&value), sizeof value);
    return value;
}
