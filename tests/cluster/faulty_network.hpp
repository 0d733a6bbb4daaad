#pragma once

#include <cstdint>
#include <string>

struct pg_conn; // NOLINT(readability-identifier-naming)

namespace ows::test {

// What goes wrong between the library and its database. This program has its own version of two of libpq's functions,
// which really cut the connection. For one thread.
struct NetworkFaults {
    int statements_until_cut = -1;  // The connection that sends the last of so many is cut before that.
    bool loses_next_answer = false; // The next commit of a frame lands, but its connection is cut before it hears so.
    bool is_down = false;           // Every statement is cut off.
    std::uint64_t lost_answers = 0, cuts = 0;
};
NetworkFaults &network_faults();

// A session of the test's own, which no fault touches.
class Sql {
public:
    explicit Sql(const std::string &url);
    Sql(const Sql &) = delete;
    Sql &operator=(const Sql &) = delete;
    ~Sql();

    void run(const std::string &statements);

private:
    pg_conn *session_;
};

} // namespace ows::test
