#pragma once

#include "base/ring.hpp"
#include "features/entities/table.hpp"

#include <owstream/entities.h>

#include <vector>

namespace ows::entities {

// Disappearances that no longer need their records, so that those can be changed at once and appear again behind them.
class Withdrawals {
public:
    [[nodiscard]] bool empty() const noexcept { return waiting_.empty(); }

    // `entity` points into the record's look and payload.
    void add(const ows_entity &entity, const Record &record) {
        waiting_.push({entity, record.look, record.payload});
        ++record.look->users;
        io::Payloads::share(record.payload);
    }

    // Fills `batch` up to `most`. The payloads go to `retired`, and the looks last until the next sweep.
    void take(std::vector<ows_entity> &batch, std::size_t most, std::vector<io::Payload *> &retired) {
        batch.reserve(most);
        retired.reserve(retired.size() + most);
        while (!empty() && batch.size() < most) {
            const Withdrawal withdrawal = waiting_.pop();
            batch.push_back(withdrawal.entity);
            if (withdrawal.payload != nullptr) retired.push_back(withdrawal.payload);
            --withdrawal.look->users;
        }
    }

    [[nodiscard]] std::size_t bytes() const noexcept { return waiting_.bytes(); }

private:
    struct Withdrawal {
        ows_entity entity{};
        Look *look = nullptr;
        io::Payload *payload = nullptr;
    };

    Ring<Withdrawal> waiting_;
};

} // namespace ows::entities
