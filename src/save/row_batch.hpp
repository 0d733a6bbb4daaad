#pragma once

#include "save/save_file.hpp"

namespace ows::save {

// The changed rows of one frame, copied so that a worker can encode them. Made and freed on the update thread.
class RowBatch {
public:
    using Emit =
        std::function<void(std::uint64_t id, const Key &cell, SaveChanges::Action, std::span<const std::byte>)>;

    RowBatch() = default;
    RowBatch(const RowBatch &) = delete;
    RowBatch &operator=(const RowBatch &) = delete;
    virtual ~RowBatch() = default;

    virtual void encode(const Emit &emit) const = 0;
};

} // namespace ows::save
