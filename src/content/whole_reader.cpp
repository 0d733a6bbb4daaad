#include "content/whole_reader.hpp"

#include "base/messages.hpp"

namespace ows::content {

Order WholeReader::place_of(const Key &key) const noexcept {
    return order_of(key, BrickShape(catalog_.schema().layers[key.layer].cell_size));
}

const std::vector<Key> &WholeReader::changed_keys() {
    const pack::Schema &schema = catalog_.schema();
    const decltype(changed_as_of_) now{journal_.revision(), journal_.durable_revision(),
                                       schema.layers.size() + schema.spaces.size()};
    if (changed_as_of_ == now) return changed_;
    changed_.clear();
    journal_.index().list(changed_);
    journal_.unsaved().for_each([this](const Key &key, const auto &) { changed_.push_back(key); });
    if (origins_.rows() != nullptr) origins_.rows()->list_cells(changed_);
    std::vector<std::pair<Order, Key>> placed;
    placed.reserve(changed_.size());
    for (const Key &key : changed_) placed.emplace_back(place_of(key), key);
    std::ranges::sort(placed, {}, &std::pair<Order, Key>::first);
    std::ranges::transform(placed, changed_.begin(), &std::pair<Order, Key>::second);
    changed_.erase(std::unique(changed_.begin(), changed_.end()), changed_.end());
    changed_as_of_ = now;
    return changed_;
}

std::uint32_t WholeReader::list(std::optional<Key> after, std::span<ows_chunk_entry> entries) {
    const std::vector<Key> &changed = changed_keys();
    const auto in_order = [this](const Key &a, const Key &b) { return precedes(a, b); };
    auto edit = after ? std::upper_bound(changed.begin(), changed.end(), *after, in_order) : changed.begin();
    std::uint32_t count = 0;
    const auto add = [&](const Key &key, const pack::Location *where) {
        if (const auto found = origins_.has_rows(key) ? std::nullopt : journal_.find(key)) {
            if (!found->deleted) entries[count++] = {key, found->size - (4U * found->asset_count), 0, 0};
        } else if (where != nullptr) {
            entries[count++] = {key, where->raw_bytes - (4U * where->asset_count), where->stored_bytes, 0};
        } else if (origins_.has_rows(key)) {
            entries[count++] = {key, 0, 0, 0};
        }
    };
    std::vector<pack::Listed> packed;
    do {
        scanner_.list(after, entries.size(), packed);
        for (const auto &[key, where] : packed) {
            for (; edit != changed.end() && count < entries.size() && precedes(*edit, key); ++edit) add(*edit, nullptr);
            if (count == entries.size()) return count;
            if (edit != changed.end() && *edit == key) ++edit;
            add(key, &where);
            after = key;
        }
    } while (!packed.empty() && count < entries.size());
    for (; edit != changed.end() && count < entries.size(); ++edit) add(*edit, nullptr);
    return count;
}

io::Payload &WholeReader::hold(io::Payload *payload) {
    payloads_.release(std::exchange(held_, payload));
    if (payload == nullptr) throw Error(OWS_ERROR_NO_MEMORY, "The allocator has no memory for that chunk.");
    // A tool's copy holds nothing of the budget.
    payload->is_budgeted = false;
    return *payload;
}

std::optional<std::span<const std::byte>> WholeReader::read(const Key &key) {
    const std::optional<save::Journal::Found> found = journal_.find(key);
    if (!found) {
        const auto content = scanner_.read(key);
        return content ? std::optional(content->bytes) : std::nullopt;
    }
    if (found->deleted) return std::nullopt;
    io::Payload &payload = hold(payloads_.make_unbudgeted(found->size));
    payload.asset_count = found->asset_count;
    if (found->payload != nullptr) {
        std::ranges::copy(found->payload->bytes(), payload.bytes().begin());
    } else {
        backend_.read_chunk(catalog_.schema(), journal_.index().numbering()->to_save(key), payload);
    }
    return payload.host_bytes();
}

StoredCell WholeReader::read_stored_cell(const Key &cell) {
    const auto content = scanner_.read(cell);
    const std::span<const std::byte> chunk = content ? content->bytes : std::span<const std::byte>();
    const pack::Location where{.raw_bytes = static_cast<std::uint32_t>(chunk.size())};
    io::Payload &payload = hold(origins_.make_stored_cell(cell, where));
    std::ranges::copy(chunk, payload.bytes().begin());
    const StoredCell stored(payload, where);
    read_saved_rows(backend_, journal_.index().numbering()->to_save(cell), stored);
    if (const char *damage = origins_.rows()->check(stored)) {
        throw Error(OWS_ERROR_CORRUPT, "The " + catalog_.schema().describe(cell) + " is corrupt: " + damage + ".");
    }
    return stored;
}

const char *WholeReader::find_fault(const Key &key, std::span<const std::byte> chunk) const {
    if (!origins_.has_rows(key)) return catalog_.schema().find_fault(key, chunk);
    const pack::Location where{.raw_bytes = static_cast<std::uint32_t>(chunk.size())};
    io::Payload *copy = payloads_.make_unbudgeted(where.raw_bytes);
    if (copy == nullptr) throw std::bad_alloc();
    std::ranges::copy(chunk, copy->bytes().begin());
    const char *fault = origins_.rows()->check({*copy, where});
    payloads_.release(copy);
    return fault;
}

std::uint64_t WholeReader::decode_changed_cells(const Damage &on_damage) {
    const pack::Schema &schema = catalog_.schema();
    const std::string &save = journal_.index().path();
    std::uint64_t damaged = 0;
    for (const Key &key : changed_keys()) {
        try {
            if (origins_.has_rows(key)) {
                read_stored_cell(key);
            } else if (const auto chunk = schema.layers[key.layer].check != nullptr ? read(key) : std::nullopt) {
                schema.check_chunk(key, *chunk, in_quotes(save));
            }
        } catch (const Error &failure) {
            if (failure.status() != OWS_ERROR_CORRUPT) throw;
            ++damaged;
            on_damage(&key, failure.what());
        }
    }
    return damaged;
}

std::uint64_t WholeReader::verify(const Damage &on_damage,
                                  const std::function<void(std::uint64_t, std::uint64_t)> &on_progress) {
    std::uint64_t damaged = scanner_.verify(on_damage, on_progress, std::bind_front(&WholeReader::find_fault, this));
    if (journal_.index().path().empty()) return damaged;
    damaged += backend_.file().verify([&](const std::string &message) { on_damage(nullptr, message); });
    // Reading the cells would meet that damage, and count it again.
    if (damaged > 0) return damaged;
    // With a reader of its own, so that what the host last read stays valid.
    return WholeReader(catalog_, files_, origins_, journal_, backend_, payloads_).decode_changed_cells(on_damage);
}

} // namespace ows::content
