#include "save/sqlite/format1.hpp"

#include "format/checksum.hpp"
#include "format/entity_body.hpp"
#include "format/manifest.hpp"
#include "save/provenance.hpp"
#include "save/sqlite/table_writer.hpp"

#include <charconv>

namespace ows::save {
namespace {

using format::ByteView;
using format::expect;

constexpr std::uint64_t tombstone_size = ~std::uint64_t{0};
constexpr std::uint64_t most_batch_bytes = 8U << 20U;
constexpr std::uint64_t most_batch_things = 50000;
constexpr const char *over_limit = "it gives a chunk or an entity more than 256 MiB";

std::uint64_t entry_checksum(ByteView name, std::initializer_list<std::uint64_t> numbers) noexcept {
    return format::checksum(std::as_bytes(std::span(numbers.begin(), numbers.size())), format::checksum(name));
}

entry::Head read_format1_head(Database &old) {
    check_schema(old, format1_schema);
    Query row(old, "SELECT name, next_row_id, layers, spaces, chunks, cell_rows, records, checksum FROM world");
    if (!row.next()) throw old.damage("its world's entry is missing");
    const auto at = [&](int column) { return row.number(column); };
    if (entry_checksum(row.bytes(0), {at(1), at(2), at(3), at(4), at(5), at(6)}) != at(7))
        throw old.damage("its world's entry has a wrong checksum");
    if (row.text(0).size() > OWS_MAX_NAME_BYTES) throw old.damage("a name is longer than 1024 bytes");
    if (at(2) > OWS_MAX_LAYERS) throw old.damage("it has more than 255 layers");
    if (at(3) > OWS_MAX_SPACES) throw old.damage("it has more than 65,535 spaces");
    return {.summary = {std::string(row.text(0)), 0, 0, at(1), at(4), at(5), at(6)}, .layers = at(2), .spaces = at(3)};
}

SavedNames read_format1_names(Database &old, const entry::Head &head) {
    SavedNames names;
    for (Query row(old, "SELECT name, cell_size, format, parameters, checksum FROM layers ORDER BY number");
         row.next();) {
        const auto hash = [&](int column) { return format::checksum(row.bytes(column)); };
        const std::string name = entry::checked_name(row.text(0));
        expect(row.bytes(1).size() == sizeof(Vec3) &&
                   entry_checksum(row.bytes(0), {names.layers.size(), hash(1), hash(2), hash(3)}) == row.number(4),
               "the entry of a layer is wrong");
        names.layers.push_back({name,
                                format::load<Vec3>(row.bytes(1).data()),
                                std::string(row.text(2)),
                                {row.bytes(3).begin(), row.bytes(3).end()}});
        entry::check(names.layers.back());
    }
    for (Query row(old, "SELECT name, checksum FROM spaces ORDER BY number"); row.next();) {
        names.spaces.push_back(entry::checked_name(row.text(0)));
        expect(entry_checksum(row.bytes(0), {names.spaces.size() - 1}) == row.number(1),
               "the entry of a space is wrong");
    }
    expect(names.layers.size() == head.layers && names.spaces.size() == head.spaces, "a layer or a space is missing");
    return names;
}

class Converter {
public:
    Converter(Database &old, Tables &to, const entry::Head &head, const OnDamage &on_loss,
              const OnProgress &on_progress)
        : old_(old), codec_(to.codec), writer_(to), summary_(head.summary), names_(read_format1_names(old, head)),
          on_loss_(on_loss), on_progress_(on_progress) {}

    void run() {
        convert("SELECT name, checksum, bytes, rowid FROM records", &Converter::take_record, summary_.records,
                " records");
        convert("SELECT key, size, asset_count, base_stack, base_content, checksum FROM chunks", &Converter::take_chunk,
                summary_.chunks, " chunks");
        convert("SELECT id, cell, size, checksum, bytes_checksum, bytes FROM cell_rows", &Converter::take_entity,
                summary_.entities, " entities");
        writer_.finish();
    }

private:
    void lose(const std::string &cause) const {
        if (!on_loss_) throw old_.damage(cause);
        on_loss_({.cause = cause});
    }

    void convert(const char *sql, void (Converter::*take)(const Query &), std::uint64_t expected, const char *what) {
        std::uint64_t found = 0;
        Query rows(old_, sql);
        for (bool has_row = false; !damage_in([&] { has_row = rows.next(); }) && has_row; ++found) {
            try {
                (this->*take)(rows);
            } catch (const format::Malformed &fault) {
                lose(fault.what());
            }
            if (++done_ % most_batch_things == 0 || batch_.kept_bytes >= most_batch_bytes) write_batch();
        }
        if (found != expected) lose("it has " + std::to_string(found) + " of its " + std::to_string(expected) + what);
        write_batch();
    }

    void write_batch() {
        batch_.names = &names_;
        batch_.next_id = summary_.next_id;
        batch_.stack = stack_;
        writer_.apply(std::exchange(batch_, {}));
        const std::uint64_t total = summary_.records + summary_.chunks + summary_.entities;
        if (on_progress_) on_progress_(std::min(done_, total), total);
    }

    [[nodiscard]] Key key_of(ByteView stored) const {
        format::Bytes key = entry::key(entry::Kind::brick);
        key.insert(key.end(), stored.begin(), stored.end());
        const Key cell = entry::cell_in(key);
        expect(names_.has(cell) && names_.shape_of(cell).holds(cell), "a cell lies in no layer");
        return cell;
    }

