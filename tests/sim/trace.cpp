#include "sim/trace.hpp"

#include <unistd.h>

#include <cinttypes>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

namespace ows::test::sim {
namespace {

// It calls more than a handler may, which is a fair risk in a process that is lost anyway.
void on_signal(int number) {
    std::signal(number, SIG_DFL);
    trace.fail(number == SIGALRM ? "the run does not end" : words("the run was ended by signal", number));
}

} // namespace

void Trace::begin(std::uint64_t seed, const std::string &replay, unsigned limit_s) {
    seed_ = hash_ = seed;
    step = 0;
    replay_ = replay;
    for (const int number : {SIGABRT, SIGALRM, SIGBUS, SIGFPE, SIGSEGV}) std::signal(number, on_signal);
    alarm(limit_s);
}

std::uint64_t Trace::end() const {
    alarm(0);
    return hash_;
}

void Trace::expect_same(const std::vector<Note> &before) const {
    const auto [now, then] = std::ranges::mismatch(kept, before);
    if (now == kept.end() && then == before.end()) return;
    const auto text = [](auto note, auto end) { return note != end ? words(note->step, note->what) : "the end "; };
    fail(words("the run does not repeat: line", now - kept.begin() + 1, "of its trace is", text(now, kept.end()),
               "and was", text(then, before.end())));
}

void Trace::print(const std::string &line) const {
    std::printf("%" PRIu64 " %s\n", step, line.c_str());
    std::fflush(stdout);
}

void Trace::fail(const std::string &message) const {
    std::printf("FAILED: seed %" PRIu64 ", step %" PRIu64 ": %s\nTo replay it: %s\n", seed_, step, message.c_str(),
                replay_.c_str());
    std::fflush(stdout);
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
    std::_Exit(1);
}

std::map<std::string, std::uint64_t> Trace::counts() const {
    std::map<std::string, std::uint64_t> by_name;
    for (const auto &[what, count] : counts_) by_name[what] += count;
    return by_name;
}

} // namespace ows::test::sim
