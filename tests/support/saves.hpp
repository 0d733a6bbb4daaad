#pragma once

// The tests of saves run twice: on files, and with OWSTREAM_POSTGRES set by tools/scripts/postgres.py, in that
// database.

#include "support/temp_dir.hpp"

#include <doctest/doctest.h>

#include <cstdlib>

namespace ows::test {

// Null on files.
inline const char *database_url() { return std::getenv("OWSTREAM_POSTGRES"); } // NOLINT(concurrency-mt-unsafe)

// A place where nothing has been saved yet.
inline std::string new_save(const TempDir &dir) {
    static int next_schema = 0;
    if (database_url() == nullptr) return dir.path("game.save");
    return std::string(database_url()) + "?options=-csearch_path%3Ds" + std::to_string(next_schema++);
}

// Each opening of a database starts processes, so a test that opens one thousands of times plays fewer rounds there.
inline unsigned rounds_of(unsigned on_files) { return database_url() != nullptr ? on_files / 10 : on_files; }

// For a test of what only a file has, such as its bytes or its disk.
inline doctest::skip only_on_files() { return doctest::skip(database_url() != nullptr); }

} // namespace ows::test
