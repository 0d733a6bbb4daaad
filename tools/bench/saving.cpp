// What saving costs: durable writes beside bare SQLite, and the frames of a game that edits and moves things.

#include "save_files.hpp"

#include <owstream/entities.h>
#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace ows::bench {
namespace {

double seconds_in_sqlite(const std::string &path, std::span<const std::byte> bytes) {
    sqlite3 *database = nullptr;
    sqlite3_stmt *insert = nullptr;
    sqlite3_open(path.c_str(), &database);
    sqlite3_exec(database,
                 "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                 "CREATE TABLE chunks (key INTEGER PRIMARY KEY, bytes BLOB)",
                 nullptr, nullptr, nullptr);
    sqlite3_prepare_v2(database, "INSERT OR REPLACE INTO chunks VALUES (?, ?)", -1, &insert, nullptr);
    const double seconds = seconds_of([&] {
        for (std::size_t at = 0; at < bytes.size(); at += saved_chunk_bytes) {
            sqlite3_bind_int64(insert, 1, static_cast<sqlite3_int64>(at));
            sqlite3_bind_blob(insert, 2, &bytes[at], saved_chunk_bytes, nullptr);
            expect(sqlite3_step(insert) == SQLITE_DONE, "SQLite commits the chunk");
            sqlite3_reset(insert);
        }
    });
    sqlite3_finalize(insert);
    sqlite3_close(database);
    return seconds;
}

// One write a frame, and a flush at the end: the time is until the last is durable.
double seconds_in_owstream(const std::string &pack, const ScratchSave &save, std::span<const std::byte> bytes) {
    World world(pack, save.desc());
    return seconds_of([&] {
        for (int chunk = 0; chunk * saved_chunk_bytes < bytes.size(); ++chunk) {
            write_chunk(world, chunk % 64, chunk / 64, bytes.subspan(chunk * saved_chunk_bytes, saved_chunk_bytes));
            world.update(chunk * frame_s);
        }
        ok(ows_world_flush(world.get(), 30, nullptr, last_error()));
    });
}

} // namespace

void bench_saves(Results &results) {
    constexpr std::size_t chunks = 2000;
    const std::string pack = small_pack(results);
    const Bytes bytes = noise(chunks * saved_chunk_bytes);
    std::vector<double> ratios, ours, theirs;
    for (int round = 0; round < 7; ++round) {
        ours.push_back(chunks / seconds_in_owstream(pack, ScratchSave(results, "bench.save"), bytes));
        theirs.push_back(chunks / seconds_in_sqlite(ScratchSave(results, "bench.sqlite").path(), bytes));
        ratios.push_back(ours.back() / theirs.back());
    }
    results.add("saves_vs_sqlite", ratios);
    results.add("saves_owstream_chunks_per_s", ours);
    results.add("saves_sqlite_chunks_per_s", theirs);
}

void bench_editing(Results &results) {
    const std::string pack = small_pack(results);
    const Bytes bytes = noise(saved_chunk_bytes);
    std::vector<double> added_us;
    for (int round = 0; round < 5; ++round) {
        World plain(pack);
        const double plain_us = percentile(walk(plain, round, [](int, int) {}), 0.99);
        const ScratchSave save(results, "bench.save");
        World saving(pack, save.desc());
        added_us.push_back(
            percentile(walk(saving, round, [&](int x, int y) { write_chunk(saving, x, y, bytes); }), 0.99) - plain_us);
        expect(saving.stats().commits >= 10, "the edits are committed");
    }
    results.add("editing_adds_p99_us", added_us);
}

void bench_entities(Results &results) {
    constexpr std::uint32_t count = 10000;
    const ScratchSave save(results, "bench.save");
    World world(small_pack(results), save.desc());
    const ows_entity_layer_desc things{sizeof things, 0, "things", {4, 4, 0}, 0, 0, 0};
    std::uint32_t layer = 0;
    ok(ows_entity_layer_add(world.get(), &things, &layer, last_error()));

    // Each goes round its own circle at a quarter of a cell a second.
    const Bytes data = noise(16);
    std::vector<ows_entity> entities(count);
    std::vector<double> positions(std::size_t{3} * count);
    const auto place_all = [&](double time_s) {
        for (std::size_t i = 0; i < count; ++i) {
            const std::size_t row = i / 100;
            const double angle = static_cast<double>(i) + (time_s / 4);
            positions[3 * i] = 450 + static_cast<double>(i % 100) + (4 * std::cos(angle));
            positions[(3 * i) + 1] = 450 + static_cast<double>(row) + (4 * std::sin(angle));
        }
    };
    place_all(0);
    for (std::size_t i = 0; i < count; ++i) {
        entities[i].cell.layer = static_cast<std::uint8_t>(layer);
        std::copy_n(&positions[3 * i], 3, entities[i].position);
        entities[i].data = data.data();
        entities[i].size = static_cast<std::uint32_t>(data.size());
    }
    std::vector<std::uint64_t> ids(count);
    ok(ows_entity_spawn(world.get(), entities.data(), count, ids.data(), last_error()));
    world.wait(world.add(500, 500, 0, 60, OWS_SHAPE_BOX));

    std::vector<double> mean_ms, p99_ms;
    for (int round = 0, frame = 0; round < 5; ++round) {
        std::vector<double> times_ms;
        for (int step = 0; step < 300; ++step, rest()) {
            place_all(++frame * frame_s);
            times_ms.push_back(1e3 * seconds_of([&] {
                                   ok(ows_entity_move(world.get(), ids.data(), positions.data(), count, last_error()));
                                   world.update(frame * frame_s);
                               }));
        }
        mean_ms.push_back(mean(times_ms));
        p99_ms.push_back(percentile(times_ms, 0.99));
    }
    expect(world.stats().commits >= 10, "the moves are committed");
    results.add("entities_frame_mean_ms", mean_ms);
    results.add("entities_frame_p99_ms", p99_ms);
}

} // namespace ows::bench
