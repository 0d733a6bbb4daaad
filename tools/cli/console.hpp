#pragma once

#include "common/feedback.hpp"

#include <fmt/format.h>

#include <chrono>
#include <exception>

namespace ows::tools {

// Thrown when a signal has asked the command to stop, or its output has no reader any more.
class Stopped : public std::exception {
public:
    explicit Stopped(int signal) : signal_(signal) {}

    [[nodiscard]] const char *what() const noexcept override { return "stopped"; }

    // Ends the process as the signal would have.
    [[noreturn]] void exit() const;

private:
    int signal_;
};

// Results go to standard output. Warnings go to standard error, and progress too if that is a terminal.
class Console final : public Feedback {
public:
    Console();

    void write(std::string_view bytes);
    template <class... Args>
    void line(fmt::format_string<Args...> format, Args &&...args) {
        write(fmt::format(format, std::forward<Args>(args)...) + "\n");
    }
    void flush();

    void error(const std::string &message);
    void warn(const std::string &message) override;
    void progress(std::string_view stage, uint64_t done, uint64_t total) override;
    void clear_progress();

    // From here on, Ctrl-C and its like make `progress` throw Stopped, so that temporary files are removed.
    static void defer_signals();

private:
    bool shows_progress_;
    bool shares_terminal_;
    size_t progress_width_ = 0;
    std::chrono::steady_clock::time_point next_progress_;
};

} // namespace ows::tools
