#include "save/sqlite/index.hpp"

#include "format/checksum.hpp"
#include "format/fields.hpp"

#include <algorithm>
#include <set>

namespace ows::save {
namespace {

constexpr std::uint64_t most_entry_bytes = 64U << 20U;

constexpr std::array get_entry = {"SELECT value FROM index_a WHERE key = ?", "SELECT value FROM index_b WHERE key = ?"};
constexpr std::array put_entry = {"REPLACE INTO index_a VALUES (?, ?)", "REPLACE INTO index_b VALUES (?, ?)"};
constexpr std::array erase_entry = {"DELETE FROM index_a WHERE key = ?", "DELETE FROM index_b WHERE key = ?"};
constexpr std::array scan_entries = {"SELECT key, value FROM index_a WHERE key > ? AND key < ? ORDER BY key",
                                     "SELECT key, value FROM index_b WHERE key > ? AND key < ? ORDER BY key"};

Key entry_seed(format::ByteView key, std::uint64_t frame, std::uint64_t size) noexcept {
    return RowCodec::seed_of(format::checksum(key, frame), static_cast<std::uint32_t>(size));
}

using format::as_text;

// As SQLite sorts them.
bool sorts_before(format::ByteView a, format::ByteView b) noexcept { return as_text(a) < as_text(b); }

} // namespace

std::optional<Index::Copy> Index::sound_copy(format::ByteView key, format::ByteView row) noexcept {
    try {
        format::FieldReader fields(row);
        Copy copy;
        copy.frame = fields.number();
        copy.size = fields.up_to<std::uint64_t>(most_entry_bytes);
        copy.seed = entry_seed(key, copy.frame, copy.size);
        copy.record = fields.rest();
        return RowCodec::is_sound(copy.seed, copy.record) ? std::optional(copy) : std::nullopt;
    } catch (const std::exception &) {
        return std::nullopt;
    }
}

bool Index::decode(const Copy &copy, format::Bytes &value) {
    value.resize(static_cast<std::size_t>(copy.size));
    return codec_.decode(copy.seed, copy.record, value) == nullptr;
}

std::optional<format::Bytes> Index::get(format::ByteView key) {
    std::uint64_t version = 0;
    return get(key, version);
}

std::optional<format::Bytes> Index::get(format::ByteView key, std::uint64_t &version) {
    const std::uint64_t known = version;
    std::optional<format::Bytes> value;
    std::uint64_t frame = 0;
    std::size_t damaged = 0;
    for (const char *sql : get_entry) {
        bool is_sound = true;
        const auto read = [&] {
            Query row(database_, sql, key);
            if (!row.next()) return;
            const std::optional<Copy> copy = sound_copy(key, row.bytes(0));
            // A row that damage had hidden while it was replaced may turn up again.
            if (copy && value && copy->frame <= frame) return;
            format::Bytes decoded;
            const std::uint64_t found = copy ? format::load<std::uint64_t>(copy->record.data()) | 1U : 0;
            is_sound = copy && (found == known || decode(*copy, decoded));
            if (!copy || !is_sound) return;
            value = std::move(decoded);
            frame = copy->frame;
            version = found;
        };
        damaged += damage_in(read) || !is_sound ? 1 : 0;
    }
    if (damaged == get_entry.size()) throw database_.damage("both copies of an entry of its index are wrong");
    return value;
}

void Index::put(format::ByteView key, format::ByteView value, std::uint64_t frame) {
    require(value.size() <= most_entry_bytes, "An entry of a save's index has at most 64 MiB.");
    format::FieldWriter fields;
    fields.number(frame);
    fields.number(value.size());
    format::Bytes row = fields.take();
    const format::ByteView record = codec_.encode(entry_seed(key, frame, value.size()), value);
    row.insert(row.end(), record.begin(), record.end());
    for (const char *sql : put_entry) Query(database_, sql, key, row).run();
}

void Index::erase(format::ByteView key) {
    for (const char *sql : erase_entry) Query(database_, sql, key).run();
}

// The sound entries of one copy, in order.
class Index::Cursor {
public:
    Cursor(Database &database, const char *sql, format::ByteView after)
        : key(after.begin(), after.end()), after_(key), end_{std::byte(std::to_integer<int>(after[0]) + 1)},
          rows_(database, sql, after_, end_) {
        advance();
    }

    void advance() {
        copy.reset();
        const auto read = [&] {
            while (!copy && rows_.next()) {
                const format::ByteView found = rows_.bytes(0);
                const bool is_in_order = sorts_before(key, found) && found[0] == after_[0];
                copy = is_in_order ? sound_copy(found, rows_.bytes(1)) : std::nullopt;
                if (copy) key.assign(found.begin(), found.end());
                if (!copy) unsound.emplace(as_text(found));
            }
        };
        is_broken = damage_in(read).has_value();
    }

    format::Bytes key;
    std::optional<Copy> copy; // Empty at the end.
    std::set<std::string> unsound;
    bool is_broken = false;

private:
    format::Bytes after_, end_;
    Query rows_;
};

bool Index::scan(format::ByteView after, const Visit &visit, const OnFlaw &on_flaw) {
    Cursor a(database_, scan_entries[0], after), b(database_, scan_entries[1], after);
    format::Bytes key, value;
    bool goes_on = true, has_flaw = false;
    while (goes_on && (a.copy || b.copy)) {
        const bool has_a = a.copy && !(b.copy && sorts_before(b.key, a.key));
        const bool has_b = b.copy && !(a.copy && sorts_before(a.key, b.key));
        const Cursor &best = has_a && (!has_b || a.copy->frame >= b.copy->frame) ? a : b;
        key = best.key;
        has_flaw = has_flaw || has_a != has_b;
        if (best.copy && decode(*best.copy, value)) {
            goes_on = visit(key, value);
        } else {
            on_flaw(true);
        }
        if (has_a && goes_on) a.advance();
        if (has_b && goes_on) b.advance();
    }
    for (const std::string &wrong : a.unsound) {
        if (b.unsound.contains(wrong) && (goes_on || wrong < as_text(key))) on_flaw(true);
    }
    if (a.is_broken && b.is_broken) on_flaw(true);
    if (has_flaw || a.is_broken != b.is_broken || a.unsound != b.unsound) on_flaw(false);
    return goes_on;
}

} // namespace ows::save
