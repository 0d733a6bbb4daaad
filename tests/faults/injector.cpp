#include "faults/injector.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>

namespace ows::faults {
namespace {

Plan the_plan;
std::atomic<bool> counting = false, failing = false, failed = false;
std::atomic<std::uint64_t> calls_made = 0;
std::atomic<std::int64_t> blocks_out = 0;
// So that the library's own threads need no telling.
thread_local Running::Whose whose_code = Running::library;
sqlite3_mem_methods sqlite_memory;
std::uintptr_t zstd_start = 0, zstd_end = 0; // Of its code.

int find_zstd(dl_phdr_info *library, std::size_t, void *) {
    for (int i = 0; i < library->dlpi_phnum && std::strstr(library->dlpi_name, "libzstd") != nullptr; ++i) {
        if ((library->dlpi_phdr[i].p_flags & PF_X) == 0) continue;
        zstd_start = library->dlpi_addr + library->dlpi_phdr[i].p_vaddr;
        zstd_end = zstd_start + library->dlpi_phdr[i].p_memsz;
    }
    return 0;
}

void *new_block(std::size_t size) noexcept {
    if (fails(Kind::heap)) return nullptr;
    ++blocks_out;
    return std::malloc(size > 0 ? size : 1);
}

void delete_block(void *block) noexcept {
    if (block != nullptr) --blocks_out;
    std::free(block);
}

template <class Function>
Function *next_named(Function *, const char *name) noexcept {
    return reinterpret_cast<Function *>(dlsym(RTLD_NEXT, name));
}

bool disk_fails(int code) noexcept {
    if (!fails(Kind::disk)) return false;
    errno = code;
    return true;
}

} // namespace

void install() {
    whose_code = Running::test;
    dl_iterate_phdr(find_zstd, nullptr);
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &sqlite_memory);
    sqlite3_mem_methods counted = sqlite_memory;
    counted.xMalloc = [](int size) -> void * {
        if (fails(Kind::malloc)) return nullptr;
        ++blocks_out;
        return sqlite_memory.xMalloc(size);
    };
    counted.xRealloc = [](void *block, int size) {
        return fails(Kind::malloc) ? nullptr : sqlite_memory.xRealloc(block, size);
    };
    counted.xFree = [](void *block) {
        --blocks_out;
        sqlite_memory.xFree(block);
    };
    if (sqlite3_config(SQLITE_CONFIG_MALLOC, &counted) != SQLITE_OK) complain("SQLite's allocator was not replaced");
}

void arm(const Plan &plan) {
    the_plan = plan;
    calls_made = 0;
    failed = false;
    failing = plan.nth != 0;
    counting = true;
}

const Plan &plan() { return the_plan; }

void let_up() {
    if (the_plan.mode == Mode::spell && failed) failing = false;
}

std::uint64_t disarm() {
    counting = failing = false;
    return calls_made;
}

bool fails(Kind kind) {
    if (whose_code == Running::test || !counting || kind != the_plan.kind) return false;
    const std::uint64_t number = ++calls_made;
    if (!failing || number < the_plan.nth) return false;
    failed = true;
    if (the_plan.mode == Mode::once) failing = false;
    return true;
}

bool has_failed() { return failed; }
bool is_excused() { return failed && counting; }
bool is_calm() { return !failing; }
std::int64_t live_blocks() { return blocks_out; }

Running::Running(Whose whose) noexcept : before_(whose_code) { whose_code = whose; }
Running::~Running() { whose_code = before_; }

} // namespace ows::faults

using namespace ows::faults;

[[gnu::noinline]] void *operator new(std::size_t size) {
    if (void *block = new_block(size)) return block;
    throw std::bad_alloc();
}
[[gnu::noinline]] void *operator new[](std::size_t size) { return operator new(size); }
[[gnu::noinline]] void *operator new(std::size_t size, const std::nothrow_t &) noexcept { return new_block(size); }
[[gnu::noinline]] void operator delete(void *block) noexcept { delete_block(block); }
[[gnu::noinline]] void operator delete(void *block, std::size_t) noexcept { delete_block(block); }
[[gnu::noinline]] void operator delete[](void *block) noexcept { delete_block(block); }
[[gnu::noinline]] void operator delete[](void *block, std::size_t) noexcept { delete_block(block); }

// A program's own definitions come before the C library's, for its shared libraries too.
#define OWS_REAL(name) static const auto real = next_named(&(name), #name)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-identifier-naming)
extern "C" {

int open64(const char *path, int flags, ...) {
    OWS_REAL(open64);
    va_list rest;
    va_start(rest, flags);
    const mode_t mode = (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return disk_fails(EMFILE) ? -1 : real(path, flags, mode);
}

ssize_t pread64(int file, void *into, size_t size, off64_t offset) {
    OWS_REAL(pread64);
    return disk_fails(EIO) ? -1 : real(file, into, size, offset);
}

// The write that fails gets half way.
ssize_t pwrite64(int file, const void *bytes, size_t size, off64_t offset) {
    OWS_REAL(pwrite64);
    if (!fails(Kind::disk)) return real(file, bytes, size, offset);
    real(file, bytes, size / 2, offset);
    errno = ENOSPC;
    return -1;
}

// No power is cut here, so there is no need to wait for the disk.
int fsync(int) { return disk_fails(EIO) ? -1 : 0; }
int fdatasync(int) { return disk_fails(EIO) ? -1 : 0; }

int ftruncate64(int file, off64_t size) noexcept {
    OWS_REAL(ftruncate64);
    return disk_fails(EIO) ? -1 : real(file, size);
}

int rename(const char *from, const char *to) noexcept {
    OWS_REAL(rename);
    return disk_fails(EIO) ? -1 : real(from, to);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *), void *user) noexcept {
    OWS_REAL(pthread_create);
    return fails(Kind::thread) ? EAGAIN : real(thread, attributes, start, user);
}

#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
void *__libc_malloc(size_t size);

void *malloc(size_t size) noexcept {
    const auto caller = reinterpret_cast<std::uintptr_t>(__builtin_return_address(0));
    if (caller >= zstd_start && caller < zstd_end && fails(Kind::malloc)) {
        errno = ENOMEM;
        return nullptr;
    }
    return __libc_malloc(size);
}
#endif
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-identifier-naming)
