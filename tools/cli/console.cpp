#include "cli/console.hpp"

#include "cli/system.hpp"
#include "common/failure.hpp"
#include "common/text.hpp"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <utility>

namespace ows::tools {
namespace {

using namespace std::chrono_literals;

constexpr int broken_pipe_signal = 13;

std::atomic<int> pending_signal{0};

void note_signal(int signal) { pending_signal = signal; }

void write_aside(const std::string &text) {
    // There is nowhere left to report a failure to.
    static_cast<void>(write_stream(stderr, text));
}

[[noreturn]] void output_failed() {
    if (errno == EPIPE) throw Stopped(broken_pipe_signal);
    refuse("The output cannot be written: {}.", std::generic_category().message(errno));
}

} // namespace

void Stopped::exit() const {
    if (signal_ != broken_pipe_signal && std::signal(signal_, SIG_DFL) != SIG_ERR)
        static_cast<void>(std::raise(signal_));
    std::_Exit(128 + signal_);
}

Console::Console()
    : shows_progress_(is_terminal(stderr)), shares_terminal_(is_terminal(stdout)),
      next_progress_(std::chrono::steady_clock::now() + 300ms) {
    use_binary_streams();
}

void Console::write(std::string_view bytes) {
    if (shares_terminal_) clear_progress();
    if (!bytes.empty() && !write_stream(stdout, bytes)) output_failed();
}

void Console::flush() {
    clear_progress();
    if (!flush_stream(stdout)) output_failed();
}

void Console::error(const std::string &message) {
    clear_progress();
    write_aside("owstream: " + message + "\n");
}

void Console::warn(const std::string &message) { error("warning: " + message); }

void Console::progress(std::string_view stage, uint64_t done, uint64_t total) {
    if (const int signal = pending_signal; signal != 0) throw Stopped(signal);
    if (!shows_progress_) return;
    const auto now = std::chrono::steady_clock::now();
    if (now < next_progress_) return;
    next_progress_ = now + 100ms;

    constexpr size_t bar_width = 30;
    std::string text = fmt::format("{} {}", stage, grouped(done));
    if (total > 0) {
        const double share = std::min(static_cast<double>(done) / static_cast<double>(total), 1.0);
        text = fmt::format("{} [{:<{}}] {:3.0f}%", stage, std::string(static_cast<size_t>(share * bar_width), '#'),
                           bar_width, share * 100);
    }
    progress_width_ = std::max(progress_width_, text.size());
    write_aside(fmt::format("\r{:<{}}", text, progress_width_));
}

void Console::clear_progress() {
    if (progress_width_ > 0) write_aside("\r" + std::string(std::exchange(progress_width_, 0), ' ') + "\r");
}

void Console::defer_signals() {
    const auto defer = [](int signal) {
        // A signal that the parent ignores, as under nohup, stays ignored.
        if (std::signal(signal, note_signal) == SIG_IGN) static_cast<void>(std::signal(signal, SIG_IGN));
    };
    defer(SIGINT);
    defer(SIGTERM);
#ifndef _WIN32
    defer(SIGHUP);
    // These two become failed writes.
    static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
#endif
}

} // namespace ows::tools
