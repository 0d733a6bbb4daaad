#include "save/saved_records.hpp"

namespace ows::save {

void SavedRecords::load(Reader &reader, const OnDamage &on_damage) {
    const auto take = [this](std::string_view name, format::Bytes bytes) {
        content_bytes_ += bytes.size();
        records_.emplace_hint(records_.end(), name, std::make_shared<const format::Bytes>(std::move(bytes)));
    };
    reader.for_each_record(take, [&](const Damage &damage) {
        if (damage.kind == OWS_DAMAGED_RECORD) take(*damaged_.insert(damage.record).first, {});
        on_damage(damage);
    });
}

void SavedRecords::set(const std::string &name, Bytes bytes) {
    Change *&change = unsaved_[name];
    if (!log_.is_open(change)) change = &log_.add({name, nullptr});
    change->bytes = bytes;
    learn(name, std::move(bytes));
}

void SavedRecords::learn(const std::string &name, Bytes bytes, bool is_damaged) {
    damaged_.erase(name);
    if (is_damaged) damaged_.insert(name);
    if (const Bytes old = find(name)) content_bytes_ -= old->size();
    if (bytes != nullptr) {
        content_bytes_ += bytes->size();
        records_[name] = std::move(bytes);
    } else {
        records_.erase(name);
    }
}

SavedRecords::Bytes SavedRecords::find(std::string_view name) const {
    const auto found = records_.find(name);
    return found != records_.end() ? found->second : nullptr;
}

bool SavedRecords::tidy() {
    const auto conclude = [this](const Change &change) {
        const auto newest = unsaved_.find(change.name);
        if (newest != unsaved_.end() && newest->second == &change) unsaved_.erase(newest);
    };
    const auto retry = [this](const Change &change) {
        const auto newest = unsaved_.find(change.name);
        if (newest != unsaved_.end() && newest->second == &change) newest->second = &log_.add(change);
    };
    return log_.tidy(conclude, retry, [](const Change &) {});
}

std::size_t SavedRecords::bytes() const noexcept {
    // A node of a map, with a name and a shared block.
    constexpr std::size_t entry_bytes = 160;
    return content_bytes_ + (entry_bytes * (records_.size() + log_.size()));
}

} // namespace ows::save