    void take_record(const Query &row) {
        const std::string name = entry::checked_record_name(row.text(0));
        const ByteView bytes = row.bytes(2);
        expect((record_bytes_ += bytes.size()) <= OWS_MAX_SAVED_BYTES, "its records have more than 256 MiB");
        const bool is_lost = entry_checksum(row.bytes(0), {format::checksum(bytes)}) != row.number(1);
        if (is_lost) {
            // The checksum covers the name too, and the table's own index has a second copy of that.
            Query same(old_, "SELECT rowid FROM records WHERE name = ?", row.text(0));
            expect(same.next() && same.number(0) == row.number(3), "the name of a record is wrong");
        }
        batch_.records.push_back({name, Action::put, batch_.keep({bytes.begin(), bytes.end()}), is_lost});
        for (std::size_t layer = 0; layer < names_.layers.size() && name.starts_with(format::own_record_prefix);
             ++layer) {
            if (is_lost || name != generator_record(names_.layers[layer].name)) continue;
            const auto *digits = reinterpret_cast<const char *>(bytes.data());
            std::from_chars(digits, digits + bytes.size(), versions_[layer]);
        }
    }

    void take_chunk(const Query &row) {
        const std::uint64_t size = row.number(1), asset_count = row.number(2), stack = row.number(3);
        expect(entry_checksum(row.bytes(0), {size, asset_count, stack, row.number(4)}) == row.number(5),
               "an entry of its index of chunks is wrong");
        expect(size == tombstone_size || size <= OWS_MAX_SAVED_BYTES, over_limit);
        expect(asset_count <= format::max_chunk_assets, "a chunk needs more than 65,535 assets");
        Changes::Chunk chunk{key_of(row.bytes(0)), size == tombstone_size ? Action::tombstone : Action::put};
        chunk.written_s = now_s_;
        chunk.generator_version = versions_[chunk.key.layer];
        chunk.base = stack != 0 ? row.number(4) : unknown_base;
        if (stack != 0) stack_ = stack_.value_or(stack) == stack ? stack : 0;
        bool is_sound = chunk.action != Action::put;
        if (!is_sound)
            static_cast<void>(damage_in([&] { is_sound = read_bytes(row.bytes(0), size, asset_count, chunk); }));
        if (!is_sound) {
            chunk.assets.clear();
            chunk.lost_size = std::max(static_cast<std::uint32_t>(size), 1U);
        }
        batch_.chunks.push_back(std::move(chunk));
    }

    bool read_bytes(ByteView key, std::uint64_t size, std::uint64_t asset_count, Changes::Chunk &chunk) {
        Query row(old_, "SELECT assets, assets_checksum, record FROM chunk_bytes WHERE key = ?", key);
        if (!row.next() || entry_checksum(key, {size, format::checksum(row.bytes(0))}) != row.number(1)) return false;
        std::string_view names = row.text(0);
        for (std::size_t end = 0; chunk.assets.size() < asset_count && (end = names.find('\0')) != names.npos;) {
            chunk.assets.emplace_back(names.substr(0, end));
            names.remove_prefix(end + 1);
        }
        const ByteView record = row.bytes(2);
        if (chunk.assets.size() != asset_count || !RowCodec::is_sound(chunk.key, record)) return false;
        format::Bytes bytes(static_cast<std::size_t>(size));
        if (codec_.decode(chunk.key, record, bytes) != nullptr) return false;
        chunk.bytes = batch_.keep(std::move(bytes));
        if (size <= Blob::part_bytes) chunk.record = batch_.keep({record.begin(), record.end()});
        return true;
    }

    void take_entity(const Query &row) {
        const std::uint64_t id = row.number(0), size = row.number(2);
        expect(entry_checksum(row.bytes(1), {id, size}) == row.number(3) && id != 0 && id >> 62U < 3,
               "an entry of its index of entities is wrong");
        expect(size == tombstone_size || size <= OWS_MAX_SAVED_BYTES, over_limit);
        Changes::Entity &entity = batch_.entities.emplace_back(
            Changes::Entity{id, size == tombstone_size ? Action::tombstone : Action::put, false, key_of(row.bytes(1))});
        entity.written_s = now_s_;
        // Copied to align it. With no body, an entity is saved as damaged.
        const format::Bytes bytes(row.bytes(5).begin(), row.bytes(5).end());
        if (bytes.size() != size || format::checksum(bytes, row.number(3)) != row.number(4) ||
            entities::check_cell(bytes) != nullptr)
            return;
        entities::decode_cell(bytes, {}, scratch_, [&](const entities::View &view) {
            if (view.id != id) return;
            format::Bytes body;
            entities::append_body(view, body);
            entity.body = batch_.keep(std::move(body));
            entity.position = view.position;
        });
    }

    Database &old_;
    RowCodec &codec_;
    TableWriter writer_;
    const Summary summary_;
    const SavedNames names_;
    const OnDamage &on_loss_;
    const OnProgress &on_progress_;
    const std::int64_t now_s_ = wall_time_s();
    Changes batch_;
    std::array<std::uint32_t, 256> versions_{};
    std::optional<std::uint64_t> stack_; // That of all chunks so far, or 0 if they differ.
    std::uint64_t done_ = 0, record_bytes_ = 0;
    std::vector<std::string_view> scratch_;
};

} // namespace

Summary read_format1_summary(Database &old) { return read_format1_head(old).summary; }

void convert_format1(Database &old, Draft &draft, const OnDamage &on_loss, const OnProgress &on_progress) {
    const entry::Head head = read_format1_head(old);
    draft.set_head({{head.summary.world_name}});
    try {
        Converter(old, draft.tables(), head, on_loss, on_progress).run();
    } catch (const format::Malformed &fault) {
        throw old.damage(fault.what());
    }
}

} // namespace ows::save
