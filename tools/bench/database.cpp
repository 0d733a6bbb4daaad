// What one PostgreSQL carries: durable writes beside bare upserts, and the rates that sizing a cluster starts from.

#include "save_files.hpp"

#include <libpq-fe.h>
#include <owstream/leases.h>

#include <cstdlib>
#include <map>
#include <memory>

namespace ows::bench {
namespace {

constexpr int row_cells = 100, chunk_count = 10000, entity_count = 50000;

// An empty schema of the database that tools/scripts/postgres.py has started.
std::string new_schema_url() {
    static int next = 0;
    const char *url = std::getenv("OWSTREAM_POSTGRES"); // NOLINT(concurrency-mt-unsafe)
    expect(url != nullptr, "OWSTREAM_POSTGRES is set, as by tools/dev bench");
    return std::string(url) + "?options=-csearch_path%3Ds" + std::to_string(next++);
}

// One prepared upsert for each chunk, all in one pipeline and one transaction, into a table that compresses nothing.
class BareUpserts {
public:
    BareUpserts() {
        PQclear(PQexec(session_.get(), R"(
            CREATE TABLE chunks (key int PRIMARY KEY, bytes bytea) WITH (toast_tuple_target = 8160);
            ALTER TABLE chunks ALTER bytes SET STORAGE EXTERNAL)"));
        PQclear(PQprepare(session_.get(), "",
                          "INSERT INTO chunks VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET bytes = excluded.bytes",
                          0, nullptr));
        expect(PQenterPipelineMode(session_.get()) == 1, "the baseline has its database");
    }

    void write(std::span<const std::byte> bytes) {
        for (int chunk = 0; chunk < chunk_count; ++chunk) {
            const std::string key = std::to_string(chunk);
            const std::array values{key.c_str(), reinterpret_cast<const char *>(&bytes[chunk * saved_chunk_bytes])};
            const std::array lengths{0, static_cast<int>(saved_chunk_bytes)}, formats{0, 1};
            PQsendQueryPrepared(session_.get(), "", 2, values.data(), lengths.data(), formats.data(), 1);
        }
        PQpipelineSync(session_.get());
        for (int chunk = 0; chunk < chunk_count; ++chunk) {
            expect(next_status() == PGRES_COMMAND_OK, "the baseline writes the chunk");
            next_status();
        }
        expect(next_status() == PGRES_PIPELINE_SYNC, "the baseline commits");
    }

private:
    ExecStatusType next_status() {
        const std::unique_ptr<PGresult, decltype(&PQclear)> result(PQgetResult(session_.get()), PQclear);
        return PQresultStatus(result.get());
    }

    std::unique_ptr<PGconn, decltype(&PQfinish)> session_{PQconnectdb(new_schema_url().c_str()), PQfinish};
};

// One of several servers. It holds the hundred zones of 10 by 10 cells that its observer requires.
class ZoneServer {
public:
    explicit ZoneServer(const std::string &url, std::int32_t workers = 0) : world("", describe(url, workers)) {
        add_ground_layer(world);
        layer = add_entity_layer(world, {1, 1, 0});
    }

    void take_zones() {
        constexpr double middle = row_cells / 2.0;
        world.wait(world.add(middle, middle, 0, middle - 0.5, OWS_SHAPE_BOX));
    }

    // One write a frame, and a flush at the end.
    void write(std::span<const std::byte> bytes, int count) {
        for (int chunk = 0; chunk < count; ++chunk) {
            write_chunk(world, chunk % row_cells, chunk / row_cells,
                        bytes.subspan(chunk * saved_chunk_bytes, saved_chunk_bytes));
            world.update(time_s += frame_s);
        }
        flush(world);
    }

    static inline double clock_s = 0; // Only for one that has no workers.
    World world;
    std::uint8_t layer = 0;
    double time_s = 0;

private:
    static ows_world_desc describe(const std::string &url, std::int32_t workers) {
        auto desc = sized<ows_world_desc>();
        desc.save = url.c_str();
        desc.zone_size[0] = desc.zone_size[1] = 10;
        desc.workers = workers;
        if (desc.workers != 0) desc.clock = [](void *) { return clock_s; };
        return desc;
    }
};

double entity_moves_per_s(ZoneServer &server) {
    std::vector<double> positions;
    for (int entity = 0; entity < entity_count; ++entity)
        positions.insert(positions.end(), {(entity % row_cells) + 0.1, (entity / row_cells % row_cells) + 0.5, 0});
    const std::vector<std::uint64_t> ids = spawn_at(server.world, server.layer, positions);
    while (server.world.entities_come < entity_count) server.world.update(server.time_s += frame_s);
    flush(server.world);
    constexpr int commits = 3;
    return commits * entity_count / seconds_of([&] {
               for (int commit = 0; commit < commits; ++commit) {
                   for (std::size_t at = 0; at < positions.size(); at += 3) positions[at] += 0.2;
                   ok(ows_entity_move(server.world.get(), ids.data(), positions.data(), entity_count, last_error()));
                   flush(server.world);
               }
           });
}

// Ten times a second, a server asks what has changed in its zones.
double survey_ms(const std::string &url) {
    constexpr int surveys = 200;
    ZoneServer server(url, OWS_NONE);
    server.take_zones();
    return 1e3 / surveys * seconds_of([&] {
               for (int survey = 0; survey < surveys; ++survey) {
                   server.world.update(ZoneServer::clock_s += 0.11);
                   ok(ows_world_run_jobs(server.world.get(), 0, nullptr, last_error()));
               }
           });
}

} // namespace

void bench_database(Results &results) {
    constexpr int small_commits = 200;
    const Bytes bytes = noise(chunk_count * saved_chunk_bytes);
    std::map<std::string, std::vector<double>> figures;
    for (int round = 0; round < 5; ++round) {
        const std::string url = new_schema_url();
        BareUpserts bare;
        {
            ZoneServer server(url);
            server.take_zones();
            // The first time adds the rows, and the second replaces them.
            for (const std::string kind : {"", "rewrites_"}) {
                const double ours = chunk_count / seconds_of([&] { server.write(bytes, chunk_count); });
                const double theirs = chunk_count / seconds_of([&] { bare.write(bytes); });
                figures["postgres_" + kind + "vs_pipeline"].push_back(ours / theirs);
                figures["postgres_" + kind + "owstream_chunks_per_s"].push_back(ours);
                figures["postgres_" + kind + "pipeline_chunks_per_s"].push_back(theirs);
            }
            figures["postgres_small_commit_ms"].push_back(1e3 / small_commits * seconds_of([&] {
                                                              for (int commit = 0; commit < small_commits; ++commit)
                                                                  server.write(bytes, 1);
                                                          }));
        }
        ZoneServer reader(url);
        figures["postgres_chunk_reads_per_s"].push_back(chunk_count / seconds_of([&] { reader.take_zones(); }));
        expect(reader.world.loads >= chunk_count, "every chunk is read back");
        figures["postgres_entity_moves_per_s"].push_back(entity_moves_per_s(reader));
        figures["postgres_survey_ms"].push_back(survey_ms(new_schema_url()));
    }
    for (const auto &[name, samples] : figures) results.add(name, samples);
}

} // namespace ows::bench
