#include "cli/system.hpp"

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <shellapi.h> // It needs windows.h first.

#include <algorithm>
#include <cerrno>
#include <new>
#else
#include <unistd.h>
#endif

namespace ows::tools {

#ifdef _WIN32

namespace {

HANDLE handle_of(std::FILE *stream) { return reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream))); }

// The C runtime gives other codes than EPIPE for a pipe without a reader.
bool stream_failed(std::FILE *stream) {
    if (GetFileType(handle_of(stream)) == FILE_TYPE_PIPE) errno = EPIPE;
    return false;
}

// The console's code page belongs to the shell too, so it is left as it is.
bool write_console(HANDLE console, std::string_view text) {
    while (!text.empty()) {
        size_t size = std::min(text.size(), size_t{8192});
        for (int more = 0; more < 3 && size < text.size() && (text[size] & 0xC0) == 0x80; ++more) ++size;
        std::wstring wide(size, L'\0');
        const int bytes = static_cast<int>(size);
        const int count = MultiByteToWideChar(CP_UTF8, 0, text.data(), bytes, wide.data(), bytes);
        DWORD written = 0;
        if (!WriteConsoleW(console, wide.data(), static_cast<DWORD>(count), &written, nullptr)) {
            errno = EIO;
            return false;
        }
        text.remove_prefix(size);
    }
    return true;
}

} // namespace

// Those of main have lost whatever the system's code page lacks.
std::vector<std::string> program_arguments(int, char **) {
    int count = 0;
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &count);
    if (wide == nullptr) throw std::bad_alloc();
    std::vector<std::string> arguments;
    for (int at = 0; at < count; ++at) {
        const int size = WideCharToMultiByte(CP_UTF8, 0, wide[at], -1, nullptr, 0, nullptr, nullptr);
        std::string text(static_cast<size_t>(size), '\0');
        WideCharToMultiByte(CP_UTF8, 0, wide[at], -1, text.data(), size, nullptr, nullptr);
        arguments.emplace_back(text.c_str());
    }
    LocalFree(wide);
    return arguments;
}

void use_binary_streams() {
    for (std::FILE *stream : {stdin, stdout, stderr}) {
        if (!is_terminal(stream)) _setmode(_fileno(stream), _O_BINARY);
    }
}

// Not _isatty, which takes NUL for one.
bool is_terminal(std::FILE *stream) {
    DWORD mode = 0;
    return GetConsoleMode(handle_of(stream), &mode) != 0;
}

bool write_stream(std::FILE *stream, std::string_view bytes) {
    static const bool output_is_terminal = is_terminal(stdout);
    if (stream == stdout ? output_is_terminal : is_terminal(stream)) return write_console(handle_of(stream), bytes);
    if (std::fwrite(bytes.data(), 1, bytes.size(), stream) != bytes.size()) return stream_failed(stream);
    return stream == stdout || flush_stream(stream); // Redirected, standard error has a buffer.
}

bool flush_stream(std::FILE *stream) { return std::fflush(stream) == 0 || stream_failed(stream); }

#else

std::vector<std::string> program_arguments(int argc, char **argv) { return {argv, argv + argc}; }

void use_binary_streams() {}

bool is_terminal(std::FILE *stream) { return isatty(fileno(stream)) != 0; }

bool write_stream(std::FILE *stream, std::string_view bytes) {
    return std::fwrite(bytes.data(), 1, bytes.size(), stream) == bytes.size();
}

bool flush_stream(std::FILE *stream) { return std::fflush(stream) == 0; }

#endif

} // namespace ows::tools
