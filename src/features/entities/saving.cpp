#include "features/entities/entities.hpp"

namespace ows::entities {
namespace {

class ChangedEntities final : public save::RowBatch {
public:
    ChangedEntities(io::Payloads &payloads, const Table &table, std::span<const Slot> slots) : payloads_(payloads) {
        records_.reserve(slots.size());
        for (const Slot slot : slots) {
            const Record &record = records_.emplace_back(table[slot]);
            io::Payloads::share(record.payload);
            ++record.look->users;
        }
    }
    ~ChangedEntities() override {
        for (const Record &record : records_) {
            payloads_.release(record.payload);
            --record.look->users;
        }
    }

    void encode(const Emit &emit) const override {
        using save::Action;
        CellEncoder encoder;
        std::vector<std::string_view> names;
        for (const Record &record : records_) {
            if (record.destroyed) {
                // No chunk can hold a spawned entity, so there is nothing for a tombstone to hide.
                emit(record.id, record.cell,
                     record.id >> 62U == OWS_ENTITY_SPAWNED ? Action::remove : Action::tombstone, {});
                continue;
            }
            names.assign(record.look->given.begin(), record.look->given.end());
            const View view{record.id,         record.position, record.bounds,
                            record.look->type, names,           {record.data, record.size}};
            emit(record.id, record.cell, Action::put, encoder.encode({&view, 1}, {}));
        }
    }

private:
    io::Payloads &payloads_;
    std::vector<Record> records_;
};

} // namespace

std::unique_ptr<save::RowBatch> Entities::seal() {
    return unsaved_.empty() ? nullptr : std::make_unique<ChangedEntities>(payloads_, table_, unsaved_);
}

void Entities::committed(std::uint64_t revision) {
    weights_are_stale_ = weights_are_stale_ || !unsaved_.empty();
    std::erase_if(unsaved_, [&](Slot slot) {
        Record &record = table_[slot];
        if (record.revision > revision) return false;
        record.revision = 0;
        count_as_unsaved(record, false);
        // Not here: a flush commits in mid-frame, where the host may still use one that it has just spawned.
        if (!record.told) keep_for_now(slot);
        return true;
    });
}

} // namespace ows::entities
